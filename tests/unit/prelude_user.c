/* Never run: it gets the prelude of native code the warnings and the linter. */
#define WIDTH 16
#define ROW 8
#include "engine/native/prelude.h"
