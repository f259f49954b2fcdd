/* Program binaries, as hosts store them. Their format is a promise.
 *
 * A binary holds clang's bitcode, not lane IR. So it suits every later release, and every machine
 * whose addresses are wide enough, and the cache still makes loading it quick. The sources go along
 * for reports to quote: hosts such as pyopencl load a binary on every run but the first.
 *
 * Numbers have 4 bytes in little-endian order. A binary is "heddlecl", the format, which is 2, and
 * the cl_program_binary_type, plus 256 if addresses have 64 bits. The bitcode and the sources
 * follow, each as its XXH3-128 with the low half first, its size, and its bytes.
 *
 * The sources start with the number of strings, and the name and text of each. The rest are runs of
 * lines. Each has the name of its file, the number of its first line there, the index of its
 * string, the index of its first line in that string, and its length in lines. A name or a text is
 * its size and its bytes, both with the closing zero. In format 1 the sources are just the
 * program's text, and may be absent. */
#pragma once

#include "compiler/toolchain/toolchain.h"

enum binary_kind { BINARY_NONE, BINARY_OBJECT, BINARY_LIBRARY, BINARY_EXECUTABLE };

void binary_write(enum binary_kind kind, const struct linkable *content, struct bytes *out);

/* BINARY_NONE if the data is no binary of heddle's, or is damaged. Free the content either way. */
enum binary_kind binary_read(const void *data, size_t size, struct linkable *content);
