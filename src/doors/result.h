/* How the run of a file ended. Whatever was wrong has been told. */
#pragma once

enum door_result { DOOR_DONE, DOOR_LAUNCH_FAILED, DOOR_BAD_INPUT };
