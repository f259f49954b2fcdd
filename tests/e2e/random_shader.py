"""Seeded random GLSL compute shaders, whose results are the same on every GPU.

Integers are unsigned or converted from that, shifts and divisors are kept in range, floats hold
small multiples of 1/4, and every loop has a small bound. Barriers stand only in uniform control
flow, with all reads of shared memory on one side and all writes on the other. A word that many
work-items change takes only one kind of atomic, whose result is dropped.
"""
import math
import random

from random_kernel import braced, indent
from vulkan_case import Case

INPUT_WORDS = 64
OWNED = 8  # words of `results` for each work-item
GROUP_SIZES = [(1, 1, 1), (7, 1, 1), (16, 1, 1), (24, 1, 1), (64, 1, 1), (100, 1, 1), (128, 1, 1),
               (8, 8, 1), (5, 3, 1), (4, 3, 2), (2, 5, 7)]
ATOMICS = ["atomicAdd", "atomicXor", "atomicMin", "atomicMax", "atomicAnd", "atomicOr"]
UNIFORM = ["key", "group", "limits[1].y"]

# v3dv 26.1 packs several small groups into a batch. It then takes a read of shared memory for
# uniform all the same, and lets groups share barriers that they reach unequally often. This zero
# varies as far as it can tell.
VARYING_ZERO = "gl_WorkGroupID.z"


def small_float(bits):
    return f"(float(int({{}} & {(1 << bits) - 1}u) - {1 << bits - 1}) * 0.25)"


SMALL = small_float(10)
OPERATIONS = [
    "({} + {})", "({} - {})", "({} * {})", "({} ^ {})", "({} & {})", "({} | {})", "(~{})",
    "({} << ({} & 31u))", "({} >> ({} & 31u))", "uint(int({}) >> ({} & 31u))", "({} / ({} | 1u))",
    "({} % (({} & 255u) + 1u))", "({} / 7u)", "uint(int({}) / int(({} & 1023u) + 1u))",
    "min({}, {})", "max({}, {})", "uint(min(int({}), int({})))", "uint(abs(int({}) >> 1))",
    "uint(bitCount({}))", "uint(findMSB({}))", "uint(findLSB({}))", "bitfieldReverse({})",
    "uint(bitfieldExtract(int({}), 5, 9))", "bitfieldInsert({}, {}, 7, 12)", "high_product({}, {})",
    f"uint(int({SMALL} * {SMALL}))", f"uint(int(floor({SMALL} - {SMALL})))",
    f"uint(int(roundEven(max({SMALL}, {SMALL}))))", f"floatBitsToUint(abs({SMALL}) + 1.0)",
    f"packHalf2x16(vec2({SMALL}, 0.5))", f"inputs[{{}} % {INPUT_WORDS}u]", "limits[{} & 3u].z",
]
CONDITIONS = ["(({} & 1u) == 0u)", "({} % 3u == 0u)", "({} < {})", "(int({}) >= int({}))",
              "(({} & 3u) != ({} & 3u))", "(({} & 7u) == 5u)", f"({SMALL} < {SMALL})"]

DECLARATIONS = f"""\
layout(binding = 0) readonly buffer Inputs {{ uint inputs[]; }};
layout(binding = 1) buffer Results {{ uint results[]; }};
layout(binding = 2) buffer Totals {{ uint totals[{len(ATOMICS)}]; }};
layout(binding = 3) uniform Limits {{ uvec4 limits[4]; }};
layout(push_constant) uniform Push {{ uint key; }};
const uint SIZE = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
shared uint tile[SIZE], tally;

uint high_product(uint a, uint b)
{{
    uint high, low;
    umulExtended(a, b, high, low);
    return high;
}}
"""


class Shader:
    def __init__(self, rng):
        self.rng = rng
        self.variables = [f"v{i}" for i in range(rng.choice([3, 4, 6, 8, 8, 40]))]
        self.table_size = rng.choice([2, 4, 8, 8, 72])
        self.shares = rng.random() < 0.5
        self.counters = []  # of the enclosing loops
        self.budget = rng.randint(10, 24)  # statements left, which bounds the time to compile

    def leaf(self):
        if self.rng.random() < 0.15:
            return f"{self.rng.choice([0, 1, 2, 7, 32, self.rng.getrandbits(32)])}u"
        if self.rng.random() < 0.5:
            return self.rng.choice(self.variables)
        return self.rng.choice([*UNIFORM, *self.counters, "id", "local", "gl_LocalInvocationID.y",
                                "quad.x", "quad.w"])

    def operations(self):
        return [*OPERATIONS, *[f"table[{{}} % {self.table_size}u]", "quad[{} & 3u]"] * 2,
                f"results[mine + {{}} % {OWNED}u]",
                *[f"(tile[{{}} % SIZE] + {VARYING_ZERO})"] * 3 * self.shares]

    def fill(self, form, depth):
        return form.format(*(self.value(depth) for _ in range(form.count("{}"))))

    def value(self, depth=2):
        if depth <= 0 or self.rng.random() < 0.25:
            return self.leaf()
        if self.rng.random() < 0.1:
            return self.fill(f"({self.condition(0)} ? {{}} : {{}})", depth - 1)
        return self.fill(self.rng.choice(self.operations()), depth - 1)

    def condition(self, depth=1):
        if depth and self.rng.random() < 0.2:
            return f"({self.condition(0)} {self.rng.choice(['&&', '||'])} {self.condition(0)})"
        return self.fill(self.rng.choice(CONDITIONS), depth)

    def assignment(self):
        """An index is a leaf, so that no order of evaluation matters."""
        atomic = self.rng.randrange(len(ATOMICS))
        variable = self.rng.choice(self.variables)
        word = f"results[mine + {self.leaf()} % {OWNED}u]"
        swizzle = "".join(self.rng.sample("xyzw", 4))
        return [self.fill(self.rng.choice([
            *[f"{variable} {self.rng.choice(['+=', '^=', '-='])} {{}};"] * 4,
            f"{variable} = {{}} + id;",
            f"table[{self.leaf()} % {self.table_size}u] = {{}};",
            f"{word} += {{}};",
            f"quad = quad.{swizzle} * 3u + uvec4({{}}, {variable}, 1u, id);",
            f"quad.{swizzle[:2]} ^= uvec2(ivec2(vec2(quad.{swizzle[2:]} & 255u) * {SMALL}));",
            f"{ATOMICS[atomic]}(totals[{atomic}], {{}});",
            # With `=` in a loop that lanes leave in turn, lavapipe and v3dv can lose the value.
            f"{variable} ^= {ATOMICS[atomic]}({word}, {{}});",
            *["atomicAdd(tally, {});"] * self.shares]), 2)]

    def branch(self, depth):
        lines = braced(f"if ({self.condition()})", self.block(depth))
        return lines + (braced("else", self.block(depth)) if self.rng.random() < 0.5 else [])

    def switch(self, depth):
        lines = []
        for label in [*(f"case {n}u" for n in self.rng.sample(range(5), 2)), "default"]:
            falls_through = label != "default" and self.rng.random() < 0.3
            lines += [f"{label}:", *indent(self.block(depth) + ["break;"] * (not falls_through))]
        return braced(f"switch ({self.value(1)} % 5u)", lines)

    def loop(self, depth):
        counter, bound = f"n{len(self.counters)}", self.value(1)
        self.counters.append(counter)
        body = self.block(depth)
        self.counters.pop()
        if self.rng.random() < 0.3:
            return braced("", [f"uint {counter} = 0u;", *braced(
                "do", body, f" while (++{counter} < 4u && {self.condition()});")])
        return braced(f"for (uint {counter} = {bound} % 5u; {counter} < 5u; {counter}++)", body)

    def jump(self):
        ways = ["break;", "continue;"] * 3 * bool(self.counters) + ["return;"] * (not self.shares)
        if not ways:
            return self.assignment()
        return braced(f"if ({self.condition()} && {self.condition()})",
                      [*self.assignment(), self.rng.choice(ways)])

    def statement(self, depth):
        self.budget -= 1
        if depth and self.budget > 0 and self.rng.random() < 0.5:
            return self.rng.choice([self.branch, self.loop] * 2 + [self.switch])(depth - 1)
        may_jump = depth < 3 and self.rng.random() < (0.35 if self.counters else 0.05)
        return self.jump() if may_jump else self.assignment()

    def block(self, depth):
        return [line for _ in range(self.rng.randint(1, 3)) for line in self.statement(depth)]

    def exchange(self):
        lines = [f"next = {self.value()};", "barrier();", "tile[local] = next;",
                 f"{self.rng.choice(self.variables)} += tally + {VARYING_ZERO};", "barrier();"]
        if self.rng.random() < 0.3:
            first = "(key + (SIZE % 16u == 0u ? group : 0u)) % 3u"
            return braced(f"for (uint turn = {first}; turn < 3u; turn++)", lines)
        return lines

    def prologue(self):
        lines = ["uint local = gl_LocalInvocationIndex;",
                 "uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;",
                 f"uint id = group * SIZE + local, mine = id * {OWNED}u;",
                 "uvec4 quad = limits[id & 3u] + id;", f"uint table[{self.table_size}];",
                 f"for (uint i = 0u; i < {self.table_size}u; i++) table[i] = i * key + id;"]
        lines += [f"uint {name} = results[mine + {i % OWNED}u] * {2 * i + 1}u"
                  f" ^ inputs[(id + {i}u) % {INPUT_WORDS}u];"
                  for i, name in enumerate(self.variables)]
        if self.shares:
            lines += ["uint next;", "tile[local] = v0;", "if (local == 0u) tally = 0u;",
                      "barrier();"]
        return lines

    def epilogue(self):
        kept = [*self.variables, *(f"quad.{part}" for part in "xyzw"),
                f"table[v0 % {self.table_size}u]"]
        return [f"results[mine + {i}u] += {' ^ '.join(kept[i::OWNED])};" for i in range(OWNED)]

    def source(self, group):
        body = self.prologue()
        while self.budget > 0:
            body += self.block(3) + (self.exchange() if self.shares else [])
        layout = "layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;"
        return "\n".join(["#version 450", layout.format(*group), DECLARATIONS,
                          *braced("void main()", body + self.epilogue()), ""])


def random_case(seed):
    rng, case = random.Random(seed), Case(f"seed_{seed}")
    group, groups = rng.choice(GROUP_SIZES), (rng.randint(1, 4), rng.randint(1, 2))
    case.shader(Shader(rng).source(group), case.buffer(case.words(INPUT_WORDS)),
                case.buffer(case.words(math.prod(group + groups) * OWNED)),
                case.buffer(case.words(len(ATOMICS))), case.buffer(case.words(16), "uniform"))
    case.dispatch(*groups, push=[rng.getrandbits(32)])
    return case
