"""Scripted sessions of `heddle debug`."""
import re

from tools import write, write_sim

KERNEL = """typedef struct { int a; float b[2]; } pair;
constant int table[4] = {10, 20, 30, 40};
int twice(int x)
{
    int y = x * 2;
    return y;
}
kernel void test(global int *out, float scale)
{
    local int tile[8];
    int i = get_global_id(0), odd;
    pair p;
    p.a = i;
    float4 v = (float4)(i, 1, 2, scale);
    if (i % 2) {
        odd = twice(i);
        p.b[1] = v.w;
    }
    tile[i % 8] = table[i % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0, *own = &sum;
    for (int k = 0; k < 3; k++)
        *own += tile[k];

    out[i] = sum + p.a;
}
"""

PROGRAM = """#include <stdio.h>
#include <vx_spawn.h>
struct point { int x; unsigned small : 3; float y[2][2]; };
int out[64];
static int __attribute__((noinline)) twice(int x)
{
    int y = x * 2;
    return y;
}
static void task(int id, void *unused)
{
    struct point p = {id, 5, {{0.5f, 2}, {3, 4}}};
    int odd;
    if (id % 2)
        odd = twice(id);
    else
        p.x += 100;
    out[id] = p.x + 1;
}
int main(void)
{
    vx_spawn_tasks(64, task, 0);
    printf("%d\\n", out[5]);
    return 0;
}
"""


def kernel():
    """The arguments that run KERNEL in groups of two warps."""
    return "--set=lanes=4", write_sim(KERNEL, "32 1 1\n8 1 1\n<size=128 noinit dump>\n"
                                              "<size=4 float> 0.1")


def program(tools, *options):
    tools.heddle("cc", "-g", "-O0", *options, write("v.c", PROGRAM), "-o", "v.elf")
    return "v.elf"


def script_file(script):
    return write("commands", script.replace("; ", "\n") + "\n")


def debug(tools, script, *arguments, status=0, **how):
    """What each command prints. `script` has semicolons between them."""
    commands = [command.strip() for command in script.split(";")]
    result = tools.heddle("debug", *arguments, stdin="\n".join(commands).encode(), status=status,
                          **how)
    answers = [part.partition("\n")[2] for part in result.stdout.split("(heddle) ")[1:]]
    assert len(answers) == len(commands), result.stdout + result.stderr
    return Answers(answers, result.stderr)


class Answers(list):
    def __init__(self, answers, errors):
        super().__init__(answers)
        self.errors = errors

    def stops(self):
        """The line and the first axis of the work-item, of each answer that tells of a place."""
        found = (re.search(r":(\d+), work-item \((\d+)", answer) for answer in self)
        return [(int(each[1]), int(each[2])) for each in found if each]

    def values(self):
        """Those that `print` has shown."""
        return [answer.strip().partition(" = ")[2] for answer in self
                if " = " in answer and answer.count("\n") == 1]


def lanes(answer):
    return [line.partition(": ")[2] for line in answer.splitlines()]
