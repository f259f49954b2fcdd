#pragma once

/* The ending of a regular noun that follows that number, which may be of any type. */
#define PLURAL(count) ((count) == 1 ? "" : "s")
