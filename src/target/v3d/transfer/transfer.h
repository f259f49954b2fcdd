/* The jobs that move pixels without a shader: control lists that only load, clear and store tiles,
 * and those of the texture formatting unit (TFU). Drivers copy and fill buffers and images so. */
#pragma once

#include "target/v3d/image/surface.h"
#include "target/v3d/isa/version.h"

/* It starts with the first two, perhaps a deadline, and zeros. */
struct transfer {
    const struct v3d_version *version;
    const struct memory *memory;
    uint64_t deadline; /* by now(), or 0 */
    struct stray_access stray;
    uint64_t bytes_stored;
    bool has_loaded;
    struct diag refusal; /* after any of these has returned false */
};

struct control_list {
    uint32_t start, end;
};

/* False if it draws. Otherwise it has no effect that a render list needs. */
bool transfer_bin(struct transfer *transfer, struct control_list list);
bool transfer_render(struct transfer *transfer, struct control_list list);

/* The TFU's registers. */
struct tfu_job {
    uint32_t input_config, input_address, input_stride;
    uint32_t output_address, output_size, output_config;
};

bool transfer_format(struct transfer *transfer, const struct tfu_job *job);
