/* A private variable whose address goes nowhere stays the kernel's own, and gets more of them for
 * its shadow. So once loops are unrolled it can live in registers, and its tests fold away. */
#include "compiler/instrument/state.h"

enum { LARGEST = 1024, ALL_TOGETHER = 4096 };

struct direct_variable {
    LLVMValueRef data;
    uint64_t size;
    LLVMTypeRef real; /* if all its values have elements of this type; it then needs only tags */
    bool is_mixed;
    LLVMValueRef undefined, tags; /* there is a tag for each word, or each real */
    struct mirror_room mirror;
};

static bool take_type(const struct instrumenter *in, struct direct_variable *variable,
                      LLVMTypeRef type, unsigned alignment)
{
    uint64_t size = LLVMStoreSizeOfType(in->layout, type);
    bool is_whole =
        is_real(type) && alignment >= LLVMStoreSizeOfType(in->layout, element_type(type));
    variable->is_mixed |= !is_whole || (variable->real && variable->real != element_type(type));
    variable->real = element_type(type);
    return size <= variable->size && !is_aggregate(type) && integer_bits(element_type(type)) != 1 &&
           alignment >= MIN(size, 4U);
}

static bool is_birth(LLVMValueRef value)
{
    return starts_with(callee_name(value), UNDEFINED_PREFIX);
}

static bool fills_whole(const struct direct_variable *variable, LLVMValueRef call)
{
    LLVMValueRef byte = operand_of(call, 1), size = operand_of(call, 2);
    return operand_of(call, 0) == variable->data && (is_birth(byte) || LLVMIsAConstantInt(byte)) &&
           LLVMIsAConstantInt(size) && LLVMConstIntGetZExtValue(size) == variable->size;
}

static bool stays_here(const struct instrumenter *in, struct direct_variable *variable,
                       LLVMValueRef pointer)
{
    EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_store = LLVMIsAStoreInst(user) && operand_of(user, 0) != pointer;
        bool is_plain = (LLVMIsALoadInst(user) || is_store) && !LLVMGetOrdering(user);
        if (!(is_plain ? take_type(in, variable, LLVMTypeOf(is_store ? operand_of(user, 0) : user),
                                   LLVMGetAlignment(user))
              : is_gep(user) || is_same_pointer(user) ? stays_here(in, variable, user)
              : LLVMIsAMemSetInst(user)
                  ? fills_whole(variable, user)
                  : starts_with(callee_name(user), "llvm.lifetime.") || is_address_mark(user)))
            return false;
    }
    return true;
}

static uint64_t unit_of(const struct instrumenter *in, const struct direct_variable *variable)
{
    return variable->real ? LLVMStoreSizeOfType(in->layout, variable->real) : 4;
}

static void add_shadow(struct instrumenter *in, struct direct_variable *variable)
{
    variable->real = variable->is_mixed ? NULL : variable->real;
    variable->tags =
        add_slot(in->function,
                 LLVMArrayType2(int_type(32), divide_up(variable->size, unit_of(in, variable))));
    set_mark(variable->tags, SHADOW_MARK);
    if (!variable->real) {
        variable->undefined = add_slot(in->function, LLVMArrayType2(int_type(8), variable->size));
        LLVMSetAlignment(variable->undefined, MAX(LLVMGetAlignment(variable->data), 4U));
        set_mark(variable->undefined, SHADOW_MARK);
    }
}

void find_direct_variables(struct instrumenter *in)
{
    uint64_t total = 0;
    value_list all = instructions_of(in->function);
    EACH (inst, all) {
        if (!LLVMIsAAllocaInst(*inst) || operand_of(*inst, 0) != int_constant(32, 1))
            continue;
        struct direct_variable variable = {
            *inst, LLVMABISizeOfType(in->layout, LLVMGetAllocatedType(*inst))};
        if (variable.size - 1 >= LARGEST || total + variable.size > ALL_TOGETHER ||
            !stays_here(in, &variable, *inst))
            continue;
        total += variable.size;
        add_shadow(in, &variable);
        variable.mirror = mirror_room_of(in, *inst, variable.size);
        PUSH(in->directs, memcpy(NEW(struct direct_variable, 1), &variable, sizeof variable));
        map_set(&in->direct_index, key_of(*inst), in->directs.count);
    }
    ARRAY_FREE(all);
}

const struct direct_variable *direct_variable_at(const struct instrumenter *in,
                                                 LLVMValueRef pointer)
{
    uint32_t index = map_get(&in->direct_index, key_of(base_of(pointer)));
    return index ? in->directs.at[index - 1] : NULL;
}

/* Where one access goes. One that is refused goes to the start, and changes nothing there. */
struct place {
    const struct direct_variable *variable;
    LLVMValueRef offset, is_allowed;
    unsigned alignment;
};

static struct place place_of(struct instrumenter *in, LLVMValueRef pointer, LLVMTypeRef type)
{
    LLVMBuilderRef builder = in->builder;
    const struct direct_variable *variable = direct_variable_at(in, pointer);
    struct shadowed shadowed = pointer_operand(in, pointer);
    uint64_t size = LLVMStoreSizeOfType(in->layout, type);
    unsigned bits = dialect.pointer_bits, alignment = LLVMGetAlignment(in->inst);
    LLVMValueRef is_refused = check_subscripts(in, pointer, type, true),
                 offset = offset_from(in, variable->data, pointer);
    LLVMValueRef is_undefined = any_undefined(in, shadowed.undefined);
    LLVMValueRef is_outside =
        LLVMBuildICmp(builder, LLVMIntUGT, offset, int_constant(bits, variable->size - size), "");
    LLVMValueRef is_misaligned = LLVMBuildIsNotNull(
        builder, LLVMBuildAnd(builder, offset, int_constant(bits, alignment - 1), ""), "");
    LLVMValueRef is_wrong =
        LLVMBuildOr(builder, is_undefined,
                    LLVMBuildAnd(builder, LLVMBuildNot(builder, is_refused, ""),
                                 LLVMBuildOr(builder, is_outside, is_misaligned, ""), ""),
                    "");
    guard_that(in,
               (struct check_site){CHECK_DIRECT, .size = (uint32_t)size, 1, alignment,
                                   number_of_variable(in, variable->data),
                                   .is_store = LLVMIsAStoreInst(in->inst) != NULL},
               is_wrong, (LLVMValueRef[]){offset, shadowed.undefined, shadowed.tag}, 3);
    LLVMValueRef is_allowed =
        LLVMBuildNot(builder, LLVMBuildOr(builder, is_wrong, is_refused, ""), "");
    return (struct place){variable,
                          LLVMBuildSelect(builder, is_allowed, offset, int_constant(bits, 0), ""),
                          is_allowed, MIN(alignment, LLVMGetAlignment(variable->data))};
}

static LLVMValueRef load_at(struct instrumenter *in, LLVMValueRef slot, LLVMValueRef offset,
                            LLVMTypeRef type, unsigned alignment)
{
    LLVMValueRef load = LLVMBuildLoad2(
        in->builder, type, LLVMBuildGEP2(in->builder, int_type(8), slot, &offset, 1, ""), "");
    LLVMSetAlignment(load, alignment);
    return load;
}

static void store_at(struct instrumenter *in, LLVMValueRef slot, LLVMValueRef offset,
                     LLVMValueRef value, LLVMValueRef happens, unsigned alignment)
{
    LLVMValueRef old = load_at(in, slot, offset, LLVMTypeOf(value), alignment);
    LLVMSetAlignment(LLVMBuildStore(in->builder,
                                    LLVMBuildSelect(in->builder, happens, value, old, ""),
                                    operand_of(old, 0)),
                     alignment);
}

static LLVMValueRef offset_of_tags(struct instrumenter *in, struct place place)
{
    LLVMValueRef unit = int_constant(dialect.pointer_bits, unit_of(in, place.variable));
    return LLVMBuildShl(in->builder, LLVMBuildUDiv(in->builder, place.offset, unit, ""),
                        int_constant(dialect.pointer_bits, 2), "");
}

static LLVMTypeRef type_of_tags(const struct instrumenter *in, LLVMTypeRef type)
{
    uint64_t words = divide_up(LLVMStoreSizeOfType(in->layout, type), 4);
    return words > 1 ? LLVMVectorType(int_type(32), (unsigned)words) : int_type(32);
}

struct shadowed load_direct(struct instrumenter *in, LLVMValueRef pointer, LLVMTypeRef type)
{
    struct place place = place_of(in, pointer, type);
    const struct direct_variable *variable = place.variable;
    struct shadowed loaded =
        defined(in, load_at(in, variable->data, place.offset, type, place.alignment));
    if (variable->real) {
        loaded.undefined =
            load_at(in, variable->tags, offset_of_tags(in, place), undefined_type(in, type), 4);
    } else {
        loaded.undefined =
            load_at(in, variable->undefined, place.offset, bits_type(in, type), place.alignment);
        loaded.tag = greatest_tag(
            in, load_at(in, variable->tags, offset_of_tags(in, place), type_of_tags(in, type), 4));
        loaded = from_bits(in, loaded);
    }
    loaded.value =
        LLVMBuildSelect(in->builder, place.is_allowed, loaded.value, LLVMConstNull(type), "");
    loaded.undefined = LLVMBuildSelect(in->builder, place.is_allowed, loaded.undefined,
                                       LLVMConstNull(LLVMTypeOf(loaded.undefined)), "");
    return loaded;
}

static void store_in_mirror(struct instrumenter *in, struct place place, struct shadowed value)
{
    value = as_bits(in, value);
    for (int of_undefined = 0; of_undefined <= 1; of_undefined++)
        store_at(in, mirror_address(in, place.variable->mirror, of_undefined), place.offset,
                 of_undefined ? value.undefined : value.value, place.is_allowed,
                 MIN(place.alignment, 4U));
}

/* A defined part of a word leaves the tag to the rest. */
void store_direct(struct instrumenter *in, LLVMValueRef pointer, struct shadowed value)
{
    LLVMTypeRef type = LLVMTypeOf(value.value);
    struct place place = place_of(in, pointer, type);
    const struct direct_variable *variable = place.variable;
    store_at(in, variable->data, place.offset, value.value, place.is_allowed, place.alignment);
    if (variable->mirror.size)
        store_in_mirror(in, place, value);
    if (variable->real) {
        store_at(in, variable->tags, offset_of_tags(in, place), value.undefined, place.is_allowed,
                 4);
        return;
    }
    value = as_bits(in, value);
    store_at(in, variable->undefined, place.offset, value.undefined, place.is_allowed,
             place.alignment);
    LLVMValueRef is_undefined = any_undefined(in, value.undefined);
    LLVMValueRef tag = is_pointer(type) ? value.tag
                                        : LLVMBuildSelect(in->builder, is_undefined, value.tag,
                                                          int_constant(32, 0), "");
    store_at(in, variable->tags, offset_of_tags(in, place), splat(in, tag, type_of_tags(in, type)),
             LLVMStoreSizeOfType(in->layout, type) < 4
                 ? LLVMBuildAnd(in->builder, place.is_allowed, is_undefined, "")
                 : place.is_allowed,
             4);
}

void fill_direct(struct instrumenter *in, LLVMValueRef call)
{
    const struct direct_variable *variable = direct_variable_at(in, operand_of(call, 0));
    struct shadowed byte = shadow_of(in, operand_of(call, 1));
    LLVMValueRef size = operand_of(call, 2);
    LLVMBuildMemSet(in->builder, variable->data, byte.value, size,
                    LLVMGetAlignment(variable->data));
    if (variable->undefined)
        LLVMBuildMemSet(in->builder, variable->undefined, byte.undefined, size, 4);
    for (int of_undefined = 0; variable->mirror.size && of_undefined <= 1; of_undefined++)
        LLVMBuildMemSet(in->builder, mirror_address(in, variable->mirror, of_undefined),
                        of_undefined ? byte.undefined : byte.value, size, 4);
    unsigned count = member_count(LLVMGetAllocatedType(variable->tags));
    LLVMValueRef *tags = NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        tags[i] = int_constant(
            32, LLVMIsNull(byte.undefined) ? 0 : number_of_variable(in, variable->data));
    LLVMBuildStore(in->builder, LLVMConstArray2(int_type(32), tags, count), variable->tags);
}
