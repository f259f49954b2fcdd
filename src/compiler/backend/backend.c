#include "compiler/backend/build.h"
#include "compiler/backend/stages.h"
#include "compiler/passes/passes.h"
#include "module/vortex_thread.h"

#include <llvm-c/Analysis.h>

/* The stack that a kernel's calls of libgcc, picolibc and the runtime may take. In picolibc 1.8.10,
 * fma for doubles takes more than all the rest. */
enum { LIBRARY_STACK = 512, FMA_STACK = 1024 };

static void set_attribute(LLVMValueRef function, const char *name, const char *value)
{
    LLVMRemoveStringAttributeAtIndex(function, FUNCTION_ATTRIBUTES, name, (unsigned)strlen(name));
    if (value)
        LLVMAddAttributeAtIndex(function, FUNCTION_ATTRIBUTES,
                                LLVMCreateStringAttribute(llvm_context, name,
                                                          (unsigned)strlen(name), value,
                                                          (unsigned)strlen(value)));
}

/* The target machine's features are to count. */
static void forget_features(LLVMModuleRef llvm)
{
    EACH_FUNCTION (function, llvm) {
        set_attribute(function, "target-features", NULL);
        set_attribute(function, "target-cpu", NULL);
        set_attribute(function, "frame-pointer", NULL);
        bool is_literal = LLVMGetStringAttributeAtIndex(
            function, FUNCTION_ATTRIBUTES, UNOPTIMIZED_ATTRIBUTE, strlen(UNOPTIMIZED_ATTRIBUTE));
        set_attribute(function, "tune-cpu", is_literal ? NULL : RISCV_SCHEDULE);
    }
}

/* The instructions before and after one that changes the lanes must stay there. LLVM's schedulers
 * move nothing across what they take to change the stack pointer. */
static void bar_scheduling(LLVMValueRef call)
{
    LLVMValueRef code = LLVMGetCalledValue(call);
    size_t size, length;
    const char *text = LLVMGetInlineAsmAsmString(code, &size),
               *old = LLVMGetInlineAsmConstraintString(code, &length);
    struct bytes constraints = {0};
    bytes_printf(&constraints, "%.*s%s~{x2}", (int)length, old, length ? "," : "");
    LLVMSetOperand(call, operand_count(call) - 1,
                   LLVMGetInlineAsm(LLVMGetInlineAsmFunctionType(code), text, size,
                                    constraints.data, constraints.size, true, false,
                                    LLVMGetInlineAsmDialect(code), false));
    bytes_free(&constraints);
}

static void generate_code(LLVMModuleRef llvm, const struct vortex_version *version, bool is_c,
                          struct bytes *object)
{
    struct parallel parallel = find_parallel(llvm);
    EACH (function, parallel.functions) {
        unbranch(function->function);
        call_each_target(function->function, version);
    }
    wrap_prebuilt_pointers(llvm);
    run_passes(llvm, "function(mergereturn," NORMALIZE_LOOPS ",lcssa)");
    analyze_program(&parallel, version);
    EACH (function, parallel.functions)
        reconverge(function, version);
    run_passes(llvm, "function(mem2reg,instsimplify,dce)");
    EACH_FUNCTION (function, llvm)
        EACH_IN_FUNCTION (inst, function)
            if (assembly_text(inst) && LLVMGetInlineAsmHasSideEffects(LLVMGetCalledValue(inst)))
                bar_scheduling(inst);

    char *message;
    if (LLVMVerifyModule(llvm, LLVMReturnStatusAction, &message))
        internal_error("%s", message);
    emit_object(llvm, &parallel, version, is_c, object);
}

/* Upstream's kernels have a `void main`, which would leave the exit code to chance. */
static void give_main_a_result(LLVMModuleRef llvm)
{
    LLVMValueRef old = LLVMGetNamedFunction(llvm, "main");
    if (!old || LLVMIsDeclaration(old))
        return;
    LLVMTypeRef type = LLVMGlobalGetValueType(old), word = int_type(32);
    if (LLVMGetTypeKind(LLVMGetReturnType(type)) != LLVMVoidTypeKind)
        return;
    LLVMSetValueName2(old, "main.void", strlen("main.void"));
    LLVMValueRef main = LLVMAddFunction(llvm, "main", LLVMFunctionType(word, NULL, 0, false));
    LLVMValueRef *arguments = NEW(LLVMValueRef, LLVMCountParams(old));
    for (unsigned i = 0; i < LLVMCountParams(old); i++)
        arguments[i] = LLVMConstNull(LLVMTypeOf(LLVMGetParam(old, i)));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(llvm_context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(llvm_context, main, ""));
    LLVMBuildCall2(builder, type, old, arguments, LLVMCountParams(old), "");
    LLVMBuildRet(builder, LLVMConstNull(word));
    free((void *)arguments);
    add_attribute(old, "noinline"); /* the new one has no debug information to take its lines */
    LLVMRemoveEnumAttributeAtIndex(old, FUNCTION_ATTRIBUTES, attribute_kind("alwaysinline"));
}

void vortex_prepare_c(LLVMModuleRef llvm, const char *used_names)
{
    export_kernels(llvm);
    expose_functions(llvm, used_names);
    give_main_a_result(llvm);
    forget_features(llvm);
}

void vortex_compile_c(LLVMModuleRef llvm, const struct vortex_version *version,
                      struct bytes *object)
{
    run_passes(llvm, "globaldce,function(scalarizer)");
    vortex_mark_lane_switches(llvm, version); /* inlining has made more operands known */
    generate_code(llvm, version, true, object);
}

/* runtime/launch.S finds the kernels here, each with a word that says whether it is ungrouped. */
static void list_kernels(LLVMModuleRef llvm, const struct module *module)
{
    LLVMValueRef *kernels = NEW(LLVMValueRef, module->kernels.count);
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        LLVMValueRef function = LLVMGetNamedFunction(llvm, module->kernels.at[i].name);
        LLVMValueRef fields[] = {function, int_constant(32, is_ungrouped(function))};
        kernels[i] = LLVMConstStructInContext(llvm_context, fields, COUNT_OF(fields), false);
    }
    LLVMValueRef list =
        LLVMConstStructInContext(llvm_context, kernels, module->kernels.count, false);
    LLVMValueRef variable = LLVMAddGlobal(llvm, LLVMTypeOf(list), "__vx_kernels");
    LLVMSetInitializer(variable, list);
    LLVMSetGlobalConstant(variable, true);
    free((void *)kernels);
}

/* A program of lane IR that does nothing, but says where the kernel is in the source. */
static void describe_kernel(LLVMValueRef function, struct lir_program *program)
{
    struct position position = position_of(function);
    PUSH(program->strings, '\0');
    for (unsigned i = 0; i < position.file_length; i++)
        PUSH(program->strings, position.file[i]);
    PUSH(program->strings, '\0');
    PUSH(program->guests, (struct lir_guest){position.line != 0, position.line});
    PUSH(program->regs, (struct lir_reg_info){LIR_SCALAR32});
    PUSH(program->insts, (struct lir_inst){LIR_exit});
    PUSH(program->blocks, (struct lir_block){.count = 1});
}

/* What aligning the stack may add to the frame. */
static uint32_t strictest_alignment(LLVMValueRef function)
{
    unsigned alignment = 16;
    EACH_IN_FUNCTION (inst, function)
        if (LLVMIsAAllocaInst(inst))
            alignment = MAX(alignment, LLVMGetAlignment(inst));
    return alignment;
}

/* The C API tells the size of a frame only in the warning that it is above a limit. */
static void note_frame(LLVMDiagnosticInfoRef info, void *module)
{
    static const char SIZE[] = "stack frame size (", NAME[] = "in function '";
    const char *text = LLVMGetDiagInfoDescription(info);
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        reject(NULL, "%s", text);
    const char *size = strstr(text, SIZE), *name = strstr(text, NAME);
    if (!size || !name)
        return;
    name += strlen(NAME);
    uint64_t bytes = round_up(strtoull(size + strlen(SIZE), NULL, 10), 16);
    EACH (kernel, ((struct module *)module)->kernels) {
        if (!starts_with(name, kernel->name) || name[strlen(kernel->name)] != '\'')
            continue;
        if (bytes > INT32_MAX)
            reject(NULL, "the private variables of '%s' are too large", kernel->name);
        kernel->program.private_size += (uint32_t)bytes;
    }
}

void vortex_compile_kernels(LLVMModuleRef llvm, const struct vortex_version *version,
                            struct module *module, struct bytes *object)
{
    size_t assembly_size; /* it could read any file, and a captured kernel may be a stranger's */
    if (LLVMGetModuleInlineAsm(llvm, &assembly_size) && assembly_size)
        reject(NULL, "assembly outside a function is not supported in OpenCL");
    LLVMSetTarget(llvm, RISCV_TRIPLE);
    LLVMTargetMachineRef machine = target_machine(llvm, RISCV_FEATURES);
    LLVMSetModuleDataLayout(llvm, LLVMCreateTargetDataLayout(machine));
    LLVMDisposeTargetMachine(machine);
    forget_features(llvm);
    EACH (kernel, module->kernels) {
        LLVMValueRef function = LLVMGetNamedFunction(llvm, kernel->name);
        describe_kernel(function, &kernel->program);
        lower_kernel_interface(function, kernel, version);
        set_attribute(function, "warn-stack-size", "0");
        kernel->program.private_size =
            THREAD_RECORD_SIZE + LIBRARY_STACK +
            (LLVMGetNamedFunction(llvm, "llvm.fma.f64") ? FMA_STACK : 0) +
            strictest_alignment(function);
    }
    list_kernels(llvm, module);
    run_passes(llvm, "globaldce,function(early-cse)");
    LLVMContextSetDiagnosticHandler(llvm_context, note_frame, module);
    generate_code(llvm, version, false, object);
}

const struct vortex_version *vortex_version_named(const char *name)
{
    for (size_t i = 0; i < VORTEX_VERSION_COUNT; i++)
        if (vortex_versions[i].isa.runtime_macro && same_text(name, vortex_versions[i].isa.name))
            return &vortex_versions[i];
    reject(NULL, "cannot compile for '%s'; use vortex-1.x, vortex-2.3 or vortex-3.0", name);
}
