/* The table of all targets. */
#include "target/target.h"

#define TARGETS(X) X(generic_target) X(v3d_target) X(vc4_target) X(rogue_target) X(vortex_target)

#define AS_DECLARATION(name) extern const struct target name;
#define AS_ROW(name) &(name),
TARGETS(AS_DECLARATION)
static const struct target *const ALL[] = {TARGETS(AS_ROW) NULL};

/* All versions of all targets are numbered in a row. */
static const struct isa *find(size_t index, const struct target **target)
{
    const struct isa *isa;
    for (const struct target *const *row = ALL; (*target = *row); row++)
        for (size_t version = 0; (isa = (*row)->version(version)); version++)
            if (!index--)
                return isa;
    return NULL;
}

const struct isa *isa_at(size_t index)
{
    return find(index, &(const struct target *){0});
}

const struct isa *isa_named(const char *name)
{
    const struct isa *isa;
    for (size_t i = 0; (isa = isa_at(i)) && !same_text(isa->name, name); i++)
        continue;
    return isa;
}

const struct target *target_of(const struct isa *isa)
{
    const struct target *target;
    for (size_t i = 0; find(i, &target) != isa; i++)
        continue;
    return target;
}

const struct loader *loader_for(const struct bytes *file)
{
    const struct loader *fallback = NULL;
    for (const struct target *const *row = ALL; *row; row++) {
        const struct loader *loader = (*row)->loader;
        if (loader && loader->claims && loader->claims(file))
            return loader;
        fallback = loader && !loader->claims ? loader : fallback;
    }
    return fallback;
}
