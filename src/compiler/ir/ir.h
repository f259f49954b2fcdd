/* Conveniences over LLVM's C API, and the conventions of the LLVM IR that the compiler works on. */
#pragma once

#include "compiler/ir/support.h"
#include "lir/lir.h"

#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>

/* Address spaces of the nvptx target, which we borrow for its builtin library. A generic pointer
 * has the first as well, until resolve_generic. */
enum { SPACE_PRIVATE = 0, SPACE_GLOBAL = 1, SPACE_LOCAL = 3, SPACE_CONSTANT = 4 };

/* What holds for all of the program that is being compiled. */
extern struct dialect {
    unsigned pointer_bits;
    bool has_generic_pointers;
} dialect;

/* Of a module that has no builtins yet, by its layout and by this metadata. */
#define LANGUAGE_VERSIONS "opencl.ocl.version"
struct dialect dialect_of(LLVMModuleRef module);

/* The variable that starts at guest address 0. */
#define MEMORY_NAME "__heddle_memory"

/* The constant variable through which a kernel reads its geometry and its arguments. */
#define PARAMETERS_NAME "__heddle_parameters"

/* Of the functions through which it calls the checker of module/checks.h; a site comes first. */
#define CHECKER_PREFIX "heddle.check_"
/* Of those that give all lanes the same for the same operands. */
#define SHARED_LOAD_PREFIX CHECKER_PREFIX "shared_"

/* The functions that stay undefined, and that a back end implements. The name of an id ends in its
 * axis. */
enum primitive {
    PRIMITIVE_NONE,
    PRIMITIVE_LOCAL_ID,
    PRIMITIVE_GROUP_ID,
    PRIMITIVE_GROUP_SIZE,
    PRIMITIVE_GROUP_ORIGIN,
    PRIMITIVE_CHECK,
    PRIMITIVE_BARRIER,
    PRIMITIVE_FENCE,
    PRIMITIVE_PRINTF,
    PRIMITIVE_READ_IMAGE,
    PRIMITIVE_WRITE_IMAGE,
    PRIMITIVE_QUERY_IMAGE,
    PRIMITIVE_SPECIAL, /* of builtins/special.cl; its name ends in the function's */
    /* Wave operations. builtins/sub_group.cl declares them, and says what they mean. */
    PRIMITIVE_LANE,
    PRIMITIVE_WARP,
    PRIMITIVE_LANES,
    PRIMITIVE_BALLOT,
    PRIMITIVE_SHUFFLE,
    PRIMITIVE_BROADCAST,
    PRIMITIVE_COUNT
};

extern const char *const primitive_names[PRIMITIVE_COUNT];

enum primitive primitive_of(LLVMValueRef call);
unsigned axis_of(LLVMValueRef call);

#define EACH_FUNCTION(function, module)                                  \
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; \
         function = LLVMGetNextFunction(function))
#define EACH_GLOBAL(global, module)                                \
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; \
         global = LLVMGetNextGlobal(global))
#define EACH_BLOCK(block, function)                                         \
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; \
         block = LLVMGetNextBasicBlock(block))
#define EACH_INSTRUCTION(inst, block)                              \
    for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; \
         inst = LLVMGetNextInstruction(inst))
/* Each instruction, with its `block`. */
#define EACH_IN_FUNCTION(inst, function) \
    EACH_BLOCK (block, function)         \
        EACH_INSTRUCTION (inst, block)
#define EACH_PHI(phi, block)                                                     \
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block); LLVMIsAPHINode(phi); \
         phi = LLVMGetNextInstruction(phi))
#define EACH_USE(use, value) \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

#define FUNCTION_ATTRIBUTES ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

const char *name_of(LLVMValueRef value);

/* The name as the source has it, without the mangling of an overloaded function. */
const char *source_name_of(LLVMValueRef function);

/* NULL, and empty, for anything but a direct call. */
LLVMValueRef direct_callee(LLVMValueRef value);
const char *callee_name(LLVMValueRef inst);

/* The text of a call of inline assembly; NULL for any other value. */
const char *assembly_text(LLVMValueRef value);

bool is_indirect_call(LLVMValueRef value);
/* Whether a use of a function is as the target of a call. */
bool is_call_target(LLVMUseRef use);
/* Whether it has any other use. */
bool is_pointed_to(LLVMValueRef function);
/* Whether it is a call of anything that may be defined in the module. */
bool may_call_our_code(LLVMValueRef inst);

/* Of an instruction or a constant expression. */
LLVMOpcode opcode_of(LLVMValueRef value);

/* Of integers; also a remainder. */
static inline bool is_division(LLVMValueRef inst)
{
    LLVMOpcode opcode = opcode_of(inst);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static inline LLVMValueRef operand_of(LLVMValueRef value, unsigned index)
{
    return LLVMGetOperand(value, index);
}

static inline unsigned operand_count(LLVMValueRef value)
{
    return (unsigned)LLVMGetNumOperands(value);
}

static inline unsigned space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

static inline LLVMTypeRef int_type(unsigned bits)
{
    return LLVMIntTypeInContext(llvm_context, bits);
}

static inline LLVMValueRef int_constant(unsigned bits, uint64_t value)
{
    return LLVMConstInt(int_type(bits), value, false);
}

static inline LLVMValueRef function_of(LLVMValueRef inst)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst));
}

/* Of the module that holds a function or a global variable. */
static inline LLVMTargetDataRef layout_of(LLVMValueRef global)
{
    return LLVMGetModuleDataLayout(LLVMGetGlobalParent(global));
}

static inline bool is_atomic(LLVMValueRef value)
{
    return LLVMIsAAtomicRMWInst(value) || LLVMIsAAtomicCmpXchgInst(value);
}

/* An instruction or a constant expression. */
static inline bool is_gep(LLVMValueRef value)
{
    return (LLVMIsAInstruction(value) || LLVMIsAConstantExpr(value)) &&
           opcode_of(value) == LLVMGetElementPtr;
}

/* Whether it is its operand, as a pointer of another type. */
static inline bool is_same_pointer(LLVMValueRef value)
{
    return (LLVMIsAInstruction(value) || LLVMIsAConstantExpr(value)) &&
           (opcode_of(value) == LLVMAddrSpaceCast ||
            (opcode_of(value) == LLVMBitCast &&
             LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind));
}

/* What a pointer is made from by offsets and casts alone. */
static inline LLVMValueRef base_of(LLVMValueRef pointer)
{
    while (is_gep(pointer) || is_same_pointer(pointer))
        pointer = operand_of(pointer, 0);
    return pointer;
}

/* Of an instruction. */
static inline bool is_sum(LLVMValueRef inst)
{
    return opcode_of(inst) == LLVMAdd || (opcode_of(inst) == LLVMOr && LLVMGetIsDisjoint(inst));
}

static inline bool is_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

static inline bool is_aggregate(LLVMTypeRef type)
{
    return is_struct(type) || LLVMGetTypeKind(type) == LLVMArrayTypeKind;
}

static inline bool is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static inline bool is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

/* Of a vector's elements, or else the type itself. */
static inline LLVMTypeRef element_type(LLVMTypeRef type)
{
    return is_vector(type) ? LLVMGetElementType(type) : type;
}

static inline LLVMTypeKind element_kind(LLVMTypeRef type)
{
    return LLVMGetTypeKind(element_type(type));
}

static inline bool has_doubles(LLVMValueRef value)
{
    return element_kind(LLVMTypeOf(value)) == LLVMDoubleTypeKind;
}

/* Of an aggregate or a vector. */
unsigned member_count(LLVMTypeRef type);
LLVMTypeRef member_type(LLVMTypeRef type, unsigned index);
uint32_t member_offset(LLVMTargetDataRef layout, LLVMTypeRef type, unsigned index);

/* The width of an integer or a pointer; 0 for any other type. */
unsigned integer_bits(LLVMTypeRef type);

/* The input of a phi along the edge from `block`. */
LLVMValueRef incoming_from(LLVMValueRef phi, LLVMBasicBlockRef block);

unsigned metadata_kind(const char *name);
/* The operands of a function's metadata of that name, or NULL. */
LLVMValueRef *metadata_of(LLVMValueRef function, const char *name);

unsigned attribute_kind(const char *name);
/* To a function, with the value 0. */
void add_attribute(LLVMValueRef function, const char *name);

bool is_kernel(LLVMValueRef function);

/* That a call states for one of its pointers. */
unsigned argument_alignment(LLVMValueRef call, unsigned index);

/* LIR_ATOMIC_COUNT if the lane IR has no such operation. */
enum lir_atomic atomic_of(LLVMValueRef inst);

enum lir_space lane_space(LLVMValueRef pointer);

/* For a call that is left after inlining, and is of no intrinsic or primitive. */
_Noreturn void reject_undefined(LLVMValueRef call);

/* Memory that a launch provides. It is only ever a declaration, so the optimizer assumes nothing
 * about its size. */
LLVMValueRef declare_memory(LLVMModuleRef module, const char *name, unsigned space);

/* Appends room for a variable to a block of memory that now has `size` bytes. */
uint32_t place_variable(LLVMValueRef variable, uint32_t *size, LLVMValueRef where);
/* The same, unless `offsets` already has its place. */
uint32_t place_variable_once(struct map *offsets, LLVMValueRef variable, uint32_t *size,
                             LLVMValueRef where);

/* A getelementptr, as its first operand + offset + the sum of index * scale. */
struct address_term {
    LLVMValueRef index;
    uint64_t scale;
};

struct address {
    uint64_t offset;
    ARRAY(struct address_term) terms;
};

struct address address_of(LLVMTargetDataRef layout, LLVMValueRef gep);

/* An integer of 64 bits as (`of`, or its low word, extended) << shift. */
struct widening {
    LLVMValueRef of; /* NULL for any other value */
    bool is_signed;
    unsigned shift;
};

struct widening widening_of(LLVMValueRef value);

/* Whether it is a group's origin plus a local id, which cannot wrap. */
bool is_global_id(LLVMValueRef value);

/* debug.c */

struct position {
    const char *file; /* not terminated */
    unsigned file_length, line, column;
};

/* Of an instruction or a function; the line is 0 if unknown. */
struct position position_of(LLVMValueRef value);

/* The optimizer drops the position of what it moves or merges. This looks for one nearby. */
struct position likely_position_of(LLVMValueRef inst);

/* What is inlined for a call takes its position. This gives the call a scope of its own, by which
 * builtin_of knows all that, as long as the optimizer keeps the position. */
struct builtin_call {
    uint8_t number; /* in module/maths.h, or 0 */
    bool in_doubles;
};

void enclose_builtin(LLVMValueRef call, struct builtin_call builtin);
struct builtin_call builtin_of(LLVMValueRef inst);

/* Gives the positions in a file another name for it. */
void rename_file(LLVMModuleRef module, const char *old_name, const char *new_name);

/* Operands of nodes of debug information, for which the C API has no functions. */
enum { DI_FILE_NAME = 0, DI_COUNT = 0, DI_VARIABLE_NAME = 1, DI_VARIABLE_TYPE = 3 };
enum { DI_SCOPE = 1, DI_NAME, DI_BASE_TYPE = LLVM_VERSION_MAJOR >= 22 ? 5 : 3, DI_ELEMENTS };

/* The node may be NULL. What is not there reads as NULL, "" or 0. */
unsigned metadata_count(LLVMMetadataRef node);
LLVMMetadataRef metadata_operand(LLVMMetadataRef node, unsigned index);
const char *metadata_text(LLVMMetadataRef node, unsigned index);
uint64_t metadata_number(LLVMMetadataRef node, unsigned index);

/* A variable of the source, and where clang keeps it. */
struct declaration {
    LLVMValueRef function, address;
    LLVMMetadataRef variable, place;
};

typedef ARRAY(struct declaration) declaration_list;
declaration_list declarations_in(LLVMModuleRef module);
/* NULL if there is none. */
LLVMMetadataRef variable_of_global(LLVMValueRef global);

/* What full debug information says of a variable. */
struct binding {
    LLVMValueRef value; /* an instruction: the variable's value, or its address */
    const char *name;
};

enum record_kind { RECORD_OF_VALUE, RECORD_OF_ADDRESS };

/* Visits the records of a kind that have both. */
void each_binding(LLVMModuleRef module, enum record_kind kind,
                  void (*visit)(void *context, struct binding binding), void *context);

/* target.c */

/* Takes bitcode or text, and sets the dialect. */
LLVMModuleRef parse_module(const char *data, size_t size);

/* What code for Vortex is generated for. */
#define RISCV_TRIPLE "riscv32-unknown-unknown-elf"
#define RISCV_64_TRIPLE "riscv64-unknown-unknown-elf"
/* Of LLVM's processors this one fills the wait for a load best, as a warp needs. It would also turn
 * selects into branches. RV64 has doubles too. */
#define RISCV_SCHEDULE "sifive-7-series"
#if LLVM_VERSION_MAJOR >= 22
#define RISCV_FEATURES "+m,+a,+f,+zicond,-short-forward-branch-ialu"
#else
#define RISCV_FEATURES "+m,+a,+f,+zicond,-short-forward-branch-opt"
#endif

LLVMTargetMachineRef target_machine(LLVMModuleRef module, const char *riscv_features);

/* Runs passes given in the syntax of `opt -passes`. */
void run_passes(LLVMModuleRef module, const char *passes);
