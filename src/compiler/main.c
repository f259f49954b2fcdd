/* heddle-compile: the part of the compiler that needs LLVM, kept out of the user's process.
 * It reads standard input, writes standard output, and sends errors to standard error. */
#include "base/file.h"
#include "compiler/analysis/divergence.h"
#include "compiler/backend/backend.h"
#include "compiler/instrument/instrument.h"
#include "compiler/lower/lower.h"
#include "compiler/passes/passes.h"
#include "compiler/remarks/remarks.h"
#include "compiler/spirv/spirv.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <unistd.h>

static const char USAGE[] =
    "usage: heddle-compile [--no-atomic-optimizer] ACTION [VERSION] < INPUT > OUTPUT\n"
    "  link              blobs of LLVM bitcode to one bitcode file\n"
    "  rename            a blob of bitcode, then old and new names of its files, to bitcode\n"
    "  prepare-spirv     SPIR-V to what the validator and the translator get\n"
    "  import-spirv      the translator's LLVM IR to bitcode such as clang's\n"
    "  lower             clang's LLVM IR to a module of lane IR\n"
    "  lower-verified    the same, but testing the divergence analysis as it runs\n"
    "  lower-checked     the same, but calling the checker of `heddle check`\n"
    "  lower-debugged    the same, and showing its statements and variables to the debugger\n"
    "  analyze           two blobs of clang's LLVM IR, as it is run and literal, to JSON\n"
    "  print-llvm        clang's LLVM IR to the LLVM IR that is lowered\n"
    "  print-lir         clang's LLVM IR to lane IR, as text\n"
    "  print-divergence  LLVM IR, as it is, to the fact about each value\n"
    "with a version, such as vortex-2.3:\n"
    "  lower             clang's LLVM IR to a module whose executable is an object file\n"
    "  analyze           as above\n"
    "  compile-c         the runtime, names, members of archives and C's bitcode to an object "
    "file\n";

static void on_diagnostic(LLVMDiagnosticInfoRef info, void *context)
{
    (void)context;
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError)
        reject(NULL, "%s", LLVMGetDiagInfoDescription(info));
}

static void start_llvm(void)
{
    static const char *const OPTIONS[] = {
        "heddle-compile",
        "-replexitval=never",  /* a loop's closed form can need integers of over 64 bits */
        "-switch-to-lookup=0", /* the tables would be in no OpenCL address space */
        "-unroll-runtime=0",   /* these four add branches that the source does not have */
        "-unroll-allow-partial=0",
        "-runtime-check-per-loop-load-elim=0",
        "-loop-load-elimination-scev-check-threshold=0",
        "-sink-common-insts=0", /* these two merge accesses of different lines into one of none */
        "-hoist-common-insts=0",
        "-vectorize-loops=0", /* a lane has no vector unit */
        "-vectorize-slp=0",
        "-interleave-loops=0",
        "-disable-vector-combine", /* it would cut the load of a vector into one for each element */
        /* The rest keeps the RISC-V backend from adding branches, or copying any. */
        "-jump-is-expensive",
        "-disable-cgp-select2branch",
        "-disable-partial-libcall-inlining",
        "-disable-early-taildup",
        "-disable-tail-duplicate",
        "-tail-dup-placement=0",
        "-enable-machine-outliner=never",
        "-trap-unreachable",
    };
    LLVMParseCommandLineOptions(COUNT_OF(OPTIONS), OPTIONS, NULL);
    llvm_context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(llvm_context, on_diagnostic, NULL);
}

static LLVMModuleRef parse_blob(struct reader *reader)
{
    size_t size;
    const char *bitcode = reader_blob(reader, &size);
    return parse_module(bitcode, size);
}

static LLVMModuleRef link_blobs(struct reader reader)
{
    LLVMModuleRef linked = NULL;
    do {
        LLVMModuleRef module = parse_blob(&reader);
        if (!linked)
            linked = module;
        else if (dialect.pointer_bits != dialect_of(linked).pointer_bits)
            reject(NULL, "the programs do not link: only some have addresses of 64 bits");
        else if (LLVMLinkModules2(linked, module))
            reject(NULL, "the programs do not link");
    } while (reader.left && !reader.failed);
    return linked;
}

static void write_bitcode(LLVMModuleRef llvm, struct bytes *out)
{
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(llvm);
    bytes_append(out, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
}

static LLVMModuleRef rename_files(struct reader reader)
{
    LLVMModuleRef llvm = parse_blob(&reader);
    while (reader.left && !reader.failed) {
        const char *old_name = reader_text(&reader);
        rename_file(llvm, old_name, reader_text(&reader));
    }
    return llvm;
}

static bool wants_optimization(LLVMModuleRef llvm)
{
    EACH_FUNCTION (function, llvm)
        if (LLVMGetStringAttributeAtIndex(function, FUNCTION_ATTRIBUTES, UNOPTIMIZED_ATTRIBUTE,
                                          sizeof UNOPTIMIZED_ATTRIBUTE - 1))
            return false;
    return true;
}

static void optimize(LLVMModuleRef llvm, bool is_wanted)
{
    run_passes(llvm, is_wanted ? "default<O2>"
                               : "always-inline,function(sroa,lower-constant-intrinsics,"
                                 "instsimplify,simplifycfg)");
    remove_pins(llvm);
}

struct goal {
    const struct vortex_version *version;
    bool keeps_atomics, checks, debugs;
};

/* NULL if the atomic optimizer is to run. */
static const char *why_atomics_stay(LLVMModuleRef llvm, struct goal goal)
{
    if (goal.version && !goal.version->isa.has_wave_operations)
        return "machine";
    return goal.keeps_atomics || !wants_optimization(llvm) ? "disabled" : NULL;
}

static uint32_t size_of_variables(LLVMModuleRef llvm)
{
    uint32_t total = 0;
    EACH_GLOBAL (global, llvm) {
        if (space_of(global) != SPACE_GLOBAL || LLVMIsDeclaration(global))
            continue;
        uint32_t offset = place_variable(global, &total, NULL);
        if (total - offset > MAX_VARIABLE_BYTES)
            reject(NULL, "the variable '%s' has more than %d MiB; use a buffer", name_of(global),
                   MAX_VARIABLE_BYTES >> 20);
    }
    return total;
}

/* The pipeline up to the divergence analysis. Returns the kernels, still without code. */
static struct module simplify(LLVMModuleRef llvm, struct goal goal)
{
    bool for_vortex = goal.version != NULL, checks = goal.checks;
    struct module module = {.pointer_bits = dialect.pointer_bits,
                            .variable_size = size_of_variables(llvm)};
    bool optimizes = wants_optimization(llvm);
    adopt_kernels(llvm);
    expand_atomics(llvm);
    if (checks)
        instrument_prepare(llvm);
    struct source_variables variables =
        goal.debugs ? instrument_mark_source(llvm) : (struct source_variables){0};
    hold_in_loops(llvm);
    choose_maths(llvm, !for_vortex);
    if (checks)
        instrument_hide_builtins(llvm);
    guard_divisions(llvm);
    link_builtins(llvm);
    inline_calls_after(llvm, checks ? "mem2reg" : "sroa");
    EACH_FUNCTION (function, llvm)
        if (is_kernel(function)) {
            struct kernel_info kernel = bind_arguments(function, !for_vortex);
            kernel.polls = polls_global_memory(function);
            PUSH(module.kernels, kernel);
            if (optimizes && !checks) /* a copy has bounds of its own */
                read_in_place(function);
            if (for_vortex)
                vortex_prepare_kernel(function);
        }
    if (checks)
        instrument_kernels(llvm, &module, goal.debugs ? &variables : NULL);
    branch_places places = note_branch_places(llvm);
    optimize(llvm, optimizes);
    if (checks)
        instrument_simplify(llvm, &module);
    expand_copies(llvm);
    resolve_generic(llvm);
    lower_switches(llvm);
    run_passes(llvm, "function(scalarizer,early-cse,adce," NORMALIZE_LOOPS ")");
    merge_increments(llvm);
    index_pointers(llvm);
    run_passes(llvm, "function(instsimplify,adce,lcssa)");
    unguard_divisions(llvm);
    EACH (kernel, module.kernels)
        place_merged_branches(LLVMGetNamedFunction(llvm, kernel->name), &places);
    return module;
}

/* From there up to the back end. */
static void finish(LLVMModuleRef llvm, struct goal goal, struct module *module)
{
    bool optimizes_atomics = !why_atomics_stay(llvm, goal);
    EACH (kernel, module->kernels) {
        LLVMValueRef function = LLVMGetNamedFunction(llvm, kernel->name);
        if (goal.version)
            vortex_check_waves(function, goal.version);
        if (optimizes_atomics)
            optimize_atomics(function);
        estimate_resources(function, kernel);
    }
}

static struct module prepare(LLVMModuleRef llvm, struct goal goal)
{
    struct module module = simplify(llvm, goal);
    finish(llvm, goal, &module);
    return module;
}

static void lower(LLVMModuleRef llvm, struct module *module, bool verify)
{
    struct constant_data data = {.module = module};
    EACH (kernel, module->kernels) {
        struct cfg cfg = cfg_build(LLVMGetNamedFunction(llvm, kernel->name));
        struct divergence divergence = divergence_analyze(&cfg);
        lower_kernel(kernel, &cfg, &divergence, &data, verify);
    }
}

static struct module compile(LLVMModuleRef llvm, struct goal goal, bool verify)
{
    struct module module = prepare(llvm, goal);
    lower(llvm, &module, verify);
    return module;
}

static void compile_for_vortex(LLVMModuleRef llvm, struct goal goal, struct bytes *out)
{
    vortex_check_kernels(llvm);
    dialect.has_generic_pointers = false;
    struct module module = prepare(llvm, goal);
    struct bytes object = {0};
    vortex_compile_kernels(llvm, goal.version, &module, &object);
    module.executable.at = (uint8_t *)object.data;
    module.executable.count = (uint32_t)object.size;
    module_write(&module, out);
}

/* Lane IR serves for every machine, since only its sizes and its errors matter. */
static void analyze(const struct bytes *input, struct goal goal, struct bytes *out)
{
    struct reader reader = reader_of(input->data, input->size);
    LLVMModuleRef llvm = parse_blob(&reader);
    struct module module = simplify(llvm, (struct goal){0});
    struct remarks remarks = remarks_start(parse_blob(&reader));
    remarks.why_atomics_stay = why_atomics_stay(llvm, goal);
    json_t *kernels = json_array();
    EACH (kernel, module.kernels)
        json_array_append_new(kernels,
                              remarks_on_code(&remarks, LLVMGetNamedFunction(llvm, kernel->name)));
    finish(llvm, goal, &module);
    lower(llvm, &module, false);
    for (uint32_t i = 0; i < module.kernels.count; i++)
        remarks_add_resources(LLVMGetNamedFunction(llvm, module.kernels.at[i].name),
                              &module.kernels.at[i], json_array_get(kernels, i));
    const char *text = json_dumps(kernels, JSON_COMPACT);
    if (!text)
        out_of_memory();
    bytes_append_text(out, text);
}

/* The program's own modules, and then those from archives. Either list may be empty. */
static LLVMModuleRef link_c(struct reader own, struct reader members)
{
    LLVMModuleRef linked = own.left ? link_blobs(own) : NULL;
    while (members.left && !members.failed) {
        LLVMModuleRef member = parse_blob(&members);
        vortex_prepare_member(member);
        if (linked && LLVMLinkModules2(linked, member))
            reject(NULL, "the programs do not link");
        linked = linked ? linked : member;
    }
    if (!linked)
        reject(NULL, "there is nothing to compile");
    return linked;
}

static void compile_c(const struct bytes *input, const struct vortex_version *version,
                      struct bytes *out)
{
    struct reader reader = reader_of(input->data, input->size);
    size_t size, members_size;
    const char *runtime = reader_blob(&reader, &size), *used_names = reader_text(&reader);
    const void *members = reader_blob(&reader, &members_size);
    LLVMModuleRef llvm = link_c(reader, reader_of(members, members_size));
    if (!wants_optimization(llvm))
        vortex_keep_variables(llvm);
    vortex_mark_lane_switches(llvm, version);
    hold_in_loops(llvm);
    if (size)
        link_needed(llvm, LLVMCreateMemoryBufferWithMemoryRangeCopy(runtime, size, "runtime"));
    vortex_prepare_c(llvm, used_names);
    optimize(llvm, wants_optimization(llvm));
    vortex_compile_c(llvm, version, out);
}

static void print_lir(LLVMModuleRef llvm, struct goal goal, struct bytes *out)
{
    struct module module = compile(llvm, goal, false);
    EACH (kernel, module.kernels) {
        bytes_printf(out, "kernel %s\n", kernel->name);
        lir_print(&kernel->program, out);
    }
}

static void print_divergence(LLVMModuleRef llvm, struct bytes *out)
{
    EACH_FUNCTION (function, llvm) {
        if (LLVMIsDeclaration(function))
            continue;
        struct cfg cfg = cfg_build(function);
        struct divergence divergence = divergence_analyze(&cfg);
        bytes_printf(out, "kernel %s\n", name_of(function));
        divergence_print(&divergence, &cfg, out);
    }
}

/* False for an unknown action. */
static bool act(const char *action, LLVMModuleRef llvm, struct goal goal, struct bytes *out)
{
    goal.debugs = same_text(action, "lower-debugged");
    goal.checks = goal.debugs || same_text(action, "lower-checked");
    if (same_text(action, "lower") || same_text(action, "lower-verified") || goal.checks) {
        struct module module = compile(llvm, goal, same_text(action, "lower-verified"));
        module_write(&module, out);
    } else if (same_text(action, "print-llvm")) {
        prepare(llvm, goal);
        bytes_append_text(out, LLVMPrintModuleToString(llvm));
    } else if (same_text(action, "print-lir")) {
        print_lir(llvm, goal, out);
    } else if (same_text(action, "print-divergence")) {
        print_divergence(llvm, out);
    } else {
        return false;
    }
    return true;
}

static void act_for_vortex(const char *action, struct goal goal, const struct bytes *input,
                           struct bytes *out)
{
    if (same_text(action, "compile-c"))
        compile_c(input, goal.version, out);
    else if (same_text(action, "lower"))
        compile_for_vortex(parse_module(bytes_text(input), input->size), goal, out);
    else
        reject(NULL, "unknown action '%s'\n%s", action, USAGE);
}

static void prepare_spirv(struct bytes *input, struct bytes *output)
{
    struct diag diag;
    if (!spirv_prepare(input, output, &diag))
        reject(NULL, "%s", diag.message);
}

int main(int argc, char **argv)
{
    struct goal goal = {.keeps_atomics = argc > 1 && same_text(argv[1], "--no-atomic-optimizer")};
    argc -= goal.keeps_atomics;
    argv += goal.keeps_atomics;
    if (argc < 2 || argc > 3 || argv[1][0] == '-') {
        fputs(USAGE, stderr);
        return 2;
    }
    struct bytes input = {0}, output = {0};
    if (!file_read_descriptor(STDIN_FILENO, &input))
        reject(NULL, "cannot read the input: %m");

    start_llvm();
    goal.version = argv[2] ? vortex_version_named(argv[2]) : NULL;
    if (same_text(argv[1], "analyze"))
        analyze(&input, goal, &output);
    else if (goal.version)
        act_for_vortex(argv[1], goal, &input, &output);
    else if (same_text(argv[1], "link"))
        write_bitcode(link_blobs(reader_of(input.data, input.size)), &output);
    else if (same_text(argv[1], "prepare-spirv"))
        prepare_spirv(&input, &output);
    else if (same_text(argv[1], "import-spirv"))
        write_bitcode(spirv_import(parse_module(input.data, input.size)), &output);
    else if (same_text(argv[1], "rename"))
        write_bitcode(rename_files(reader_of(input.data, input.size)), &output);
    else if (!act(argv[1], parse_module(bytes_text(&input), input.size), goal, &output))
        reject(NULL, "unknown action '%s'\n%s", argv[1], USAGE);

    if (output.failed)
        out_of_memory();
    if (!file_write_descriptor(STDOUT_FILENO, output.data, output.size))
        reject(NULL, "cannot write the output: %m");
    _exit(0); /* taking LLVM down would only cost time */
}
