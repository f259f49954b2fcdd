/* A finding in words. */
#include "report/finding.h"

#include "base/text.h"

#include <inttypes.h>

static const char *const ACCESS_KINDS[] = {
    [ACCESS_KIND_READ] = "read",
    [ACCESS_KIND_WRITE] = "write",
    [ACCESS_KIND_ATOMIC] = "atomic update",
    [ACCESS_KIND_BARRIER] = "barrier",
    [ACCESS_KIND_ASYNC_COPY] = "asynchronous copy",
    [ACCESS_KIND_WAIT] = "wait_group_events",
    [ACCESS_KIND_SUB_GROUP] = "function",
};

static void describe_site(const struct isa *isa, const struct site *site, struct bytes *out)
{
    if (site->function)
        bytes_printf(out, "in %s ", site->function);
    bytes_printf(out, "at 0x%08x, %s %u, %s %u", site->pc, isa->core_word, site->core,
                 isa->warp_word, site->warp);
    if (site->lanes) {
        bytes_append_text(out, ", ");
        text_name_lanes((uint32_t)site->lanes, out);
    }
}

static void describe_accessor(const struct finding *finding, const struct accessor *accessor,
                              struct bytes *out)
{
    const uint32_t *id = accessor->is_group ? accessor->group : accessor->work_item;
    if (accessor->is_unknown)
        bytes_append_text(out, "a work-item");
    else if (!finding->isa->has_work_items)
        describe_site(finding->isa, &accessor->site, out);
    else if (!accessor->has_local_index)
        bytes_printf(out, "%s (%u, %u, %u)", accessor->is_group ? "group" : "work-item", id[0],
                     id[1], id[2]);
    if (accessor->has_local_index)
        bytes_printf(out, "%swork-item %u of group (%u, %u, %u)",
                     finding->isa->has_work_items ? "" : ", ", id[0], accessor->group[0],
                     accessor->group[1], accessor->group[2]);
}

static void name_object(const struct finding_object *object, struct bytes *out)
{
    if (object_has_name(object))
        bytes_printf(out, "'%s'", object->name);
    else if (object->title)
        bytes_append_text(out, object->title);
    else if (object->start && same_text(object->space, "global"))
        bytes_printf(out, "the buffer at 0x%08" PRIx64, object->start);
    else if (object->start && same_text(object->space, "shared"))
        bytes_append_text(out, "the block of shared variables");
    else
        bytes_append_text(out, "a temporary");
}

int64_t object_offset(const struct finding_object *object, uint64_t address)
{
    if ((object->start | address) >> 32)
        return (int64_t)(address - object->start);
    uint32_t offset = (uint32_t)(address - object->start);
    return offset < object->size ? (int64_t)offset : (int32_t)offset;
}

static int64_t divide_down(int64_t value, int64_t unit)
{
    return (value < 0 ? value - unit + 1 : value) / unit;
}

int64_t object_index(const struct finding_object *object, uint64_t address)
{
    return divide_down(object_offset(object, address), object->element_size);
}

static void describe_indices(const struct finding_object *object, int64_t offset, struct bytes *out)
{
    const int64_t units[] = {object->rows[0], object->rows[1], object->element_size};
    for (const int64_t *unit = units; unit < units + COUNT_OF(units); unit++)
        if (*unit) {
            bytes_printf(out, "[%" PRId64 "]", divide_down(offset, *unit));
            offset -= divide_down(offset, *unit) * *unit;
        }
}

/* As "a[3]" where that is exact. */
static void describe_address(const struct finding_object *object, uint64_t address,
                             struct bytes *out)
{
    if (!object->space || !object->size) {
        bytes_printf(out, "address 0x%08" PRIx64, address);
    } else if (!object_is_array(object) ||
               (address == object->start && object->size == object->element_size)) {
        if (address != object->start || !object_has_name(object))
            bytes_printf(out, "byte %" PRId64 " of ", object_offset(object, address));
        name_object(object, out);
    } else {
        int64_t index = object_index(object, address),
                rest = object_offset(object, address) - index * object->element_size;
        if (rest)
            bytes_printf(out, "byte %" PRId64 " of ", rest);
        bytes_append_text(out, object->name);
        describe_indices(object, index * object->element_size, out);
    }
}

static void describe_point(const struct finding_image *image, struct bytes *out)
{
    bytes_printf(out, "the image '%s' at (", image->name);
    for (unsigned i = 0; i < image->axes; i++)
        bytes_printf(out, image->has_real_point ? "%s%g" : "%s%.0f", i ? ", " : "",
                     image->point[i]);
    bytes_append_text(out, ")");
}

static void describe_access(const struct finding *finding, struct bytes *out)
{
    if (finding->image.name) {
        bytes_printf(out, "%s of ", ACCESS_KINDS[finding->accessor.access_kind]);
        describe_point(&finding->image, out);
        return;
    }
    bytes_printf(out, "%s of %u byte%s at ", ACCESS_KINDS[finding->accessor.access_kind],
                 finding->size, PLURAL(finding->size));
    describe_address(&finding->object, finding->address, out);
}

static void describe_bounds(const struct finding *finding, struct bytes *out)
{
    const struct finding_object *object = &finding->object;
    if (!object->space) {
        bytes_append_text(out, finding->address < NULL_REACH ? ", through a null pointer"
                                                             : ", which belongs to no object");
        return;
    }
    bytes_append_text(out, "; ");
    name_object(object, out);
    if (!object->size && !object->start) {
        bytes_append_text(out, " is a null pointer");
        return;
    }
    if (object->is_freed) {
        bytes_append_text(out, " has been freed, so this is a use after free");
        return;
    }
    bytes_append_text(out, " has ");
    if (object_is_array(object))
        bytes_printf(out, "%u element%s in ", object->size / object->element_size,
                     PLURAL(object->size / object->element_size));
    bytes_printf(out, "%u byte%s of %s memory", object->size, PLURAL(object->size), object->space);
}

static void describe_race(const struct finding *finding, struct bytes *out)
{
    static const char *const RELATIONS[] = {[OTHER_GROUP] = " of another group",
                                            [SAME_GROUP] = " of the same group",
                                            [SAME_WARP] = " of the same warp"};
    static const char *const REMARKS[RACE_KIND_COUNT] = {
        [RACE_IN_WARP] = "; if it counts on lanes going in step, see --assume-lockstep",
        [RACE_BESIDE_ATOMICS] = "; a plain read beside atomics may get a stale value",
        [RACE_WITH_DMA] = "; that is DMA, which goes on until its QPU has waited for it",
        [RACE_WITHOUT_ACQUIRE] =
            (", except by a fence and an atomic counter or flag; without a "
             "second fence after that atomic, a cache may hold a stale value")};
    if (finding->race == RACE_WEAK_BARRIER)
        bytes_printf(out, "data race: this barrier lacks CLK_%s_MEM_FENCE, so the ",
                     same_text(finding->object.space, "local") ? "LOCAL" : "GLOBAL");
    else
        bytes_append_text(out, "data race: this ");
    describe_access(finding, out);
    if (finding->object.space && !finding->image.name)
        bytes_printf(out, " in %s memory", finding->object.space);
    bytes_printf(out, " is not ordered with the %s ", ACCESS_KINDS[finding->other.access_kind]);
    if (finding->isa->has_work_items)
        bytes_append_text(out, finding->other.is_group ? "of an asynchronous copy by " : "by ");
    describe_accessor(finding, &finding->other, out);
    if (finding->isa->has_work_items && !finding->other.is_group)
        bytes_append_text(out, RELATIONS[finding->relation]);
    if (REMARKS[finding->race])
        bytes_append_text(out, REMARKS[finding->race]);
    if (finding->race == RACE_WEAK_BARRIER && finding->severity == SEVERITY_WARNING)
        bytes_append_text(out, ", though the value read was used before the barrier");
}

static void describe_undefined(const struct finding *finding, struct bytes *out)
{
    static const char *const USES[CAUSE_COUNT] = {
        [CAUSE_UNDEFINED_BRANCH] = "decides a branch",
        [CAUSE_UNDEFINED_ADDRESS] = "is used in an address",
        [CAUSE_UNDEFINED_STORE] = "is stored to global memory",
        [CAUSE_UNDEFINED_PART] = "is stored to global memory",
        [CAUSE_UNDEFINED_PRINT] = "is printed",
        [CAUSE_UNDEFINED_COPY] = "is copied to global memory; that is fine only for padding"};
    bytes_append_text(out, "an uninitialized value ");
    if (finding->was_exchanged)
        bytes_append_text(out, "from a lane that is not there ");
    else if (finding->origin_register)
        bytes_printf(out, "from %s ", finding->origin_register);
    else if (object_has_name(&finding->object))
        bytes_printf(out, "from '%s' ", finding->object.name);
    bytes_append_text(out, USES[finding->cause]);
    if (finding->cause == CAUSE_UNDEFINED_PART)
        bytes_printf(out, ", as byte %lld of the %u that are copied", (long long)finding->index,
                     finding->size);
}

static void describe_outside_image(const char *access_kind, const struct finding_image *image,
                                   struct bytes *out)
{
    bytes_printf(out, "out-of-bounds %s of ", access_kind);
    describe_point(image, out);
    bytes_append_text(out, "; it has ");
    for (unsigned i = 0; i < image->axes; i++)
        bytes_printf(out, "%s%u", i ? " x " : "", image->size[i]);
    bytes_append_text(out,
                      image->sampler ? " texels, and the sampler has CLK_ADDRESS_NONE" : " texels");
}

static const char *sampler_fault(const struct finding_image *image)
{
    bool blends = image->sampler & SAMPLER_LINEAR;
    if (!image->has_real_point && (blends || image->sampler & SAMPLER_NORMALIZED))
        return "integer coordinates need CLK_FILTER_NEAREST and CLK_NORMALIZED_COORDS_FALSE";
    return blends && image->colour_kind != NUMBER_REAL
               ? "texels of integers need CLK_FILTER_NEAREST"
               : "repeating needs CLK_NORMALIZED_COORDS_TRUE";
}

static const char *const OPEN_RESULTS[RESULT_COUNT] = {
    [RESULT_CONVERSION] = "this converts a number to an integer type that cannot hold it, and "
                          "devices differ in the result; a conversion with _sat has one",
    [RESULT_CONSTANT] = "this constant has no defined value: it converts a number to an integer "
                        "type that cannot hold it, or divides by zero",
    [RESULT_DIVISION] =
        "this divides an integer by zero, or the least one by -1, and devices differ in the result",
    [RESULT_24_BITS] =
        "a factor of this product does not fit 24 bits, and devices differ in the result",
    [RESULT_CLAMP] =
        "the lower limit of this clamp is above the upper one, and devices differ in the result",
    [RESULT_NOT_FINITE] = "this value is infinite or not a number, though the program was built "
                          "with -cl-finite-math-only or -cl-fast-relaxed-math"};

static void describe_forbidden(const struct finding *finding, struct bytes *out)
{
    describe_access(finding, out);
    bytes_printf(out, ", which is %s-only",
                 finding->accessor.access_kind == ACCESS_KIND_READ ? "write" : "read");
    if (!finding->isa->has_work_items && object_has_name(&finding->object))
        bytes_append_text(out, " like all of a kernel's file; only variables that start as zero "
                               "may change");
}

static void describe_aliased(const struct finding *finding, struct bytes *out)
{
    bytes_printf(out, "this %s of ", ACCESS_KINDS[finding->accessor.access_kind]);
    describe_address(&finding->object, finding->address, out);
    bytes_printf(out,
                 " is of memory that has been %s through '%s'; the two arguments overlap, "
                 "though one is restrict",
                 finding->other.access_kind == ACCESS_KIND_READ ? "read" : "written",
                 finding->alias);
}

static void describe_subscript(const struct finding *finding, struct bytes *out)
{
    bytes_printf(out, "index %" PRId64 " is out of bounds for an array of %u element%s",
                 finding->index, finding->limit, PLURAL(finding->limit));
    if (finding->object.space) {
        bytes_append_text(out, " within ");
        name_object(&finding->object, out);
    }
}

static void describe_problem(const struct finding *finding, struct bytes *out)
{
    const char *access_kind = ACCESS_KINDS[finding->accessor.access_kind];
    switch (finding->cause) {
    case CAUSE_STATED: bytes_append_text(out, finding->reason); break;
    case CAUSE_OUT_OF_BOUNDS:
        bytes_append_text(out, "out-of-bounds ");
        describe_access(finding, out);
        describe_bounds(finding, out);
        break;
    case CAUSE_BAD_SUBSCRIPT: describe_subscript(finding, out); break;
    case CAUSE_MISALIGNED:
        bytes_append_text(out, "misaligned ");
        describe_access(finding, out);
        bytes_printf(out, "; it needs an address that is a multiple of %u", finding->alignment);
        break;
    case CAUSE_FORBIDDEN: describe_forbidden(finding, out); break;
    case CAUSE_RACE: describe_race(finding, out); break;
    case CAUSE_UNDEFINED_BRANCH:
    case CAUSE_UNDEFINED_ADDRESS:
    case CAUSE_UNDEFINED_STORE:
    case CAUSE_UNDEFINED_PART:
    case CAUSE_UNDEFINED_PRINT:
    case CAUSE_UNDEFINED_COPY: describe_undefined(finding, out); break;
    case CAUSE_MISSED_COLLECTIVE:
        bytes_printf(out, "only %" PRId64 " of the group's %u work-items reach this %s together",
                     finding->index, finding->limit, access_kind);
        break;
    case CAUSE_MISSED_BY_LANES:
        bytes_printf(out,
                     "only %" PRId64
                     " of the sub-group's %u work-items reach this %s, which needs them all",
                     finding->index, finding->limit, access_kind);
        break;
    case CAUSE_ALIASED: describe_aliased(finding, out); break;
    case CAUSE_OPEN_RESULT: bytes_append_text(out, OPEN_RESULTS[finding->open_result]); break;
    case CAUSE_UNEQUAL_ARGUMENTS:
        bytes_printf(out, "the arguments of this %s differ from those that ", access_kind);
        describe_accessor(finding, &finding->other, out);
        bytes_append_text(out, " gives");
        break;
    case CAUSE_UNWAITED_COPY:
        bytes_append_text(out, "the group ends without waiting for this asynchronous copy");
        break;
    case CAUSE_BAD_EVENT:
        bytes_printf(out, "this %s gets an event that no asynchronous copy has returned",
                     access_kind);
        break;
    case CAUSE_OUTSIDE_IMAGE: describe_outside_image(access_kind, &finding->image, out); break;
    case CAUSE_IMAGE_FUNCTION:
        bytes_printf(out, "the image '%s' has channels of %s, which need %s_image%s",
                     finding->image.name, finding->image.channel_type, access_kind,
                     (const char *[]){"f", "i", "ui"}[finding->image.colour_kind]);
        break;
    case CAUSE_IMAGE_SAMPLER:
        bytes_printf(out, "the sampler does not suit this read of '%s': %s", finding->image.name,
                     sampler_fault(&finding->image));
        break;
    case CAUSE_UNCHECKED:
        bytes_append_text(out, "the host has no memory left to check all of it");
        break;
    case CAUSE_COUNT: break;
    }
}

void finding_describe_origin(const struct finding *finding, struct bytes *out)
{
    const struct finding_object *object = &finding->object;
    if (finding->call) {
        bytes_append_text(out, "the call is here");
    } else if (finding->was_exchanged) {
        bytes_append_text(
            out, "this takes it from a lane that is not active, or lies beyond the sub-group");
    } else if (finding->origin_register && finding->isa->has_work_items) {
        bytes_printf(out, "%s is read here, and has no value", finding->origin_register);
    } else if (finding->origin_register) {
        bytes_printf(out, "%s is read at 0x%08x, and has no value", finding->origin_register,
                     finding->origin.site.pc);
    } else if (finding->was_loaded) {
        bytes_append_text(out, "it is read here from ");
        if (!finding->isa->has_work_items) {
            describe_address(object, finding->origin_address, out);
            bytes_printf(out, "%s, by the load at 0x%08x; nothing has written that",
                         object->space && same_text(object->space, "stack") ? " on a stack" : "",
                         finding->origin.site.pc);
        } else if (object->title) {
            bytes_printf(out, "a part of %s that nothing has written", object->title);
        } else {
            bytes_printf(out, "a part of the %s ", object->space);
            name_object(object, out);
            bytes_append_text(out, " that nothing has written");
        }
    } else if (object_has_name(object) && ends_with(object->name, "()")) {
        bytes_append_text(out, "this function returns no value, or one that is not wholly set");
    } else {
        name_object(object, out);
        bytes_append_text(out, " is declared here without a value");
    }
}

const char *note_message(enum note_kind kind)
{
    return (const char *const[]){
        [NOTE_BARRIER_BEFORE] = "a barrier before this would order the accesses",
        [NOTE_BARRIER_AFTER] =
            "a barrier after this, before the loop goes round, would order the accesses",
        [NOTE_RACES_TOO] = "this access races too",
        [NOTE_USED_TOO] = "such a value is also used here"}[kind];
}

void finding_describe_own(const struct finding *finding, struct bytes *out)
{
    bytes_printf(out, "the %s is here", ACCESS_KINDS[finding->accessor.access_kind]);
}

void finding_describe_other(const struct finding *finding, struct bytes *out)
{
    const char *access = ACCESS_KINDS[finding->other.access_kind];
    if (finding->cause == CAUSE_RACE)
        bytes_printf(out, "the other %s is here", access);
    else if (finding->other.location.line == finding->accessor.location.line &&
             finding->other.location.column == finding->accessor.location.column)
        bytes_printf(out, "others are at this %s in another round of a loop, or by another call",
                     access);
    else
        bytes_printf(out, "others are at this %s", access);
}

void finding_describe(const struct finding *finding, struct bytes *out)
{
    if (finding->call)
        bytes_printf(out, "%s%s%s: ", finding->call, finding->error ? " returns " : "",
                     finding->error ? finding->error : "");
    if ((finding->cause || finding_has_accessor(finding)) && finding->isa->has_work_items)
        bytes_printf(out, "kernel %s, ", finding->kernel);
    if (finding_has_accessor(finding)) {
        describe_accessor(finding, &finding->accessor, out);
        bytes_append_text(out, ": ");
    }
    describe_problem(finding, out);
}
