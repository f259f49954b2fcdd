/* Program binaries, as hosts store them. docs/opencl.md has the format, which is a promise.
 *
 * A binary holds clang's bitcode, not lane IR. So it suits every machine and every later release,
 * and the cache still makes loading it quick. The source, which may be empty, goes along for
 * reports to quote: hosts such as pyopencl load a binary on every run but the first. */
#pragma once

#include "base/bytes.h"

enum binary_kind { BINARY_NONE, BINARY_OBJECT, BINARY_LIBRARY, BINARY_EXECUTABLE };

void binary_write(enum binary_kind kind, const struct bytes *bitcode, const struct bytes *source,
                  struct bytes *out);

/* BINARY_NONE if the data is no binary of heddle's, or is damaged. */
enum binary_kind binary_read(const void *data, size_t size, struct bytes *bitcode,
                             struct bytes *source);
