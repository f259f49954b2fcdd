#include "compiler/backend/notes.h"

#include "base/file.h"
#include "compiler/ir/edit.h"

#include <ctype.h>
#include <llvm-c/DebugInfo.h>

static const char *const LISTS[] = {
    [NOTE_ATOMIC] = "heddle.atomic", [NOTE_VOLATILE] = "heddle.volatile"};

static void mark(LLVMValueRef inst, enum code_note_kind kind)
{
    LLVMMetadataRef list = LLVMMDStringInContext2(llvm_context, LISTS[kind], strlen(LISTS[kind]));
    LLVMSetMetadata(
        inst, metadata_kind("pcsections"),
        LLVMMetadataAsValue(llvm_context, LLVMMDNodeInContext2(llvm_context, &list, 1)));
}

/* The optimizer drops the line of an access that it merges or moves, and a finding needs one. */
static void give_a_line(LLVMValueRef inst)
{
    LLVMMetadataRef old = LLVMInstructionGetDebugLoc(inst),
                    scope =
                        old ? LLVMDILocationGetScope(old) : LLVMGetSubprogram(function_of(inst));
    struct position position = likely_position_of(inst);
    if (position_of(inst).line || !position.line || !scope || !LLVMDIScopeGetFile(scope))
        return;
    unsigned length;
    const char *file = LLVMDIFileGetFilename(LLVMDIScopeGetFile(scope), &length);
    if (length == position.file_length && memcmp(file, position.file, length) == 0)
        LLVMInstructionSetDebugLoc(inst, LLVMDIBuilderCreateDebugLocation(
                                             llvm_context, position.line, position.column, scope,
                                             old ? LLVMDILocationGetInlinedAt(old) : NULL));
}

struct notes notes_start(LLVMModuleRef llvm)
{
    EACH_FUNCTION (function, llvm)
        EACH_IN_FUNCTION (inst, function) {
            if (!LLVMIsALoadInst(inst) && !LLVMIsAStoreInst(inst))
                continue;
            give_a_line(inst);
            if (LLVMGetOrdering(inst) != LLVMAtomicOrderingNotAtomic)
                mark(inst, NOTE_ATOMIC);
            else if (LLVMGetVolatile(inst))
                mark(inst, NOTE_VOLATILE);
        }
    struct notes notes = {llvm, .dumps = "", .listed_kind = -1};
    bytes_append_text(&notes.text, ".section " NOTES_SECTION ", \"R\", @progbits\n");
    return notes;
}

void notes_add(struct notes *notes, struct note_words words, const char *pc, const char *size,
               const char *name)
{
    struct bytes *text = &notes->text;
    bytes_printf(text, ".word %u, %s, ", words.kind, pc ? pc : "0");
    if (size)
        bytes_append_text(text, size);
    else
        bytes_printf(text, "%u", words.size);
    bytes_printf(text, ", %u, %u, %u, %u, %u\n", words.offset, words.frame_offset, words.frame_size,
                 words.line, words.column);
    struct bytes encoded = {0};
    bytes_put_text(&encoded, name);
    for (size_t i = 0; i < encoded.size; i++)
        bytes_printf(text, ".byte %u\n", (uint8_t)encoded.data[i]);
    text->failed |= encoded.failed;
    bytes_free(&encoded);
}

static void note_next_instruction(struct notes *notes, struct note_words words, const char *name,
                                  struct bytes *code)
{
    struct path label = path_format(".Lheddle_note%u", notes->labels++);
    bytes_printf(code, "%s:\n", label.text);
    notes_add(notes, words, label.text, NULL, name);
}

/* A list is a section with a label and a line `.word INSTRUCTION-LABEL` for each entry, or on
 * RV64 `.quad`. */
static bool take_list_line(struct notes *notes, const char *line)
{
    static const char SECTION[] = "\t.section\t", WORD[] = "\t.word\t", QUAD[] = "\t.quad\t";
    if (starts_with(line, SECTION) || same_text(line, "\t.text")) {
        notes->listed_kind = -1;
        for (int kind = 0; kind < (int)COUNT_OF(LISTS) && starts_with(line, SECTION); kind++)
            if (starts_with(line + strlen(SECTION), LISTS[kind]))
                notes->listed_kind = kind;
    } else if (notes->listed_kind >= 0 && (starts_with(line, WORD) || starts_with(line, QUAD))) {
        const char *label = line + strlen(WORD);
        notes_add(notes, (struct note_words){(uint32_t)notes->listed_kind},
                  copy_text(label, strcspn(label, "-")), NULL, "");
    }
    return notes->listed_kind >= 0;
}

/* The operand is a symbol and perhaps an offset. A variable with a section of its own may be an
 * element of an array that the linker makes. */
static void note_static(struct notes *notes, const char *operand, struct bytes *code)
{
    bool is_quoted = operand[0] == '"';
    size_t length = strcspn(operand + is_quoted, is_quoted ? "\"" : "+-)");
    const char *symbol = copy_text(operand + is_quoted, length);
    bool is_literal = starts_with(symbol, ".L");
    LLVMValueRef variable = LLVMGetNamedGlobal(notes->llvm, symbol + (is_literal ? 2 : 0));
    if (!variable || LLVMIsDeclaration(variable) || LLVMGetSection(variable))
        return;
    struct note_words words = {
        NOTE_STATIC,
        .size = (uint32_t)LLVMABISizeOfType(layout_of(variable), LLVMGlobalGetValueType(variable)),
        .offset = (uint32_t)strtoll(operand + length + (is_quoted ? 2 : 0), NULL, 10)};
    if (words.size)
        note_next_instruction(notes, words, is_literal ? "" : symbol, code);
}

static bool is_access(const char *line)
{
    static const char *const NAMES[] = {"\tlb",  "\tlh",  "\tlw", "\tsb", "\tsh",  "\tsw",
                                        "\tflw", "\tfsw", "\tld", "\tsd", "\tfld", "\tfsd"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (starts_with(line, NAMES[i]))
            return true;
    return false;
}

static const char *after(const char *line, const char *part)
{
    const char *found = strstr(line, part);
    return found ? found + strlen(part) : NULL;
}

#define RELATIVE_LABEL ".Lpcrel_hi"

/* RV64 names a variable only in an auipc. What uses that names its label, and may come before it.
 */
void notes_survey(struct notes *notes, const char *assembly)
{
    while ((assembly = after(assembly, "\n" RELATIVE_LABEL))) {
        unsigned long number = strtoul(assembly, NULL, 10);
        while (notes->relative.count <= number)
            PUSH(notes->relative, NULL);
        const char *modifier = after(assembly, "\tauipc\t");
        modifier = modifier ? strchr(modifier, '%') : NULL;
        if (modifier && starts_with(modifier, "%pcrel_hi("))
            notes->relative.at[number] = after(modifier, "(");
    }
}

/* The symbol and offset whose low part the instruction adds, or NULL. */
static const char *low_operand(const struct notes *notes, const char *line)
{
    const char *label = after(line, "%pcrel_lo(" RELATIVE_LABEL);
    if (!label)
        return after(line, "%lo(") ? after(line, "%lo(") : after(line, "%tprel_lo(");
    unsigned long number = strtoul(label, NULL, 10);
    return number < notes->relative.count ? notes->relative.at[number] : NULL;
}

static bool switches_lanes(LLVMValueRef function)
{
    EACH_IN_FUNCTION (inst, function)
        if (has_mark(inst, LANE_SWITCH) || has_mark(inst, UNKNOWN_CODE))
            return true;
    return false;
}

/* From what follows `.size`, which is `NAME, .Lfunc_end0-NAME` for a function. */
static void note_function(struct notes *notes, const char *operands)
{
    const char *comma = strstr(operands, ", .Lfunc_end");
    if (!comma)
        return;
    size_t length = (size_t)(comma - operands), quotes = operands[0] == '"';
    notes_add(notes, (struct note_words){NOTE_FUNCTION}, copy_text(operands, length), comma + 2,
              "");
    const char *name = copy_text(operands + quotes, length - 2 * quotes);
    LLVMValueRef function = LLVMGetNamedFunction(notes->llvm, name);
    if (function && switches_lanes(function))
        notes_add(notes, (struct note_words){NOTE_SWITCHES_LANES}, NULL, NULL, "");
    frames_describe(notes, name);
}

bool notes_take_line(struct notes *notes, const char *line, bool is_inline, struct bytes *code)
{
    if (take_list_line(notes, line))
        return true;
    if (starts_with(line, "\t.size\t"))
        note_function(notes, after(line, "\t.size\t"));
    if (line[0] != '\t' || !isalpha((unsigned char)line[1]))
        return false;
    const char *low = low_operand(notes, line);
    if (is_inline && is_access(line))
        note_next_instruction(notes, (struct note_words){NOTE_VOLATILE}, "", code);
    else if (low && !is_inline)
        note_static(notes, low, code);
    return false;
}
