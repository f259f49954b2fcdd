/* The primitives of OpenCL C, and the addresses that only a launch decides. runtime/launch.S leaves
 * what they need in the thread's record. */
#include "compiler/backend/build.h"
#include "compiler/backend/stages.h"
#include "module/vortex_thread.h"

#include <stdio.h>

/* Stands for the start of the group's local memory. */
#define LOCAL_MEMORY_NAME "__heddle_local_memory"

struct lowering {
    LLVMValueRef function;
    struct kernel_info *kernel;
    const struct vortex_version *version;
    LLVMBuilderRef builder;

    struct map local_offsets;
};

void vortex_check_kernels(LLVMModuleRef llvm)
{
    if (dialect.pointer_bits != 32)
        reject(
            NULL,
            "this program has addresses of 64 bits, and Vortex has 32; build it from its source");
    EACH_FUNCTION (function, llvm)
        EACH_IN_FUNCTION (inst, function)
            for (unsigned i = 0; i < operand_count(inst); i++)
                if (has_doubles(inst) || has_doubles(operand_of(inst, i)))
                    reject(position_of(inst).line ? inst : function,
                           "this program was compiled with doubles, and Vortex has no "
                           "cl_khr_fp64; build it from its source");
    mark_ungrouped_kernels(llvm);
}

/* An argument in local memory comes as an offset, which could be taken for a null pointer. */
void vortex_prepare_kernel(LLVMValueRef kernel)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(llvm_context);

    value_list all = instructions_of(kernel);
    EACH (inst, all) {
        if (!LLVMIsALoadInst(*inst) || !is_pointer(LLVMTypeOf(*inst)) ||
            space_of(*inst) != SPACE_LOCAL || !LLVMIsAConstant(operand_of(*inst, 0)) ||
            space_of(operand_of(*inst, 0)) != SPACE_CONSTANT)
            continue;
        build_before(builder, *inst);
        LLVMValueRef offset = LLVMBuildLoad2(builder, int_type(32), operand_of(*inst, 0), "");
        LLVMValueRef start =
            declare_memory(LLVMGetGlobalParent(kernel), LOCAL_MEMORY_NAME, SPACE_LOCAL);
        replace_instruction(*inst, LLVMBuildGEP2(builder, int_type(8), start, &offset, 1, ""));
    }
    ARRAY_FREE(all);
}

/* The record does not change while a kernel runs. */
static LLVMValueRef read_record(struct lowering *l, int offset, LLVMTypeRef type, bool varies)
{
    char text[64];
    snprintf(text, sizeof text, "lw $0, %d(tp)%s", offset, varies ? "" : SAYS_UNIFORM);
    return build_assembly(l->builder, (struct assembly){text, "=r", type, .is_pure = true});
}

static LLVMValueRef address_of_variable(struct lowering *l, LLVMValueRef variable)
{
    if (same_text(name_of(variable), PARAMETERS_NAME))
        return read_record(l, THREAD_PARAMETERS, LLVMTypeOf(variable), false);
    if (LLVMIsDeclaration(variable) && !same_text(name_of(variable), LOCAL_MEMORY_NAME))
        reject(l->function, "variable '%s' is declared but never defined", name_of(variable));
    if (space_of(variable) != SPACE_LOCAL)
        return variable;
    LLVMValueRef start = read_record(l, THREAD_LOCAL_MEMORY, LLVMTypeOf(variable), false);
    if (LLVMIsDeclaration(variable))
        return start;
    uint32_t place =
        place_variable_once(&l->local_offsets, variable, &l->kernel->local_size, l->function);
    LLVMValueRef offset = int_constant(32, place);
    return LLVMBuildGEP2(l->builder, int_type(8), start, &offset, 1, "");
}

/* The instruction that does what a constant does, with these operands. */
static LLVMValueRef rebuild(struct lowering *l, LLVMValueRef constant, LLVMValueRef *operands)
{
    unsigned count = operand_count(constant);
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(constant));
    if (!LLVMIsAConstantExpr(constant)) {
        for (unsigned i = 0; i < count; i++)
            result = LLVMIsAConstantVector(constant)
                         ? LLVMBuildInsertElement(l->builder, result, operands[i],
                                                  int_constant(32, i), "")
                         : LLVMBuildInsertValue(l->builder, result, operands[i], i, "");
        return result;
    }
    if (opcode_of(constant) == LLVMGetElementPtr)
        return LLVMBuildGEP2(l->builder, LLVMGetGEPSourceElementType(constant), operands[0],
                             operands + 1, count - 1, "");
    if (count == 1)
        return LLVMBuildCast(l->builder, opcode_of(constant), operands[0], LLVMTypeOf(constant),
                             "");
    return LLVMBuildBinOp(l->builder, opcode_of(constant), operands[0], operands[1], "");
}

/* The value itself, unless it is a constant that depends on the launch. */
static LLVMValueRef resolve(struct lowering *l, LLVMValueRef value)
{
    if (LLVMIsAGlobalVariable(value))
        return address_of_variable(l, value);
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value))
        return value;
    LLVMValueRef *operands = NEW(LLVMValueRef, operand_count(value));
    bool depends = false;
    for (unsigned i = 0; i < operand_count(value); i++) {
        operands[i] = resolve(l, operand_of(value, i));
        depends |= operands[i] != operand_of(value, i);
    }
    LLVMValueRef result = depends ? rebuild(l, value, operands) : value;
    free((void *)operands);
    return result;
}

/* See module/vortex_launch.h. */
static LLVMValueRef printf_word(struct lowering *l, LLVMValueRef value)
{
    LLVMTypeRef wide = int_type(64);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (kind == LLVMPointerTypeKind)
        return LLVMBuildPtrToInt(l->builder, value, wide, "");
    if (kind == LLVMIntegerTypeKind)
        return LLVMBuildIntCast2(l->builder, value, wide, false, "");
    if (kind != LLVMFloatTypeKind && kind != LLVMHalfTypeKind)
        reject(l->function, "printf takes only numbers, vectors and pointers");
    value = LLVMBuildFPCast(l->builder, value, LLVMFloatTypeInContext(llvm_context), "");
    return LLVMBuildOr(l->builder,
                       printf_word(l, LLVMBuildBitCast(l->builder, value, int_type(32), "")),
                       LLVMConstInt(wide, ~low_bits(32), false), "");
}

static LLVMValueRef lower_printf(struct lowering *l, LLVMValueRef call)
{
    LLVMTypeRef wide = int_type(64);
    value_list words = {0};
    PUSH(words, NULL);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = operand_of(call, i);
        if (!is_vector(LLVMTypeOf(argument))) {
            PUSH(words, printf_word(l, argument));
            continue;
        }
        for (unsigned j = 0; j < LLVMGetVectorSize(LLVMTypeOf(argument)); j++)
            PUSH(words, printf_word(l, LLVMBuildExtractElement(l->builder, argument,
                                                               int_constant(32, j), "")));
    }
    words.at[0] = LLVMConstInt(wide, words.count, false);
    LLVMValueRef record = add_slot(l->function, LLVMArrayType2(wide, words.count));
    for (unsigned i = 0; i < words.count; i++) {
        LLVMValueRef index = int_constant(32, i);
        LLVMBuildStore(l->builder, words.at[i],
                       LLVMBuildGEP2(l->builder, wide, record, &index, 1, ""));
    }
    ARRAY_FREE(words);

    LLVMModuleRef llvm = LLVMGetGlobalParent(l->function);
    LLVMTypeRef pointer = LLVMTypeOf(record);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(llvm_context), &pointer, 1, false);
    LLVMValueRef writer = LLVMGetNamedFunction(llvm, "__vx_printf_record");
    LLVMBuildCall2(l->builder, type,
                   writer ? writer : LLVMAddFunction(llvm, "__vx_printf_record", type), &record, 1,
                   "");
    return LLVMConstNull(LLVMTypeOf(call));
}

static LLVMValueRef lower_barrier(struct lowering *l)
{
    const char *text = l->version->has_first_encodings ? ".insn s 0x6b, 4, $1, 0($0)"
                                                       : ".insn r 0x0b, 4, 0, x0, $0, $1";
    LLVMValueRef slot = read_record(l, THREAD_GROUP_SLOT, int_type(32), false),
                 warps = read_record(l, THREAD_GROUP_WARPS, int_type(32), false);
    return build_assembly(l->builder,
                          (struct assembly){text, "r,r,~{memory}", NULL, {slot, warps}});
}

/* NULL if the instruction can stay. */
static LLVMValueRef lower_call(struct lowering *l, LLVMValueRef call)
{
    int axis = (int)(sizeof(uint32_t) * axis_of(call));
    switch (primitive_of(call)) {
    case PRIMITIVE_LOCAL_ID: return read_record(l, THREAD_LOCAL_ID + axis, int_type(32), true);
    case PRIMITIVE_GROUP_ID: return read_record(l, THREAD_GROUP_ID + axis, int_type(32), false);
    case PRIMITIVE_GROUP_ORIGIN:
        return read_record(l, THREAD_GROUP_ORIGIN + axis, int_type(32), false);
    case PRIMITIVE_BARRIER: return lower_barrier(l);
    case PRIMITIVE_FENCE:
        return LLVMBuildFence(l->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    case PRIMITIVE_PRINTF: return lower_printf(l, call);
    case PRIMITIVE_WARP: return read_record(l, THREAD_GROUP_RANK, int_type(32), false);
    case PRIMITIVE_LANE:
    case PRIMITIVE_LANES:
    case PRIMITIVE_BALLOT:
    case PRIMITIVE_SHUFFLE:
    case PRIMITIVE_BROADCAST: return lower_wave_operation(l->builder, call);
    case PRIMITIVE_READ_IMAGE:
    case PRIMITIVE_WRITE_IMAGE:
    case PRIMITIVE_QUERY_IMAGE: reject(call, "images are not supported on Vortex");
    case PRIMITIVE_GROUP_SIZE: /* bind_arguments has left none */
    case PRIMITIVE_CHECK:
    case PRIMITIVE_SPECIAL:
    case PRIMITIVE_NONE:
    case PRIMITIVE_COUNT: break;
    }
    if (!LLVMIsAIntrinsicInst(call))
        reject_undefined(call);
    return NULL;
}

/* libclc's saturating conversions count on NaN becoming 0, where RISC-V gives the largest value. */
static LLVMValueRef convert_to_integer(struct lowering *l, LLVMValueRef inst)
{
    const char *name = LLVMIsAFPToSIInst(inst) ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    LLVMValueRef real = operand_of(inst, 0);
    LLVMTypeRef type = LLVMTypeOf(inst);
    LLVMTypeRef types[] = {integer_bits(type) < 32 ? int_type(32) : type, LLVMTypeOf(real)};
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        LLVMGetGlobalParent(l->function), LLVMLookupIntrinsicID(name, strlen(name)), types, 2);
    LLVMValueRef whole =
        LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(callee), callee, &real, 1, "");
    return LLVMBuildIntCast2(l->builder, whole, type, false, "");
}

/* As in passes/guard_divisions.c: LLVM would take all that depends on it for undefined. */
static void hide_zero_divisor(struct lowering *l, LLVMValueRef inst)
{
    if (!is_division(inst) || !LLVMIsNull(operand_of(inst, 1)))
        return;
    LLVMValueRef zero =
        build_assembly(l->builder, (struct assembly){"li $0, 0" SAYS_UNIFORM, "=r", int_type(32),
                                                     .is_pure = true});
    LLVMSetOperand(inst, 1, LLVMBuildIntCast2(l->builder, zero, LLVMTypeOf(inst), false, ""));
}

void lower_kernel_interface(LLVMValueRef function, struct kernel_info *kernel,
                            const struct vortex_version *version)
{
    struct lowering l = {function, kernel, version, LLVMCreateBuilderInContext(llvm_context)};
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    value_list all = instructions_of(function);
    LLVMPositionBuilderBefore(l.builder, first);
    EACH (inst, all)
        for (unsigned i = 0; i < operand_count(*inst); i++)
            LLVMSetOperand(*inst, i, resolve(&l, operand_of(*inst, i)));
    EACH (inst, all) {
        if (is_atomic(*inst) && integer_bits(LLVMTypeOf(operand_of(*inst, 1))) == 64)
            reject(*inst, "Vortex has no atomics of 64 bits");
        build_before(l.builder, *inst);
        hide_zero_divisor(&l, *inst);
        LLVMValueRef value = LLVMIsACallInst(*inst) ? lower_call(&l, *inst) : NULL;
        if ((LLVMIsAFPToSIInst(*inst) || LLVMIsAFPToUIInst(*inst)) &&
            integer_bits(LLVMTypeOf(*inst)))
            value = convert_to_integer(&l, *inst);
        if (value)
            replace_instruction(*inst, value);
    }
    ARRAY_FREE(all);
    /* Its parameters are unused since bind_arguments, so it can be called without any. */
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    LLVMSetLinkage(function, LLVMInternalLinkage);
}
