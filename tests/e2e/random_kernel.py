"""Seeded random kernels with divergent control flow, valid both as OpenCL C and as plain C.

They have no undefined behaviour and no races, and they end: arithmetic is unsigned, every loop has
a small bound, and every goto has a counter. Gotos may jump into loops, which makes those
irreducible. "Quiet" variables get only uniform values, so they vary through control flow alone.
"""
import random

INPUT_WORDS = 64
SUMS = 8    # words at the start of `out`, for atomics
OWNED = 16  # words of `out` for each work-item

QUIET = ["q0", "q1", "q2"]
LOUD = {"v0": "uint", "v1": "uint", "v2": "uint", "v3": "uint", "wide": "ulong", "tiny": "uchar",
        "half_word": "ushort"}

UNIFORM_OPERATIONS = [
    "({} + {})", "({} - {})", "({} * {})", "({} ^ {})", "({} & {})", "({} | {})", "(~{})",
    "({} << ({} & 31))", "({} >> ({} & 31))", "(uint)((int){} >> ({} & 31))", "({} / ({} | 1))",
    "({} % (({} & 255) + 1))", "(uint)((int){} / (int)(({} & 1023) + 1))", "(uint)(char){}",
    "(uint)(short){}", "(uint)((ulong){} * {} >> 29)", "(uint)((long)(int){} * (int){} >> 40)",
    "(uint)((float)({} & 4095) * 0.37f / (float)(({} & 15) + 1))", "in[{} % 64]",
    "({} * 4u + 3u)", "({} << 2)",
]
LOUD_OPERATIONS = ["table[{} & 7]", f"mine[{{}} % {OWNED}]", "(uint)(wide >> ({} & 63))"]


def indent(lines):
    return ["    " + line for line in lines]


def braced(head, lines, tail=""):
    return [f"{head} {{".lstrip(), *indent(lines), "}" + tail]


class Function:
    """Makes the statements of one function."""

    def __init__(self, rng, helpers, leave):
        self.rng = rng
        self.helpers = helpers
        self.leave = leave  # a template for returning early, or None while a barrier may follow
        self.counters = []
        self.loop_counters = []
        self.labels = 0
        self.targets = []
        self.unplaced = []
        self.calm = rng.choice([0.2, 0.5, 0.8])  # how often a choice is made from uniform values

    def leaf(self, quiet):
        names = QUIET + self.loop_counters + ["group"]
        if not quiet:
            names += [f"(uint){name}" for name in LOUD] + ["x", "y", "id"] * 2
        if self.rng.random() < 0.25:
            return f"{self.rng.choice([0, 1, 2, 3, 7, 32, self.rng.getrandbits(32)])}u"
        return self.rng.choice(names)

    def value(self, quiet, depth=2):
        if depth == 0 or self.rng.random() < 0.3:
            return self.leaf(quiet)
        operands = [self.value(quiet, depth - 1) for _ in range(2)]
        if self.rng.random() < 0.1:
            return f"({self.condition(quiet, depth - 1)} ? {operands[0]} : {operands[1]})"
        choices = UNIFORM_OPERATIONS + ([] if quiet else LOUD_OPERATIONS)
        return self.rng.choice(choices).format(*operands)

    def any_value(self):
        return self.value(self.rng.random() < self.calm)

    def condition(self, quiet=None, depth=2):
        is_quiet = self.rng.random() < self.calm if quiet is None else quiet
        if depth and self.rng.random() < 0.2:
            left, right = (self.condition(quiet, depth - 1) for _ in range(2))
            return f"({left} {self.rng.choice(['&&', '||'])} {right})"
        form = self.rng.choice(["({} & 1)", "({} % 3 == 0)", "({} < {})", "((int){} >= (int){})",
                                "(({} & 3) != ({} & 3))", "(({} & 7) == 5)", "({} != {})"])
        return form.format(self.value(is_quiet, depth), self.value(is_quiet, depth))

    def counter(self):
        self.counters.append(f"n{len(self.counters)}")
        return self.counters[-1]

    def assignment(self):
        rng = self.rng
        operator = rng.choice(["=", "+=", "^=", "-="])
        kind = rng.random()
        if kind < 0.3:
            return [f"{rng.choice(QUIET)} {operator} {self.value(True)};"]
        if kind < 0.35:
            a, b = rng.sample(rng.choice([QUIET, ["v0", "v1", "v2"]]), 2)
            return [f"{{ uint t = {a}; {a} = {b}; {b} = t; }}"]
        if kind < 0.42:
            return [f"atomic_add(&out[{self.any_value()} % {SUMS}], {self.any_value()});"]
        if kind < 0.5 and self.helpers:
            call = f"{rng.choice(self.helpers)}(in, out, mine, {self.any_value()})"
            return [f"{{ uint t = {call}; v{rng.randrange(4)} {operator} t; }}"]
        target = rng.choice([*LOUD, f"table[{self.any_value()} & 7]",
                             *[f"mine[{self.any_value()} % {OWNED}]"] * 3])
        return [f"{target} {operator} {self.any_value()};"]

    def branch(self, depth, jumps):
        lines = braced(f"if ({self.condition()})", self.block(depth, jumps))
        return lines + (braced("else", self.block(depth, jumps)) if self.rng.random() < 0.5 else [])

    def loop(self, depth, _):
        counter, bound = self.counter(), f"({self.any_value()} & 3) + 1"
        self.loop_counters.append(counter)
        body = self.block(depth, ["break", "continue"])
        if self.rng.random() < 0.5:
            self.loop_counters.pop()  # else it is used after the loop too
        if self.rng.random() < 0.6:
            return braced(f"for ({counter} = 0; {counter} < {bound}; {counter}++)", body)
        return [f"{counter} = 0;",
                *braced("do", body, f" while (++{counter} < 5 && {self.condition()});")]

    def switch(self, depth, jumps):
        cases = [f"case {number}:" for number in self.rng.sample(range(8), self.rng.randint(2, 4))]
        cases.insert(self.rng.randrange(len(cases)), "default:")
        lines = []
        for case in cases:
            body = self.block(depth, [*jumps, "break"], most=2)
            lines += braced(case, body + ["break;"] * (self.rng.random() < 0.7))
        return braced(f"switch ({self.any_value()} & 7)", lines)

    def jump(self, jumps):
        ways = [f"{word};" for word in jumps * 2] + [f"goto {name};" for name in self.targets]
        ways += [self.leave.format(self.any_value())] if self.leave else []
        if not ways:
            return self.assignment()
        way = self.rng.choice(ways)
        limit = f" && {self.counter()}++ < 2" if way.startswith("goto") else ""
        return [f"if ({self.condition()}{limit}) {way}"]

    def statement(self, depth, jumps):
        kind = self.rng.random()
        if self.unplaced and kind < 0.1:
            return [f"{self.unplaced.pop()}:;"]
        if kind < 0.3:
            return self.jump(jumps)
        if kind < 0.6 or depth == 0:
            return self.assignment()
        make = self.rng.choice([self.branch] * 3 + [self.loop] * 3 + [self.switch])
        return make(depth - 1, jumps)

    def block(self, depth, jumps, most=4):
        return [line for _ in range(self.rng.randint(1, most))
                for line in self.statement(depth, jumps)]

    def stretch(self, depth):
        """Statements that no goto enters or leaves."""
        self.targets = [f"label{self.labels + i}" for i in range(self.rng.choice([0, 0, 1, 2, 3]))]
        self.labels += len(self.targets)
        self.unplaced = list(self.targets)
        lines = self.block(depth, []) + self.block(depth, [])
        return lines + [f"{name}:;" for name in self.unplaced]

    def declarations(self, width):
        return [
            "uint x = get_local_id(0), y = get_local_id(1), group = get_group_id(0);",
            f"uint id = get_global_id(1) * {width} + get_global_id(0);",
            *[f"uint {name} = in[{i}];" for i, name in enumerate(QUIET)],
            *[f"{kind} {name} = in[(id + {i}) % 64];"
              for i, (name, kind) in enumerate(LOUD.items())],
            "uint table[8] = {1, 2, x, 4, 5, y, 7, 8};",
            *[f"uint {name} = 0;" for name in self.counters],
        ]


class RandomKernel:
    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.group = rng.choice([(32, 1), (64, 1), (100, 1), (8, 8), (5, 7), (16, 3), (1, 40)])
        self.grid = (self.group[0] * rng.randint(1, 3), self.group[1] * rng.randint(1, 2))
        self.input = rng.randbytes(4 * INPUT_WORDS)
        self.output_bytes = 4 * (SUMS + OWNED * self.grid[0] * self.grid[1])
        self.helpers = []
        lines = [line for _ in range(rng.randint(0, 2)) for line in self.helper()]
        self.source = "\n".join(lines + self.entry()) + "\n"

    def helper(self):
        function = Function(self.rng, [], "return {};")
        body = function.stretch(2) + [f"return {function.value(False)};"]
        self.helpers.append(f"helper{len(self.helpers)}")
        return braced(f"static uint {self.helpers[-1]}(global const uint *in, global uint *out, "
                      "global uint *mine, uint given)",
                      function.declarations(self.grid[0]) + ["q0 = given;"] + body)

    def exchange(self, function):
        """A stretch, and then values pass between work-items. Perhaps all that in a loop."""
        items = self.group[0] * self.group[1]
        lines = function.stretch(2) + [
            f"shared[y * {self.group[0]} + x] = {function.value(False)};",
            "barrier(CLK_LOCAL_MEM_FENCE);",
            f"v{self.rng.randrange(4)} ^= shared[{function.any_value()} % {items}];",
            "barrier(CLK_LOCAL_MEM_FENCE);"]
        if self.rng.random() < 0.5:
            return lines
        return braced("for (uint turn = 0; turn <= (in[9] + group) % 3; turn++)", lines)

    def entry(self):
        function = Function(self.rng, self.helpers, None)
        body = [line for _ in range(self.rng.choice([0, 0, 1, 2]))
                for line in self.exchange(function)]
        function.leave = "{{ mine[0] ^= {}; return; }}"
        body += function.stretch(3)
        results = [*QUIET, *LOUD, "(uint)(wide >> 32)", "table[v0 & 7]"]
        return braced("kernel void test(global const uint *in, global uint *out)", [
            f"local uint shared[{self.group[0] * self.group[1]}];",
            *function.declarations(self.grid[0]),
            f"global uint *mine = out + {SUMS} + id * {OWNED};",
            *body,
            *[f"mine[{i}] += {result};" for i, result in enumerate(results)]])
