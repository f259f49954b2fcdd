"""heddle cc as a Makefile uses a compiler."""
from pathlib import Path

import pytest

from tools import LLVM, run, write

FLAGS = ("-O3 -mcmodel=medany -fno-rtti -fno-exceptions -fdata-sections -ffunction-sections "
         "-Xclang -target-feature -Xclang +vortex -mllvm -disable-loop-idiom-all").split()
TARGETS = {32: ["-march=rv32imaf", "-mabi=ilp32f"], 64: ["-march=rv64imafd", "-mabi=lp64d"]}
both_widths = pytest.mark.parametrize("xlen", [32, 64])


@both_widths
def test_objects_assembly_and_archives(tools, xlen):
    def cc(*arguments):
        return tools.heddle("cc", *FLAGS, *TARGETS[xlen], *arguments)
    write("steps.h", "#define LIMIT 9\n")
    cc("-c", "-MD", "-include", "steps.h", write("steps.cpp", """#include <algorithm>
        extern "C" int steps(int n) {
            int count = 0;
            for (; n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
            return std::min(count, LIMIT);
        }"""),
       write("twice.S", "#define ARGUMENT a0\n.globl twice\ntwice: slli a0, ARGUMENT, 1; ret\n"))
    assert "steps.h" in Path("steps.d").read_text()
    run(f"llvm-ar-{LLVM}", "rcs", "libown.a", "steps.o", "twice.o")
    cc(write("main.c", """#include <stdio.h>
        #include <vx_spawn.h>
        int steps(int), twice(int), found[8];
        static void task(int id, void *argument) { found[id] = twice(steps(id)); }
        int main(void) {
            vx_spawn_tasks(8, task, 0);
            for (int i = 0; i < 8; i++) printf("%d ", found[i]);
        }"""), "-L.", "-lown", "-lm", "-o", "a.elf")
    assert tools.heddle("check", "a.elf").stdout == "#0: 0 0 2 14 4 10 16 18 \n"


@both_widths
def test_own_start_and_script(tools, xlen):
    """As upstream's, it takes a size from an absolute symbol, and has variables start at tp."""
    script = write("link.ld", """SECTIONS { . = BASE;
        .text : { KEEP(*(.init)) *(.text*) *(.rodata*) *(.sdata*) LONG(0) . = ALIGN(8); LONG(0) }
        .tdata : { first = .; *(.tdata*) } .tbss : { *(.tbss*) } size = SIZEOF(.tdata); }""")
    start = write("start.S", """.section .init, "ax"; .globl _start
        _start: li sp, 0xffff0000; lla tp, first; lla a0, size; call main
        sw a0, 0x88(zero); .insn r 0x0b, 0, 0, x0, x0, x0\n""")
    main = write("main.c", """__thread volatile int tag = 50; __thread volatile long long other;
        int main(int size, char **unused) { other = 1; return tag + size; }""")
    base = "0x180000000" if xlen == 64 else "0x80000000"
    tools.heddle("cc", *TARGETS[xlen], "-nostartfiles", "-nostdlib", start, main,
                 f"-Wl,-Bstatic,--gc-sections,-T,{script},--defsym=BASE={base}", "-o", "a.elf")
    assert " 54" in tools.heddle("run", "a.elf", status=1).stderr
    assert ".heddle" in run(f"llvm-readelf-{LLVM}", "-S", "a.elf").stdout, "the checker's notes"


@pytest.mark.parametrize("option, message", [
    ("-march=rv32imafv", "cannot compile for"), ("-labsent", "libabsent.a"),
    ("-mabi=ilp32", "cannot compile for")])
def test_what_it_cannot_do_is_refused(tools, option, message):
    source = write("a.c", "int main(void) { return 0; }")
    assert message in tools.heddle("cc", option, source, "-o", "a.elf", status=2).stderr
