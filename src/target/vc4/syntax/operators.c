/* The meaning of the operators. Integers have 64 bits and wrap around. */
#include "target/vc4/syntax/constants.h"
#include "target/vc4/syntax/names.h"
#include "target/vc4/syntax/value.h"

#include <math.h>

/* clang-format off */
#define BINARY_OPERATORS(X)                                                                       \
    X(POWER, "**", 12) X(TIMES, "*", 11) X(OVER, "/", 11) X(MODULO, "%", 11)                      \
    X(PLUS, "+", 10) X(MINUS, "-", 10)                                                            \
    X(LEFT, "<<", 9) X(RIGHT, ">>", 9) X(LOGICAL_LEFT, "<<<", 9) X(LOGICAL_RIGHT, ">>>", 9)       \
    X(TURN_LEFT, "><<", 9) X(TURN_RIGHT, ">><", 9)                                                \
    X(TURN_LEFT_64, "><<<", 9) X(TURN_RIGHT_64, ">>><", 9)                                        \
    X(ABOVE, ">", 8) X(AT_LEAST, ">=", 8) X(BELOW, "<", 8) X(AT_MOST, "<=", 8) X(ORDER, "<=>", 8) \
    X(EQUAL, "==", 7) X(UNEQUAL, "!=", 7) X(SAME, "===", 7) X(NOT_SAME, "!==", 7)                 \
    X(AND, "&", 6) X(XOR, "^", 5) X(XNOR, "!^", 5) X(OR, "|", 4)                                  \
    X(BOTH, "&&", 3) X(ONLY_ONE, "^^", 2) X(BOTH_OR_NONE, "!^^", 2) X(EITHER, "||", 1)

#define REAL_FUNCTIONS(X)                                                             \
    X(exp) X(exp2) X(exp10) X(log) X(log2) X(log10) X(cos) X(sin) X(tan) X(acos) X(asin) \
    X(atan) X(cosh) X(sinh) X(tanh) X(acosh) X(asinh) X(atanh) X(erf) X(erfc)

/* vc4.qinc's questions about a value, which its language could not ask. */
#define PREDICATES(X)                                                                    \
    X(isConstant) X(isLdPE) X(isLdPES) X(isLdPEU) X(isSmallImmd) X(isLabel) X(isSemaphore) \
    X(isRegister) X(isRegfileA) X(isRegfileB) X(isAccu) X(isReadable) X(isWritable) X(isRotate)
/* clang-format on */

#define AS_BINARY_NAME(name, ...) name,
#define AS_BINARY(name, ...) {name, __VA_ARGS__},
enum binary { BINARY_OPERATORS(AS_BINARY_NAME) };

static const struct binary_operator {
    enum binary kind;
    const char *text;
    unsigned precedence;
} BINARY[] = {BINARY_OPERATORS(AS_BINARY)};

#define AS_UNARY_NAME(name) ASK_##name,
#define AS_PREDICATE(name) {ASK_##name, #name},
#define AS_FUNCTION(name) {FUNCTION, #name, name},
enum unary { KEEP, NEGATE, ABSOLUTE, INVERT, NOT, ROUND, FUNCTION, PREDICATES(AS_UNARY_NAME) };

static const struct unary_operator {
    enum unary kind;
    const char *text;
    double (*function)(double);
} UNARY[] = {{KEEP, "+"},
             {NEGATE, "-"},
             {INVERT, "~"},
             {NOT, "!"},
             {ABSOLUTE, "abs"},
             {ROUND, "ceil", ceil},
             {ROUND, "floor", floor},
             REAL_FUNCTIONS(AS_FUNCTION) PREDICATES(AS_PREDICATE)};

const struct binary_operator *vc4_binary_at(const char *text, size_t *length, unsigned *precedence)
{
    const struct binary_operator *best = NULL;
    for (const struct binary_operator *op = BINARY; op < BINARY + COUNT_OF(BINARY); op++)
        if (*text == *op->text && starts_with(text, op->text) &&
            (!best || strlen(op->text) > *length)) {
            best = op;
            *length = strlen(op->text);
            *precedence = op->precedence;
        }
    return best;
}

enum { UNORDERED = INT32_MIN };

static int order_of(struct value a, struct value b)
{
    if (is_number(a) && is_number(b) && (a.kind == A_FLOAT || b.kind == A_FLOAT)) {
        double x = real_of(a), y = real_of(b);
        return isunordered(x, y) ? UNORDERED : (x > y) - (x < y);
    }
    if (a.kind != b.kind)
        return a.kind < b.kind ? -1 : 1;
    if (a.kind == A_REGISTER) {
        int order = memcmp(&a.reg, &b.reg, sizeof a.reg);
        return (order > 0) - (order < 0);
    }
    return (a.integer > b.integer) - (a.integer < b.integer);
}

static int compare(enum binary kind, struct value a, struct value b)
{
    int order = order_of(a, b);
    bool is_same = a.kind == b.kind && (a.kind == A_FLOAT ? a.integer == b.integer : !order);
    switch (kind) {
    case ABOVE: return order == 1;
    case AT_LEAST: return order >= 0;
    case BELOW: return order == -1;
    case AT_MOST: return order == -1 || !order;
    case EQUAL: return !order;
    case UNEQUAL: return order != 0;
    case SAME: return is_same;
    case NOT_SAME: return !is_same;
    default: return order;
    }
}

static uint64_t power(uint64_t base, int64_t exponent)
{
    if (exponent < 0 && base != 1 && base != UINT64_MAX)
        return 0;
    uint64_t result = 1;
    for (uint64_t left = (uint64_t)exponent; left; left /= 2, base *= base)
        result *= left % 2 ? base : 1;
    return result;
}

/* A negative count turns the direction. */
static uint64_t shift(enum binary kind, int64_t value, int64_t count)
{
    bool is_left = (kind == LEFT || kind == LOGICAL_LEFT) == (count >= 0);
    uint64_t distance = count < 0 ? -(uint64_t)count : (uint64_t)count;
    if (!is_left && (kind == LEFT || kind == RIGHT))
        return (uint64_t)(value >> MIN(distance, 63U));
    return distance > 63 ? 0 : is_left ? (uint64_t)value << distance : (uint64_t)value >> distance;
}

static uint64_t on_integers(enum binary kind, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    switch (kind) {
    case POWER: return power(x, b);
    case TIMES: return x * y;
    case OVER: return b == -1 ? -x : (uint64_t)(a / b);
    case MODULO: return b == -1 ? 0 : (uint64_t)(a % b);
    case PLUS: return x + y;
    case MINUS: return x - y;
    case TURN_LEFT: return __builtin_rotateleft32((uint32_t)x, (uint32_t)y);
    case TURN_RIGHT: return __builtin_rotateright32((uint32_t)x, (uint32_t)y);
    case TURN_LEFT_64: return __builtin_rotateleft64(x, y);
    case TURN_RIGHT_64: return __builtin_rotateright64(x, y);
    case AND: return x & y;
    case XOR: return x ^ y;
    case XNOR: return ~(x ^ y);
    case OR: return x | y;
    case BOTH: return x && y;
    case ONLY_ONE: return !x != !y;
    case BOTH_OR_NONE: return !x == !y;
    case EITHER: return x || y;
    default: return shift(kind, a, b);
    }
}

static bool on_floats(enum binary kind, struct value *left, struct value right)
{
    double x = real_of(*left), y = real_of(right);
    switch (kind) {
    case POWER: x = pow(x, y); break;
    case TIMES: x *= y; break;
    case OVER: x /= y; break;
    case MODULO: x = fmod(x, y); break;
    case PLUS: x += y; break;
    case MINUS: x -= y; break;
    case LEFT:
    case RIGHT:
        if (right.kind != AN_INTEGER)
            return false;
        x *= exp2(kind == LEFT ? y : -y);
        break;
    default: return false;
    }
    *left = (struct value){A_FLOAT, .real = isnan(x) ? NAN : x};
    return true;
}

/* The chip turns by r5 in one direction only, which vc4asm writes as << and vc4dis as >>. */
static bool rotate(enum binary kind, struct named_register *reg, struct value count)
{
    if (count.kind == A_REGISTER && count.reg.is_accumulator && count.reg.address == WRITE_R5 &&
        !reg->rotation) {
        reg->rotation = BY_R5;
        return true;
    }
    if (count.kind != AN_INTEGER || reg->rotation == BY_R5)
        return false;
    reg->rotation =
        on_integers(kind == LEFT ? MINUS : PLUS, reg->rotation, count.integer) % VC4_LANES;
    return true;
}

/* Moves on to another of its kind. */
static bool advance(struct value *value, uint64_t distance, struct diag *diag)
{
    if (value->kind != A_REGISTER) {
        uint64_t before = (uint64_t)value->integer;
        value->integer = (int64_t)(before + distance);
        return value->kind == A_LABEL || (before + distance) / SEMAPHORES == before / SEMAPHORES ||
               FAIL(diag, "the semaphores have the numbers 0 to %d", SEMAPHORES - 1);
    }
    struct named_register *reg = &value->reg;
    uint64_t address = reg->address + distance;
    if (reg->is_accumulator ? address - WRITE_R0 >= MUX_A : address >= ADDRESSES)
        return FAIL(diag, "this leads past the last register of its kind, or before the first");
    reg->address = (uint8_t)address;
    if (reg->is_accumulator && distance)
        reg->is_writable = address < ADDRESS_OF_R4;
    return true;
}

bool vc4_apply_binary(const struct binary_operator *op, struct value *left, struct value right,
                      struct diag *diag)
{
    enum binary kind = op->kind;
    struct value a = *left;
    if (kind >= ABOVE && kind <= NOT_SAME) {
        *left = integer_value(compare(kind, a, right));
        return true;
    }
    if (a.kind == right.kind && (a.kind == AN_INTEGER || (a.kind == A_LABEL && kind == MINUS))) {
        if ((kind == OVER || kind == MODULO) && !right.integer)
            return FAIL(diag, "this divides by zero");
        *left = integer_value((int64_t)on_integers(kind, a.integer, right.integer));
        return true;
    }
    if (kind == PLUS && a.kind == AN_INTEGER && right.kind >= A_REGISTER) {
        *left = right;
        return advance(left, (uint64_t)a.integer, diag);
    }
    if ((kind == PLUS || kind == MINUS) && a.kind >= A_REGISTER && right.kind == AN_INTEGER)
        return advance(left, on_integers(kind, 0, right.integer), diag);
    return (is_number(a) && is_number(right) && on_floats(kind, left, right)) ||
           (a.kind == A_REGISTER && (kind == LEFT || kind == RIGHT) &&
            rotate(kind, &left->reg, right)) ||
           FAIL(diag, "'%s' cannot take %s and %s", op->text, vc4_kind_name(a),
                vc4_kind_name(right));
}

const struct unary_operator *vc4_unary_named(struct token name)
{
    for (size_t i = 0; i < COUNT_OF(UNARY); i++)
        if (token_is(name, UNARY[i].text))
            return &UNARY[i];
    return NULL;
}

static bool answer(enum unary question, struct value value)
{
    struct named_register reg = value.kind == A_REGISTER ? value.reg : (struct named_register){0};
    uint32_t word;
    switch (question) {
    case ASK_isConstant: return value.kind <= A_VECTOR;
    case ASK_isLdPE: return value.kind == A_VECTOR;
    case ASK_isLdPES: return value.kind == A_VECTOR && !(value.integer & HAS_LARGE_LANE);
    case ASK_isLdPEU: return value.kind == A_VECTOR && !(value.integer & HAS_NEGATIVE_LANE);
    case ASK_isSmallImmd:
        return vc4_word_of(value, &word, &(struct diag){0}) && vc4_code_of(word) < ROTATE_BY_R5;
    case ASK_isLabel: return value.kind == A_LABEL;
    case ASK_isSemaphore: return value.kind == A_SEMAPHORE;
    case ASK_isRegister: return value.kind == A_REGISTER || value.kind == A_SEMAPHORE;
    case ASK_isRegfileA: return !reg.is_accumulator && reg.files & IN_A;
    case ASK_isRegfileB: return !reg.is_accumulator && reg.files & IN_B;
    case ASK_isAccu: return reg.is_accumulator;
    case ASK_isReadable: return reg.is_readable;
    case ASK_isWritable: return reg.is_writable;
    default: return reg.rotation;
    }
}

static int64_t on_integer(enum unary kind, int64_t x)
{
    bool negates = kind == NEGATE || (kind == ABSOLUTE && x < 0);
    return kind == INVERT ? ~x : kind == NOT ? !x : negates ? (int64_t)-(uint64_t)x : x;
}

bool vc4_apply_unary(const struct unary_operator *op, struct value *value, struct diag *diag)
{
    enum unary kind = op->kind;
    if (kind > FUNCTION)
        *value = integer_value(answer(kind, *value));
    else if (kind == FUNCTION && is_number(*value))
        *value = (struct value){A_FLOAT, .real = op->function(real_of(*value))};
    else if (value->kind == AN_INTEGER)
        value->integer = on_integer(kind, value->integer);
    else if (value->kind == A_FLOAT && (kind == NEGATE || kind == ABSOLUTE))
        value->real = kind == NEGATE ? -value->real : fabs(value->real);
    else if (value->kind == A_FLOAT && kind == ROUND && fabs(value->real) < 0x1p63)
        *value = integer_value((int64_t)op->function(value->real));
    else if (kind != KEEP)
        return FAIL(diag, "'%s' cannot take %s%s", op->text, vc4_kind_name(*value),
                    kind == ROUND && value->kind == A_FLOAT ? " of that size" : "");
    return true;
}
