/* Runs a Vortex image by itself, as upstream's simx does. */
#pragma once

#include "device/settings.h"
#include "doors/result.h"
#include "frontend/vortex/image/image.h"

/* The machine must suit the image. */
enum door_result run_image(const struct image *image, const char *path,
                           const struct settings *settings);
