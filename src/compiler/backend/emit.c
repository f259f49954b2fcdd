/* Code generation goes through assembly text. Only there can one see the calls that LLVM adds, for
 * doubles and the like, and the branches. */
#include "compiler/backend/notes.h"
#include "compiler/backend/stages.h"

#include <inttypes.h>

/* 1.x has no Zicond. x31 is kept free for this. */
static const char ZICOND_MACROS[] = ".macro czero.eqz result, value, condition\n"
                                    "seqz x31, \\condition\n"
                                    "addi x31, x31, -1\n"
                                    "and \\result, \\value, x31\n"
                                    ".endm\n"
                                    ".macro czero.nez result, value, condition\n"
                                    "snez x31, \\condition\n"
                                    "addi x31, x31, -1\n"
                                    "and \\result, \\value, x31\n"
                                    ".endm\n";

struct editor {
    LLVMModuleRef llvm;
    const struct parallel *parallel;
    const struct parallel_function *current; /* NULL in other functions */
    unsigned spare_branches;                 /* those of its IR that have not yet been seen */
    bool in_inline_assembly;
    struct bytes text;
    struct notes *notes; /* may be NULL */
};

static LLVMMemoryBufferRef generate(LLVMModuleRef llvm, const struct vortex_version *version,
                                    LLVMCodeGenFileType type)
{
    LLVMTargetMachineRef machine = target_machine(
        llvm, version->split_token == TOKEN_NONE ? RISCV_FEATURES ",+reserve-x31" : RISCV_FEATURES);
    LLVMMemoryBufferRef output;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, llvm, type, &message, &output))
        internal_error("%s", message);
    LLVMDisposeTargetMachine(machine);
    return output;
}

/* The C API has no assembler, but a module can consist of assembly. */
LLVMMemoryBufferRef assemble(LLVMContextRef context, const struct bytes *text, LLVMModuleRef like,
                             const struct vortex_version *version)
{
    if (text->failed)
        out_of_memory();
    LLVMModuleRef holder = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetTarget(holder, LLVMGetTarget(like));
    LLVMSetModuleInlineAsm2(holder, text->data, text->size);
    return generate(holder, version, LLVMObjectFile);
}

static void enter_function(struct editor *editor, LLVMValueRef function)
{
    editor->current = parallel_entry(editor->parallel, function);
    editor->spare_branches = 0;
    EACH_BLOCK (block, function)
        editor->spare_branches += LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) == 2;
}

static void count_branch(struct editor *editor)
{
    if (editor->current && !editor->in_inline_assembly && editor->spare_branches-- == 0)
        reject(editor->current->function,
               "'%s' has an operation for which LLVM makes a branch that lanes could disagree on; "
               "heddle does not support that yet, so please report it with this program",
               source_name_of(editor->current->function));
}

static bool is_called_by_lane(const struct editor *editor, const char *name)
{
    LLVMValueRef function = LLVMGetNamedFunction(editor->llvm, name);
    if (function)
        return LLVMIsDeclaration(function) || starts_with(name, ALONE_NAME);
    /* LLVM quotes an unusual name, and no library has one. */
    return name[0] != '"' && !starts_with(name, ".L") &&
           !LLVMGetNamedGlobalAlias(editor->llvm, name, strlen(name));
}

/* `how` starts with "call" or "tail". */
static void call_by_lane(struct editor *editor, const char *how, const char *callee)
{
    LLVMValueRef function = LLVMGetNamedFunction(editor->llvm, callee);
    uint64_t bytes = function ? stack_arguments_of(function) : 0;
    if (bytes)
        bytes_printf(&editor->text, "\tli t3, %" PRIu64 "\n", bytes);
    bytes_printf(&editor->text, "\tlla t2, %s\n\t%.4s __vx_by_lane%s\n", callee, how,
                 bytes ? "_with_stack" : "");
}

static void note_label(struct editor *editor, char *line)
{
    bool is_quoted = line[0] == '"';
    size_t length = strcspn(line + is_quoted, "\":");
    if (!line[is_quoted + length])
        return;
    char *name = copy_text(line + is_quoted, length);
    LLVMValueRef function = LLVMGetNamedFunction(editor->llvm, name);
    if (function)
        enter_function(editor, function);
    free(name);
}

static void edit_line(struct editor *editor, char *line)
{
    if (editor->notes &&
        notes_take_line(editor->notes, line, editor->in_inline_assembly, &editor->text))
        return;
    bool is_call = starts_with(line, "\tcall\t") || starts_with(line, "\ttail\t");
    const char *callee = is_call ? line + strlen("\tcall\t") : NULL;
    if (callee && is_called_by_lane(editor, callee)) {
        call_by_lane(editor, line + 1, callee);
        return;
    }
    if (same_text(line, "\t#APP") || same_text(line, "\t#NO_APP"))
        editor->in_inline_assembly = same_text(line, "\t#APP");
    else if (starts_with(line, "\tb"))
        count_branch(editor);
    else if (line[0] != '\t' && !starts_with(line, ".L"))
        note_label(editor, line);
    bytes_append_text(&editor->text, line);
    bytes_append_text(&editor->text, "\n");
}

void emit_object(LLVMModuleRef llvm, const struct parallel *parallel,
                 const struct vortex_version *version, bool has_notes, struct bytes *object)
{
    struct notes notes = has_notes ? notes_start(llvm) : (struct notes){0};
    struct editor editor = {llvm, parallel, .notes = has_notes ? &notes : NULL};
    if (version->split_token == TOKEN_NONE)
        bytes_append_text(&editor.text, ZICOND_MACROS);
    bool has_dumps = has_notes && frames_listen(llvm);
    LLVMMemoryBufferRef assembly = generate(llvm, version, LLVMAssemblyFile);
    if (has_dumps)
        notes.dumps = frames_collect();
    char *rest = copy_text(LLVMGetBufferStart(assembly), LLVMGetBufferSize(assembly));
    if (has_notes)
        notes_survey(&notes, copy_text(rest, strlen(rest)));
    while (rest)
        edit_line(&editor, strsep(&rest, "\n"));
    bytes_append_text(&editor.text, bytes_text(&notes.text));
    editor.text.failed |= notes.text.failed;
    LLVMMemoryBufferRef code = assemble(llvm_context, &editor.text, llvm, version);
    bytes_append(object, LLVMGetBufferStart(code), LLVMGetBufferSize(code));
}
