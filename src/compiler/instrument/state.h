/* What the parts of the instrumentation share. */
#pragma once

#include "compiler/analysis/spaces.h"
#include "compiler/instrument/instrument.h"
#include "compiler/ir/edit.h"

/* Names that prepare.c leaves in the code. */
#define HIDDEN_PREFIX "heddle.builtin."      /* of a builtin that is not linked yet */
#define UNDEFINED_PREFIX "heddle.undefined." /* of the functions that give a variable no value */
#define RESULT_PREFIX "heddle.result."       /* of the calls that results.c adds */
#define ZERO_PREFIX "heddle.zero."           /* of a zero that the inliner cannot fold */
#define MEMBER_MARK "heddle.member"       /* on an address in a struct's array that is passed on */
#define SHADOW_MARK "heddle.shadow"       /* on the shadow of a direct variable */
#define BRANCH_MARK "heddle.branch"       /* on what the source decides by */
#define SUBSCRIPT_MARK "heddle.subscript" /* on an element's address that is used at once */
#define NAME_MARK "heddle.name" /* on an alloca, and a call that gives birth to its variable */

/* A value and its shadow. `undefined` has its shape, in integers. `tag` is an i32, or an aggregate
 * of them for an aggregate. A real has tags in `undefined`, and its `tag` means nothing. */
struct shadowed {
    LLVMValueRef value, undefined, tag;
};

struct instrumenter {
    struct kernel_info *kernel;
    struct checks *checks;
    LLVMValueRef function;
    LLVMModuleRef module;

    LLVMTargetDataRef layout;

    LLVMBuilderRef builder; /* stands before `inst` */
    LLVMValueRef inst;

    struct map index; /* of a value in `shadows`, plus one */
    ARRAY(struct shadowed) shadows;
    struct map variables; /* by what points at them */
    struct map strings;   /* plus one */
    ARRAY(LLVMValueRef) statics, phis, replaced, exchanges;
    struct map direct_index; /* by alloca, plus one */
    ARRAY(struct direct_variable *) directs;
    struct mirror *mirror; /* NULL without the debugger */
};

typedef ARRAY(uint32_t) index_list;

/* Or a vector of them. */
static inline bool is_real(LLVMTypeRef type)
{
    LLVMTypeKind kind = element_kind(type);
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static inline unsigned alignment_at(unsigned alignment, uint32_t offset)
{
    return 1U << __builtin_ctz(alignment | offset);
}

/* instrument.c: reports undefined bits in a value. */
void check_use(struct instrumenter *in, struct shadowed value, enum use use);

/* prepare.c */
/* The source's name of the hidden builtin that is called, or "". */
const char *builtin_called(LLVMValueRef inst);
/* Declares it if need be. It takes any arguments. */
LLVMValueRef function_returning(LLVMModuleRef module, const char *prefix, LLVMTypeRef type);

/* components.c: makes `v[i].x` touch only x. */
void narrow_to_components(LLVMValueRef function);

/* tables.c */
/* Adds a site for the current instruction, and calls it. `result` may be NULL. */
LLVMValueRef call_checker(struct instrumenter *in, struct check_site site, LLVMTypeRef result,
                          LLVMValueRef *operands, unsigned count);
/* The same, for the call of a guard, which is made if `number` reaches the limit, or `is_wrong`. */
void guard(struct instrumenter *in, struct check_site site, LLVMValueRef number, uint64_t limit,
           const LLVMValueRef *more, unsigned count);
void guard_that(struct instrumenter *in, struct check_site site, LLVMValueRef is_wrong,
                const LLVMValueRef *more, unsigned count);
/* NULL for any other instruction. */
struct check_site *site_called(const struct instrumenter *in, LLVMValueRef inst);
/* The number of an alloca, a global, a pointer argument or a call that gives no value. */
uint32_t number_of_variable(struct instrumenter *in, LLVMValueRef value);
/* Whether it reads the launch's parameters, at a fixed place. */
bool is_parameter(LLVMValueRef value);

/* types.c */
LLVMTypeRef undefined_type(const struct instrumenter *in, LLVMTypeRef type);
/* Integers of the same size. */
LLVMTypeRef bits_type(const struct instrumenter *in, LLVMTypeRef type);
LLVMTypeRef tag_type(const struct instrumenter *in, LLVMTypeRef type);
/* Tells the site of a memcpy where its padding is, if either end shows the type. */
void find_padding(struct instrumenter *in, LLVMValueRef copy, struct check_site *site);

/* shadow.c */
/* With no undefined bits, and no tag. */
struct shadowed defined(const struct instrumenter *in, LLVMValueRef value);
struct shadowed shadow_of(struct instrumenter *in, LLVMValueRef value);
void set_shadow(struct instrumenter *in, struct shadowed shadowed);
/* Takes the current instruction's place. */
void replace_with(struct instrumenter *in, struct shadowed shadowed);
/* As an operand that is accessed through: see module/checks.h. */
struct shadowed pointer_operand(struct instrumenter *in, LLVMValueRef pointer);
/* An unsigned integer as a word, which is the greatest if it does not fit. */
LLVMValueRef saturated_word(struct instrumenter *in, LLVMValueRef integer);
/* An i1. */
LLVMValueRef any_undefined(struct instrumenter *in, LLVMValueRef undefined);
/* Makes a result undefined where a range of the current instruction's operands are. */
struct shadowed spoilt_by(struct instrumenter *in, struct shadowed result, unsigned first,
                          unsigned end);
/* For an instruction that only computes. */
struct shadowed propagate(struct instrumenter *in, LLVMValueRef inst);

/* reals.c. The first two change the form of a real's shadow, and of no other. */
struct shadowed as_bits(struct instrumenter *in, struct shadowed shadowed);
struct shadowed from_bits(struct instrumenter *in, struct shadowed shadowed);
LLVMValueRef tag_of(struct instrumenter *in, struct shadowed shadowed);
/* 0 if it is defined, and the reverse. */
LLVMValueRef tag_if_undefined(struct instrumenter *in, struct shadowed shadowed);
struct shadowed undefined_by_tag(struct instrumenter *in, LLVMValueRef value, LLVMValueRef tag);
LLVMValueRef tags_where_undefined(struct instrumenter *in, LLVMValueRef bits, LLVMValueRef tag,
                                  LLVMTypeRef type);
LLVMValueRef greater_tag(struct instrumenter *in, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef greatest_tag(struct instrumenter *in, LLVMValueRef tags);
LLVMValueRef splat(struct instrumenter *in, LLVMValueRef element, LLVMTypeRef type);

/* roots.c. TAG_UNKNOWN and NULL unless a pointer surely comes from one variable, or one
 * MEMBER_MARK. */
uint32_t variable_behind(struct instrumenter *in, LLVMValueRef pointer);
LLVMValueRef member_behind(LLVMValueRef pointer);
LLVMValueRef offset_from(struct instrumenter *in, LLVMValueRef start, LLVMValueRef pointer);

/* subscripts.c: before an access of that type. Gives whether one is bad. */
LLVMValueRef check_subscripts(struct instrumenter *in, LLVMValueRef pointer, LLVMTypeRef type,
                              bool is_direct);

/* small_copies.c and direct.c. The first two come before all else. */
void expand_small_copies(struct instrumenter *in);
void find_direct_variables(struct instrumenter *in);
/* NULL if it leads into none. */
const struct direct_variable *direct_variable_at(const struct instrumenter *in,
                                                 LLVMValueRef pointer);
struct shadowed load_direct(struct instrumenter *in, LLVMValueRef pointer, LLVMTypeRef type);
void store_direct(struct instrumenter *in, LLVMValueRef pointer, struct shadowed value);
void fill_direct(struct instrumenter *in, LLVMValueRef call);

/* mirror.c */
struct mirror_room {
    uint32_t offset, size; /* of a value, which its undefined bits follow; 0 for none */
};

void mirror_start(struct instrumenter *in, const struct source_variables *variables);
void mirror_finish(struct instrumenter *in);
bool is_address_mark(LLVMValueRef inst);
struct mirror_room mirror_room_of(struct instrumenter *in, LLVMValueRef direct, uint64_t size);
LLVMValueRef mirror_address(struct instrumenter *in, struct mirror_room room, bool of_undefined);

/* Each of these is false for an instruction that is not of its kind. */
bool instrument_access(struct instrumenter *in, LLVMValueRef inst);
bool instrument_debug_mark(struct instrumenter *in, LLVMValueRef inst);
bool instrument_image(struct instrumenter *in, LLVMValueRef call);
bool instrument_collective(struct instrumenter *in, LLVMValueRef call);
bool instrument_exchange(struct instrumenter *in, LLVMValueRef call);
bool instrument_result(struct instrumenter *in, LLVMValueRef call);

/* results.c */
void mark_results(LLVMBuilderRef builder, LLVMValueRef function);

/* collectives.c */
void meet_without_fence(struct instrumenter *in);

/* cas_loads.c */
bool starts_exchange_loop(const struct instrumenter *in, LLVMValueRef load);

/* order.c and intervals.c fill in the rest of the sites, once all are there. */
void order_sites(struct instrumenter *in);
void find_touches(struct instrumenter *in);
