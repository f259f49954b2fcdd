/* Without the optimizer, a variable that has debug information stays where that says it is.
 *
 * The code still needs it in a register, or the divergence analysis would know nothing of it. So a
 * scalar gets a second slot, which is promoted, and its own is only written. */
#include "compiler/backend/build.h"
#include "compiler/backend/stages.h"

#include <llvm-c/Support.h>

static void keep_scalar(LLVMBuilderRef builder, const struct declaration *declared)
{
    LLVMValueRef own = declared->address,
                 working = add_slot(declared->function, LLVMGetAllocatedType(own));
    value_list users = {0};
    EACH_USE (use, own)
        PUSH(users, LLVMGetUser(use));
    EACH (user, users)
        if (LLVMIsALoadInst(*user)) {
            LLVMSetOperand(*user, 0, working);
        } else if (LLVMIsAStoreInst(*user)) {
            build_before(builder, *user);
            LLVMBuildStore(builder, operand_of(*user, 0), working);
            LLVMSetVolatile(*user, true);
        }
    ARRAY_FREE(users);
}

/* Such an array is made where it is declared, and nothing moves it from memory. */
static bool has_variable_length(LLVMValueRef address)
{
    return LLVMIsAAllocaInst(address) && !LLVMIsAConstant(operand_of(address, 0));
}

/* Otherwise a line may start before the one above it has stored its result. */
static void keep_order_of_lines(void)
{
    static const char *const OPTIONS[] = {"heddle-compile", "-enable-misched=false"};
    LLVMParseCommandLineOptions(COUNT_OF(OPTIONS), OPTIONS, NULL);
}

void vortex_keep_variables(LLVMModuleRef llvm)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(llvm_context);
    declaration_list declarations = declarations_in(llvm);
    if (declarations.count)
        keep_order_of_lines();
    EACH (declared, declarations) {
        if (has_variable_length(declared->address))
            continue;
        if (is_promotable(declared->address))
            keep_scalar(builder, declared);
        LLVMPositionBuilderBefore(builder, first_after_allocas(declared->function));
        LLVMSetCurrentDebugLocation2(builder, NULL);
        build_assembly(builder, (struct assembly){"", "r", NULL, {declared->address}});
    }
}
