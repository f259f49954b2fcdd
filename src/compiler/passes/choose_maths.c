#include "compiler/passes/passes.h"
#include "module/maths.h"

/* What follows the prefix of an approximate builtin, or NULL. */
static const char *approximated_by(const char *name)
{
    static const char *const PREFIXES[] = {"native_", "half_", "fast_"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++) {
        if (!starts_with(name, PREFIXES[i]))
            continue;
        const char *rest = name + strlen(PREFIXES[i]);
        if (maths_builtins[maths_builtin_named(rest)].special || same_text(rest, "divide") ||
            same_text(rest, "recip"))
            return rest;
    }
    return NULL;
}

/* In a mangled name, the types of the parameters follow the name itself. */
static void call_special(LLVMValueRef call, const char *name)
{
    LLVMValueRef callee = direct_callee(call);
    LLVMModuleRef module = LLVMGetGlobalParent(callee);
    const char *own = source_name_of(callee), *types = strstr(name_of(callee), own) + strlen(own);
    struct bytes mangled = {0};
    bytes_printf(&mangled, "_Z%zu__special_%s%s", strlen("__special_") + strlen(name), name, types);
    LLVMValueRef special = LLVMGetNamedFunction(module, bytes_text(&mangled));
    if (!special) {
        special = LLVMAddFunction(module, bytes_text(&mangled), LLVMGlobalGetValueType(callee));
        LLVMSetFunctionCallConv(special, LLVMGetFunctionCallConv(callee));
    }
    LLVMSetOperand(call, operand_count(call) - 1, special);
    bytes_free(&mangled);
}

static bool may_be_special(LLVMValueRef call, const char *name)
{
    return element_kind(LLVMTypeOf(call)) == LLVMFloatTypeKind &&
           (approximated_by(name) ||
            (maths_builtins[maths_builtin_named(name)].special == SPECIAL_IF_RELAXED &&
             LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc));
}

static void choose_for(LLVMValueRef call, bool has_special_unit)
{
    const char *name = source_name_of(direct_callee(call)),
               *routine = approximated_by(name) ? approximated_by(name) : name;
    unsigned number = maths_builtin_named(maths_builtin_named(name) ? name : routine);
    if (has_special_unit && may_be_special(call, name))
        call_special(call, routine);
    else if (number)
        enclose_builtin(call, (struct builtin_call){(uint8_t)number, has_doubles(call)});
}

void choose_maths(LLVMModuleRef module, bool has_special_unit)
{
    EACH_FUNCTION (function, module)
        EACH_IN_FUNCTION (inst, function)
            if (starts_with(callee_name(inst), "_Z") && LLVMIsDeclaration(direct_callee(inst)))
                choose_for(inst, has_special_unit);
    run_passes(module, "strip-dead-prototypes"); /* or libclc would be searched for them */
}
