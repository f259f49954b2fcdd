#include "base/text.h"
#include "target/kernel.h"
#include "tools/debug/value.h"

struct evaluator {
    const struct scope_of_lanes *scope;
    const struct inspector *inspector;
    struct node *nodes;
    struct diag *diag;
};

static bool evaluate_node(const struct evaluator *e, struct node *node, struct value *value);

static void start_value(struct value *value, const struct source_type *type)
{
    value->lanes.type = type;
    value->lanes.are_addresses = false;
    value->lanes.unset = value->lanes.absent = value->invalid = 0;
}

static void take_marks(struct value *value, const struct value *from, uint64_t lanes)
{
    value->lanes.unset |= from->lanes.unset & lanes;
    value->lanes.absent |= from->lanes.absent & lanes;
    value->invalid |= from->invalid & lanes;
}

static void take_found(void *context, const struct named_values *found)
{
    *(struct named_values *)context = *found;
}

static void offer_spelling(void *context, const struct named_values *found)
{
    spelling_offer(context, found->name);
}

static void look_up(const struct evaluator *e, const struct node *node, struct value_query query)
{
    query.warp = e->scope->warp;
    if (node->kind == NODE_REGISTER && e->inspector->read_registers)
        e->inspector->read_registers(e->scope->gpu, &query);
    if (node->kind == NODE_VARIABLE && e->inspector->read_variables)
        e->inspector->read_variables(e->scope->gpu, e->scope->frame, &query);
}

static bool read_name(const struct evaluator *e, struct node *node, struct value *value)
{
    start_value(value, NULL);
    if (node->kind == NODE_REGISTER && same_text(node->name, "lane")) {
        value->lanes.type = scalar_type(TYPE_SIGNED, 4);
        EACH_LANE (lane, e->scope->lanes)
            value->lanes.bits[lane] = lane;
        return true;
    }
    struct named_values found = {0};
    look_up(e, node, (struct value_query){NULL, e->scope->lanes, node->name, take_found, &found});
    value->lanes = found.values;
    node->declaration = found.declaration;
    if (value->lanes.type)
        return true;
    struct spelling spelling = {.word = node->name};
    look_up(e, node, (struct value_query){.take = offer_spelling, .context = &spelling});
    return FAIL(e->diag, "there is no %s '%s' here%s",
                node->kind == NODE_REGISTER ? "register" : "variable", node->name, spelling.hint);
}

static void become_pointer(struct node *node, const struct source_type *target, struct value *value)
{
    node->made = (struct source_type){TYPE_POINTER, "", sizeof(uint64_t), target};
    value->lanes.type = &node->made;
    value->lanes.are_addresses = false;
}

/* An array stands for the address of its first element, and so does a vector before a
 * subscript. */
static bool scalar_operand(const struct evaluator *e, const struct node *node, unsigned index,
                           struct value *value)
{
    struct node *operand = &e->nodes[node->operands[index]];
    if (!evaluate_node(e, operand, value))
        return false;
    const struct source_type *type = value->lanes.type;
    if (type->kind == TYPE_VECTOR && !node->is_subscript)
        return FAIL(e->diag, "an operand is a vector; take one component, as in v.x");
    if ((type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR) &&
        (value->lanes.are_addresses || !(e->scope->lanes & ~value->lanes.absent)))
        become_pointer(operand, type->element, value);
    value_load(e->scope, value);
    return type_is_scalar(value->lanes.type) || FAIL(e->diag, "an operand is no number or pointer");
}

/* What a function of OpenCL gives along an axis. False if it is none that is known. */
static bool ask_grid(const char *function, const struct dispatch *grid,
                     const struct work_item *item, uint32_t axis, uint64_t *answer)
{
    bool is_beyond = axis > 2;
    if (same_text(function, "get_global_id"))
        *answer = is_beyond ? 0 : item->global[axis];
    else if (same_text(function, "get_local_id"))
        *answer = is_beyond ? 0 : item->local[axis];
    else if (same_text(function, "get_group_id"))
        *answer = is_beyond ? 0 : item->group[axis];
    else if (grid && same_text(function, "get_global_size"))
        *answer = is_beyond ? 1 : grid->global_size[axis];
    else if (grid && same_text(function, "get_num_groups"))
        *answer = is_beyond ? 1 : groups_along(grid, axis);
    else if (grid && same_text(function, "get_local_size"))
        *answer = is_beyond
                      ? 1
                      : MIN(grid->group_size[axis],
                            grid->global_size[axis] - item->group[axis] * grid->group_size[axis]);
    else
        return false;
    return true;
}

static bool call(const struct evaluator *e, const struct node *node, struct value *value)
{
    const struct dispatch *grid = e->scope->gpu->job.dispatch;
    struct work_item item = {0};
    if (!ask_grid(node->name, grid, &item, 0, &(uint64_t){0}))
        return FAIL(e->diag, "only get_global_id, get_local_id%s can be called",
                    grid ? ", get_group_id, get_global_size, get_local_size and get_num_groups"
                         : " and get_group_id");
    if (!scalar_operand(e, node, 0, value))
        return false;
    EACH_LANE (lane, e->scope->lanes) {
        uint32_t axis = (uint32_t)integer_of(value->lanes.type, value->lanes.bits[lane]);
        bool is_known =
            e->inspector->identify(e->scope->gpu, e->scope->warp, (uint32_t)lane, &item);
        value->lanes.absent |= (uint64_t)!is_known << lane;
        ask_grid(node->name, grid, &item, axis, &value->lanes.bits[lane]);
    }
    value->lanes.type = scalar_type(TYPE_UNSIGNED, 4);
    return true;
}

static bool become_constant(const struct evaluator *e, const struct source_type *type,
                            uint64_t bits, struct value *value)
{
    start_value(value, type);
    EACH_LANE (lane, e->scope->lanes)
        value->lanes.bits[lane] = bits;
    return true;
}

static bool measure(const struct evaluator *e, const struct node *node, struct value *value)
{
    return evaluate_node(e, &e->nodes[node->operands[0]], value) &&
           become_constant(e, scalar_type(TYPE_UNSIGNED, 4), value->lanes.type->size, value);
}

/* Looks into members without a name too. */
static bool find_member(const struct source_type *type, const char *name, unsigned depth,
                        struct member *found)
{
    enum { DEEPEST = 4 };
    EACH (member, type->members) {
        bool is_within = !member->name[0] && depth < DEEPEST &&
                         find_member(member->type, name, depth + 1, found);
        if (is_within)
            found->first_bit += member->first_bit;
        else
            *found = *member;
        if (is_within || same_text(member->name, name))
            return true;
    }
    return false;
}

/* x to w, and s0 to sf. */
static bool find_component(const struct source_type *vector, const char *name, struct member *found)
{
    const char *letters = name[0] == 's' ? "0123456789abcdef" : "xyzw";
    name += name[0] == 's';
    uint64_t index = strcspn(letters, name);
    *found = (struct member){name, vector->element, index * vector->element->size * 8};
    return strlen(name) == 1 && letters[index] && index < vector->count;
}

static bool select_member(const struct evaluator *e, const struct node *node, struct value *value)
{
    if (!evaluate_node(e, &e->nodes[node->operands[0]], value))
        return false;
    const struct source_type *type = value->lanes.type;
    struct member part;
    if (type->kind == TYPE_VECTOR ? !find_component(type, node->name, &part)
                                  : !find_member(type, node->name, 0, &part))
        return FAIL(e->diag, "there is no member '%s'%s", node->name,
                    type->kind == TYPE_POINTER  ? " in a pointer; write ->"
                    : type->kind == TYPE_VECTOR ? "; take one component, as in .x or .s0"
                                                : "");
    value_narrow(e->scope, value, part);
    return true;
}

static void convert_to(const struct evaluator *e, const struct source_type *type,
                       struct value *value)
{
    EACH_LANE (lane, type == value->lanes.type ? 0 : e->scope->lanes)
        value->lanes.bits[lane] = convert(type, value->lanes.type, value->lanes.bits[lane]);
    value->lanes.type = type;
}

/* A register is signed, but an address in it is not. */
static bool cast(const struct evaluator *e, struct node *node, struct value *value)
{
    if (!scalar_operand(e, node, 0, value))
        return false;
    if (!node->is_pointer && !node->type->size)
        return FAIL(e->diag, "nothing can be cast to void");
    if (!node->is_pointer) {
        convert_to(e, node->type, value);
        return true;
    }
    EACH_LANE (lane, e->scope->lanes)
        value->lanes.bits[lane] &= low_bits(value->lanes.type->size * 8);
    become_pointer(node, node->type, value);
    return true;
}

/* C's usual conversions. A pointer compares as its address. */
static const struct source_type *common_type(const struct source_type *a,
                                             const struct source_type *b)
{
    if (a->kind == TYPE_REAL || b->kind == TYPE_REAL) {
        bool has_double =
            (a->kind == TYPE_REAL && a->size == 8) || (b->kind == TYPE_REAL && b->size == 8);
        return scalar_type(TYPE_REAL, has_double ? 8 : 4);
    }
    uint32_t size = MAX(a->size, b->size) > 4 ? 8 : 4;
    bool is_unsigned =
        (a->size == size && a->kind != TYPE_SIGNED) || (b->size == size && b->kind != TYPE_SIGNED);
    return scalar_type(is_unsigned ? TYPE_UNSIGNED : TYPE_SIGNED, size);
}

static uint64_t true_lanes(const struct evaluator *e, const struct value *value)
{
    uint64_t lanes = 0;
    EACH_LANE (lane, e->scope->lanes)
        lanes |= (uint64_t)(real_of(value->lanes.type, value->lanes.bits[lane]) != 0) << lane;
    return lanes;
}

static void become_truth(const struct evaluator *e, uint64_t lanes, struct value *value)
{
    value->lanes.type = scalar_type(TYPE_SIGNED, 4);
    EACH_LANE (lane, e->scope->lanes)
        value->lanes.bits[lane] = lanes >> lane & 1;
}

static bool take_address(const struct evaluator *e, struct node *node, struct value *value)
{
    if (!evaluate_node(e, &e->nodes[node->operands[0]], value))
        return false;
    if (!value->lanes.are_addresses)
        return FAIL(e->diag, "that has no address, since it is not in memory");
    become_pointer(node, value->lanes.type, value);
    return true;
}

static bool dereference(const struct evaluator *e, struct value *value)
{
    const struct source_type *type = value->lanes.type;
    if (type->kind != TYPE_POINTER || type->element->kind == TYPE_VOID)
        return FAIL(e->diag,
                    "that is no array or pointer of a known type; cast it, as in *(int *)p");
    value->lanes.type = type->element;
    value->lanes.are_addresses = true;
    return true;
}

static bool unary(const struct evaluator *e, struct node *node, struct value *value)
{
    if (node->operator== '&')
        return take_address(e, node, value);
    if (!scalar_operand(e, node, 0, value))
        return false;
    if (node->operator== '*')
        return dereference(e, value);
    if (node->operator== '!') {
        become_truth(e, ~true_lanes(e, value), value);
        return true;
    }
    const struct source_type *type = common_type(value->lanes.type, value->lanes.type);
    if (node->operator== '~' && type->kind == TYPE_REAL)
        return FAIL(e->diag, "~ needs an integer");
    convert_to(e, type, value);
    uint64_t all = low_bits(type->size * 8), sign = all ^ all >> 1;
    EACH_LANE (lane, node->operator== '+' ? 0 : e->scope->lanes) {
        uint64_t bits = value->lanes.bits[lane];
        value->lanes.bits[lane] = all & (node->operator== '~'      ? ~bits
                                         : type->kind == TYPE_REAL ? bits ^ sign
                                                                   : - bits);
    }
    return true;
}

/* The outcomes of comparing, of which an operator accepts some. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static unsigned accepted_by(int operator)
{
    switch (operator) {
    case '<': return LESS;
    case '>': return GREATER;
    case OPERATOR('<', '='): return LESS | EQUAL;
    case OPERATOR('>', '='): return GREATER | EQUAL;
    case OPERATOR('=', '='): return EQUAL;
    case OPERATOR('!', '='): return LESS | GREATER | UNORDERED;
    default: return 0;
    }
}

static unsigned compare(const struct source_type *type, uint64_t a, uint64_t b)
{
    if (type->kind == TYPE_REAL) {
        double left = real_of(type, a), right = real_of(type, b);
        return left < right ? LESS : left > right ? GREATER : left == right ? EQUAL : UNORDERED;
    }
    uint64_t bias = type->kind == TYPE_SIGNED ? UINT64_C(1) << (type->size * 8 - 1) : 0;
    return a == b ? EQUAL : (a ^ bias) < (b ^ bias) ? LESS : GREATER;
}

static uint64_t compute_real(int operator, const struct source_type * type, uint64_t a, uint64_t b)
{
    double left = real_of(type, a), right = real_of(type, b);
    double result = operator== '+'   ? left + right
                    : operator== '-' ? left - right
                    : operator== '*' ? left * right
                                     : left / right;
    return convert(type, scalar_type(TYPE_REAL, 8), __builtin_bit_cast(uint64_t, result));
}

/* Of operands that have been extended. The divisor is not 0. */
static uint64_t compute_integer(int operator, const struct source_type * type, uint64_t a,
                                uint64_t b)
{
    bool is_signed = type->kind == TYPE_SIGNED;
    unsigned shift = b % (type->size * UINT64_C(8));
    switch (operator) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/':
        return !is_signed ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    case '%': return a - compute_integer('/', type, a, b) * b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case OPERATOR('<', '<'): return a << shift;
    default: return is_signed ? (uint64_t)((int64_t)a >> shift) : a >> shift;
    }
}

static bool arithmetic(const struct evaluator *e, int operator, struct value * value,
                       struct value *right)
{
    bool shifts = operator== OPERATOR('<', '<') || operator== OPERATOR('>', '>');
    const struct source_type *type =
        common_type(value->lanes.type, (shifts ? value : right)->lanes.type);
    unsigned accepted = accepted_by(operator);
    if (type->kind == TYPE_REAL && !accepted && (operator> CHAR_MAX || !strchr("+-*/", operator)))
        return FAIL(e->diag, "that operator needs integers");
    convert_to(e, type, value);
    convert_to(e, type, right);
    EACH_LANE (lane, e->scope->lanes) {
        uint64_t *a = &value->lanes.bits[lane], b = right->lanes.bits[lane];
        if (accepted)
            *a = (compare(type, *a, b) & accepted) != 0;
        else if (type->kind == TYPE_REAL)
            *a = compute_real(operator, type, *a, b);
        else if (!b && (operator== '/' || operator== '%'))
            value->invalid |= UINT64_C(1) << lane;
        else
            *a = compute_integer(operator, type, integer_of(type, *a), integer_of(type, b)) &
                 low_bits(type->size * 8);
    }
    value->lanes.type = accepted ? scalar_type(TYPE_SIGNED, 4) : type;
    return true;
}

/* The first is a pointer. */
static void move_pointer(const struct evaluator *e, int operator, struct value * value,
                         const struct value *right)
{
    const struct source_type *type = value->lanes.type;
    bool is_distance = right->lanes.type->kind == TYPE_POINTER;
    uint64_t step = MAX(type->element->size, 1U);
    EACH_LANE (lane, e->scope->lanes) {
        uint64_t *a = &value->lanes.bits[lane],
                 b = integer_of(right->lanes.type, right->lanes.bits[lane]);
        *a = is_distance ? (uint64_t)((int64_t)(*a - b) / (int64_t)step)
                         : (*a + (operator== '+' ? b : - b) * step) & low_bits(type->size * 8);
    }
    value->lanes.type = is_distance ? scalar_type(TYPE_SIGNED, 8) : type;
}

static bool repeat(const struct evaluator *e, struct node *node, struct value *value)
{
    const struct node *count = &e->nodes[node->operands[1]];
    if (!evaluate_node(e, &e->nodes[node->operands[0]], value))
        return false;
    if (!value->lanes.are_addresses || count->kind != NODE_NUMBER ||
        count->type->kind == TYPE_REAL ||
        count->bits > UINT32_MAX / MAX(value->lanes.type->size, 1U))
        return FAIL(e->diag, "@ takes something in memory and a number, as in a[0]@8");
    struct source_type *array = &e->nodes[node->operands[1]].made;
    *array = (struct source_type){TYPE_ARRAY, "", (uint32_t)count->bits * value->lanes.type->size,
                                  value->lanes.type, (uint32_t)count->bits};
    value->lanes.type = array;
    return true;
}

/* In a sum, a pointer has been put first. */
static bool suits_pointers(int operator, const struct source_type * left,
                           const struct source_type *right)
{
    if (accepted_by(operator) || (left->kind != TYPE_POINTER && right->kind != TYPE_POINTER))
        return true;
    return left->kind == TYPE_POINTER && right->kind != TYPE_REAL &&
           (operator== '-' ||(operator== '+' && right->kind != TYPE_POINTER));
}

static bool binary(const struct evaluator *e, struct node *node, struct value *value)
{
    int operator= node->operator;
    if (operator== '@')
        return repeat(e, node, value);
    struct value right;
    if (!scalar_operand(e, node, 0, value) || !scalar_operand(e, node, 1, &right))
        return false;
    if (operator== OPERATOR('&', '&') || operator== OPERATOR('|', '|')) {
        uint64_t left = true_lanes(e, value), go_on = operator== OPERATOR('&', '&') ? left : ~left;
        take_marks(value, &right, go_on);
        become_truth(e, (left & ~go_on) | (true_lanes(e, &right) & go_on), value);
        return true;
    }
    if (operator== '+' && right.lanes.type->kind == TYPE_POINTER) {
        struct value left = *value;
        *value = right;
        right = left;
    }
    take_marks(value, &right, UINT64_MAX);
    if (!suits_pointers(operator, value->lanes.type, right.lanes.type))
        return FAIL(e->diag, "that operator takes no array or pointer there; cast it to a number");
    if (value->lanes.type->kind != TYPE_POINTER || (operator!= '+' && operator!= '-'))
        return arithmetic(e, operator, value, &right);
    move_pointer(e, operator, value, &right);
    return true;
}

static bool choose(const struct evaluator *e, const struct node *node, struct value *value)
{
    struct value sides[2];
    if (!scalar_operand(e, node, 0, value) || !scalar_operand(e, node, 1, &sides[1]) ||
        !scalar_operand(e, node, 2, &sides[0]))
        return false;
    uint64_t chosen = true_lanes(e, value);
    const struct source_type *first = sides[1].lanes.type;
    value->lanes.type =
        first->kind == TYPE_POINTER ? first : common_type(first, sides[0].lanes.type);
    take_marks(value, &sides[1], chosen);
    take_marks(value, &sides[0], ~chosen);
    EACH_LANE (lane, e->scope->lanes) {
        const struct lane_values *side = &sides[chosen >> lane & 1].lanes;
        value->lanes.bits[lane] = convert(value->lanes.type, side->type, side->bits[lane]);
    }
    return true;
}

static bool evaluate_node(const struct evaluator *e, struct node *node, struct value *value)
{
    switch (node->kind) {
    case NODE_VARIABLE:
    case NODE_REGISTER: return read_name(e, node, value);
    case NODE_CALL: return call(e, node, value);
    case NODE_MEMBER: return select_member(e, node, value);
    case NODE_CAST: return cast(e, node, value);
    case NODE_UNARY: return unary(e, node, value);
    case NODE_BINARY: return binary(e, node, value);
    case NODE_CHOICE: return choose(e, node, value);
    case NODE_SIZE: return measure(e, node, value);
    case NODE_NUMBER: break;
    }
    return become_constant(e, node->type, node->bits, value);
}

bool evaluate(const struct scope_of_lanes *scope, expression *nodes, struct value *result,
              struct diag *diag)
{
    struct evaluator e = {scope, scope->gpu->target->inspector, nodes->at, diag};
    return evaluate_node(&e, &nodes->at[nodes->count - 1], result);
}

bool evaluate_condition(const struct scope_of_lanes *scope, expression *nodes, uint64_t *lanes,
                        struct diag *diag)
{
    struct evaluator e = {scope, scope->gpu->target->inspector, nodes->at, diag};
    struct value value;
    if (!scalar_operand(&e, &(struct node){.operands = {nodes->count - 1}}, 0, &value))
        return false;
    *lanes = true_lanes(&e, &value) & ~(value.lanes.unset | value.lanes.absent | value.invalid);
    return scope->lanes & ~value.lanes.absent ||
           FAIL(diag, "it needs a value that is optimized out");
}
