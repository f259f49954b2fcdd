/* Whether an access stays within the buffer that it is meant for. */
#pragma once

#include "target/v3d/check/provenance.h"
#include "tools/check/finding_list.h"

/* The buffer that an address is in or has overrun, as exactly as the job knows it. Of size 0 if
 * there is none nearby. */
struct region buffer_near(const struct v3d *v3d, uint32_t address);

static inline struct finding_object object_of(struct region buffer, const char *space)
{
    return (struct finding_object){buffer.size ? space : NULL, .start = buffer.start, buffer.size};
}

/* Both are for the QPU's current thread. The second is before it reads a word through unifa. */
void bounds_check_access(const struct qpu *qpu, struct provenance provenance,
                         const struct access_event *event, struct finding_list *findings);
void bounds_check_unifa(const struct qpu *qpu, uint32_t pc, struct provenance provenance,
                        struct finding_list *findings);
