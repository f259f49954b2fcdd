/* The links that a root folder needs where it is not the root. */
#pragma once

#include "base/diag.h"

/* Makes absolute ones relative, and adds those that the packages' scripts would. */
bool links_mend(const char *root, struct diag *diag);
