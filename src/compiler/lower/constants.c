#include "base/digest.h"
#include "compiler/lower/lowering.h"

/* A number that is known, at the latest, when the module is loaded. */
struct link_value {
    enum lir_input base; /* LIR_CONSTANT for a plain number; LIR_NOT_INPUT if not known */
    uint64_t offset;
};

static void write_initializer(struct lowering *l, LLVMValueRef value, uint32_t offset);

static void grow_data(struct module *module, uint32_t size)
{
    while (module->data.count < size)
        PUSH(module->data, 0);
}

static bool is_variable(LLVMValueRef global)
{
    return space_of(global) == SPACE_GLOBAL && !LLVMIsDeclaration(global) &&
           !LLVMIsGlobalConstant(global);
}

void place_global_variables(struct lowering *l, LLVMModuleRef llvm)
{
    struct module *module = l->data->module;
    if (module->data.count)
        return;
    uint32_t size = 0;
    EACH_GLOBAL (global, llvm)
        if (is_variable(global)) {
            place_variable_once(&l->data->offsets, global, &size, NULL);
            uint32_t name = (uint32_t)digest_of(name_of(global), strlen(name_of(global))).low;
            module->variable_places += (name | 1) * size;
        }
    module->writable_size = (uint32_t)round_up(size, MODULE_PAGE);
    grow_data(module, module->writable_size);
    EACH_GLOBAL (global, llvm)
        if (is_variable(global))
            write_initializer(l, LLVMGetInitializer(global),
                              map_get(&l->data->offsets, key_of(global)) - 1);
}

static uint32_t place_constant(struct lowering *l, LLVMValueRef variable)
{
    uint32_t known = map_get(&l->data->offsets, key_of(variable));
    if (known)
        return known - 1;
    if (LLVMIsDeclaration(variable))
        reject(l->inst, "variable '%s' is declared but never defined", name_of(variable));

    struct module *module = l->data->module;
    uint32_t size = module->data.count, offset = place_variable(variable, &size, l->inst);
    grow_data(module, MAX(size, 1U)); /* even an empty variable needs an address */
    map_set(&l->data->offsets, key_of(variable), offset + 1);
    write_initializer(l, LLVMGetInitializer(variable), offset);
    return offset;
}

static struct link_value address_of_variable(struct lowering *l, LLVMValueRef variable)
{
    if (same_text(name_of(variable), PARAMETERS_NAME))
        return (struct link_value){LIR_PARAMETER_ADDRESS, 0};
    if (same_text(name_of(variable), MEMORY_NAME))
        return (struct link_value){LIR_ADDRESS, 0};
    if (space_of(variable) == SPACE_LOCAL)
        return (struct link_value){
            LIR_ADDRESS, LIR_LOCAL_BASE + place_variable_once(&l->local_offsets, variable,
                                                              &l->kernel->local_size, l->inst)};
    if (space_of(variable) == SPACE_PRIVATE)
        reject(l->inst, "variable '%s' must be in the global or the constant address space",
               name_of(variable));
    return (struct link_value){LIR_DATA_ADDRESS, place_constant(l, variable)};
}

static uint64_t bits_of_real(const struct lowering *l, LLVMValueRef value)
{
    LLVMTypeRef integer = int_type(bits_of(l, value));
    return LLVMConstIntGetZExtValue(LLVMConstBitCast(value, integer));
}

static struct link_value evaluate(struct lowering *l, LLVMValueRef value)
{
    unsigned bits = bits_of(l, value);
    if (LLVMIsNull(value) || LLVMIsUndef(value))
        return (struct link_value){LIR_CONSTANT, 0};
    if (LLVMIsAConstantInt(value))
        return (struct link_value){LIR_CONSTANT, LLVMConstIntGetZExtValue(value)};
    if (LLVMIsAConstantFP(value))
        return (struct link_value){LIR_CONSTANT, bits_of_real(l, value)};
    if (LLVMIsAGlobalVariable(value))
        return address_of_variable(l, value);
    if (!LLVMIsAConstantExpr(value))
        reject(l->inst, "'%s' is used as a value, which OpenCL C does not allow", name_of(value));

    LLVMOpcode opcode = opcode_of(value);
    bool is_cast = opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMAddrSpaceCast;
    if (is_cast && bits == bits_of(l, operand_of(value, 0)))
        return evaluate(l, operand_of(value, 0));
    if (opcode != LLVMGetElementPtr)
        return (struct link_value){LIR_NOT_INPUT, 0};
    struct address address = address_of(l->layout, value);
    struct link_value sum = evaluate(l, operand_of(value, 0));
    return (struct link_value){address.terms.count ? LIR_NOT_INPUT : sum.base,
                               sum.offset + address.offset};
}

/* Applies `visit` to each scalar in a constant, with its offset in memory. */
typedef void scalar_visitor(struct lowering *l, LLVMValueRef scalar, uint32_t offset,
                            void *context);

static void each_scalar(struct lowering *l, LLVMValueRef value, uint32_t offset,
                        scalar_visitor *visit, void *context)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!is_aggregate(type) && !is_vector(type)) {
        visit(l, value, offset, context);
        return;
    }
    if (LLVMIsAConstantExpr(value))
        reject_unsupported(l, value);
    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(value, i)); i++)
        each_scalar(l, element, offset + member_offset(l->layout, type, i), visit, context);
}

static void write_scalar(struct lowering *l, LLVMValueRef scalar, uint32_t offset, void *context)
{
    (void)context;
    struct link_value value = evaluate(l, scalar);
    if (value.base == LIR_DATA_ADDRESS)
        PUSH(l->data->module->relocations, offset);
    else if (value.base != LIR_CONSTANT)
        reject_unsupported(l, scalar);
    memcpy(l->data->module->data.at + offset, &value.offset, divide_up(bits_of(l, scalar), 8));
}

static void write_initializer(struct lowering *l, LLVMValueRef value, uint32_t offset)
{
    if (!LLVMIsNull(value))
        each_scalar(l, value, offset, write_scalar, NULL);
}

static void lower_scalar(struct lowering *l, LLVMValueRef scalar, uint32_t offset, void *context)
{
    (void)offset;
    lir_reg **next = context, *part = (*next)++;
    struct link_value value = evaluate(l, scalar);
    if (value.base == LIR_NOT_INPUT)
        lower_operation(l, scalar, part);
    else if (value.base == LIR_CONSTANT)
        *part = constant(l, bits_of(l, scalar), value.offset);
    else
        *part = address_input(l, value.base, value.offset);
}

void lower_constant(struct lowering *l, LLVMValueRef value, lir_reg *parts)
{
    each_scalar(l, value, 0, lower_scalar, (void *)&parts);
}
