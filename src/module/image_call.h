/* What the image builtins tell the texture unit. Also included by OpenCL C.
 *
 * An access is one helper call, and not inlined code. So it counts as one instruction, as on a
 * texture unit, and kernels stay small whatever the format. */
#pragma once

/* The bits of a sampler_t, as clang has them. A read without a sampler has none set. */
enum {
    SAMPLER_NORMALIZED = 1,
    SAMPLER_ADDRESSING = 14,
    SAMPLER_NEAREST = 16,
    SAMPLER_LINEAR = 32,
};

enum addressing {
    ADDRESS_NONE = 0,
    ADDRESS_EDGE = 2,
    ADDRESS_BORDER = 4,
    ADDRESS_REPEAT = 6,
    ADDRESS_MIRROR = 8,
};

/* What the words of a colour or of a point are. */
enum number_kind { NUMBER_REAL, NUMBER_SIGNED, NUMBER_UNSIGNED };

/* The operands of HELPER_READ_IMAGE and HELPER_WRITE_IMAGE. The images of a launch are
 * numbered from 1. The layer of an array is always the third coordinate. */
enum image_operand {
    IMAGE_HANDLE,
    IMAGE_SAMPLER,
    IMAGE_POINT_KIND,
    IMAGE_COLOUR_KIND,
    IMAGE_POINT,
    IMAGE_COLOUR = IMAGE_POINT + 3, /* which a read writes */
    IMAGE_OPERAND_COUNT = IMAGE_COLOUR + 4,
};

/* The second operand of HELPER_QUERY_IMAGE. */
enum image_query { QUERY_WIDTH, QUERY_HEIGHT, QUERY_DEPTH, QUERY_ORDER, QUERY_TYPE, QUERY_COUNT };
