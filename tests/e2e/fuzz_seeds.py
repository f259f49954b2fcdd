"""The first inputs of each harness in tests/fuzz, made from the project's own files.

Each function has its harness's name, and may write to the working folder."""
import json
import random
import struct
from pathlib import Path

import capture_files
import spirv_modules
import vc4_sources
from assembly import CLANG
from tools import TESTS, run, write

ROOT = TESTS.parent
RTL = TESTS / "vortex/rtl"
SGEMM = ROOT / "examples/qpu_sgemm.s"

# Small, with inlined code and a mangled name.
PROGRAM = b"""
static inline int twice(volatile int *p) { return *p * 2; }
namespace space { volatile int tohost; __attribute__((noinline)) void f() { tohost = 1; } }
extern "C" void _start() { space::tohost = twice(&space::tohost); space::f(); }
"""

# It diverges, conflicts in local memory, races, and reads what was never written.
KERNEL = """kernel void test(global int *in, global int *out)
{
    local int a[256];
    size_t i = get_local_id(0);
    if (i % 3) a[i * 32] = atomic_inc(out);
    out[1] = a[i];
}"""


def raw_code(hex_file):
    records = (bytes.fromhex(line[1:]) for line in hex_file.read_text().split())
    return b"".join(record[4:-1] for record in records if record[3] == 0)


def vortex_code(tools):
    for version, choice in ("gen1", 0x30), ("gen2", 0x33):
        for i, path in enumerate(sorted(RTL.glob(f"*.{version}.hex"))):
            yield bytes([choice | i % 4 << 2 | i // 4 << 6 | i % 2 << 7]) + raw_code(path)


def qpu_code(tools):
    words = [struct.pack("<Q", int(word, 16)) for word in tools.heddle("as", SGEMM).stdout.split()]
    for i, start in enumerate(range(0, len(words), 16)):
        yield bytes([i * 13 % 256]) + b"".join(words[start:start + 24] + words[-8:])


def vc4_code(tools):
    code = (tools.build / "examples/saxpy4.bin").read_bytes()
    yield from (bytes([choice]) + code[choice * 8:] for choice in range(9))
    yield b"\x81" + struct.pack("<24I", 96, 0, 0x3000c, 12, 12, 64, 1 << 16, 4, 0x3000d, 4, 4, 3,
                                0x30011, 16, 16, 1, 1 << 24, 0, 1, 0x3000f, 4, 4, 1, 0)


def usc_shaders():
    """Some of tests/mesa/shaders, as Mesa compiles them."""
    return [bytes.fromhex(path.read_text()) for path in sorted(TESTS.glob("fuzz/usc/*.hex"))]


def usc_code(tools):
    for code in usc_shaders():
        for choice in range(3):
            yield bytes([choice]) + code


def usc_stream(tools):
    """A block of one dispatch and the stream's end; its PDS program, data and code; a transfer."""
    rng = random.Random(1)
    for choice, code in enumerate(usc_shaders() * 4):
        words = [8 << 18, 128, 64, 1, 0, 0, 31 << 18, 2 << 30] + [0] * 8
        words += [15 << 28 | 1 << 26 | 2] + [0] * 15 + [512, 8 << 3] + [0] * 30
        words += rng.choices([0, 0, 1, 2, 64, 128, 512], k=64)
        yield bytes([choice]) + struct.pack("<128I", *words) + code


def qpu_transfer(tools):
    """Lists with a packet of each kind that has fields, which point into the harness's buffer."""
    rng = random.Random(1)
    sizes = {121: 8, 122: 8, 20: 8, 124: 3, 30: 12, 29: 12, 23: 2, 16: 4}
    for choice in range(60):
        packets = [bytes([code, *rng.choices([0, 0, 0, 1, 2, 16, 27], k=size)])
                   for code, size in sizes.items()]
        yield bytes([choice]) + b"".join(packets[choice % 3:])
        yield bytes([choice]) + rng.randbytes(48)


def qpu_text(tools):
    listing = tools.heddle("dis", tools.build / "examples/qpu_sgemm.bin").stdout
    for text in SGEMM.read_text(), listing, tools.heddle("as", SGEMM).stdout[:200]:
        lines = text.encode().splitlines(keepends=True)
        yield from (b"".join(lines[start:start + 4]) for start in range(0, len(lines), 4))
    yield b"top: bu.anyap top, r:unif; link\n.quad 0x1\nfadd.ifa r0.l, rf1.abs, 0.5 {raddr_a=1}"


def vc4_text(tools):
    for text in *vc4_sources.INSTRUCTIONS, *vc4_sources.PROGRAMS, *vc4_sources.UNLIKE_VC4ASM:
        yield text.encode()
    yield from (struct.pack("<Q", word) for word in vc4_sources.INSTRUCTIONS.values())
    yield b"/* 0 */ 0x009e7000, 0x100009e7, // nop\n"
    yield b"0x100009e7009e7000ull\n"


def executable(tools):
    for options in ["-gdwarf-4"], ["-gdwarf-5"], ["-gdwarf-5", "-gz=zlib"]:
        yield run(*CLANG, "-O1", *options, "-Wl,-N,-Ttext=0x80000000", "-o", "-",
                  "-x", "c++", "-", stdin=PROGRAM, binary=True).stdout
    for path in sorted(RTL.glob("calls.*.hex")):
        code = raw_code(path)
        yield from (path.read_bytes(), code, struct.pack("<QQ", 1 << 31, (1 << 31) + 4096) + code)
    table = b"onetwo" + struct.pack("<IHHQIHHQI", 0, 3, 0, 1 << 31, 3, 3, 0, 1 << 31, 2)
    yield struct.pack("<QQ", 3 << 31, (3 << 31) + 4096) + code + table + b"VXSYMTAB"


def debugger(tools):
    source = write("v.c", """struct s { short a : 3; float b[2]; } g = {1, {2, 3}};
        void _start(void) { struct s *p = &g; for (int i = 0; i < 2; i++) p->b[i] += i; }""")
    tools.heddle("cc", "-g", "-O0", source, "-o", "v.elf")
    prompt = [b"break v.c:2 if p->a > (char)i\nwatch g.b[1]\ninfo b\nc\nlanes/x *p\ninfo locals",
              b"p g.b[0]@2\np $a0 ? -1.5 : ~i << 2\nbt\nlist _start\ndisassemble\ninfo registers",
              b"tbreak *0x80000000\ncondition 1 get_global_id(0)\nwi 1 2\ninfo warps\nnext 2"]
    packets = [b"qSupported\nqXfer:features:read:target.xml:0,100\n?\nqfThreadInfo\nHg1\ng\np20",
               b"m80000000,10\nZ0,80000000,4\nZ2,80001000,4\nvCont;s:1;c\nbc\nz0,80000000,4"]
    for choice, script in [*zip((2, 4, 6), prompt), *zip((1, 3), packets)]:
        yield bytes([choice]) + script + b"\0" + Path("v.elf").read_bytes()


def machine(tools):
    yield (TESTS / "stored/machine-1.ini").read_bytes()
    for path in sorted(ROOT.glob("machines/*.ini")):
        yield path.read_bytes()
        yield path.stem.encode() + b"\0cores=2\0register_file=4K\0description=a b"


def sim(tools):
    for path in sorted(TESTS.glob("check/samples/*.sim")):
        yield b"k.cl two\n" + path.read_bytes().split(maxsplit=2)[2]
    yield b"\"a b.cl\" one 4 1 1 2 1 1 <size=16 float range=0:0.1:0.3 dump ro>"
    yield b"k.cl image 1 1 1 1 1 1 <null> <size=4>"
    yield b"""k.cl all # comment
        8 2 1 4 1 1 <size=8 hex dump wo> ff -1 <size=4> 2.5 <size=16 fill=1 dump> <size=64>
        <size=16 range=9:-2:7> <size=6 short> 1 2 3 <size=3 noinit dump>"""


def launch(tools):
    return tools.kernel_command(KERNEL, 8, (8, 1), (8, 1))


def module(tools):
    """The cache holds modules, each before a seal of 16 bytes, beside clang's bitcode."""
    yield (TESTS / "stored/program-1.bin").read_bytes()
    binary = (TESTS / "stored/program-2.bin").read_bytes()
    yield from (binary, binary[56 + struct.unpack_from("<I", binary, 32)[0]:])  # and its sources
    for command in "run", "check":
        tools.heddle(command, "--engine=interpreter", "--", *launch(tools), status=None,
                     env={"HEDDLE_CACHE": "cache"}, binary=True)
    entries = [path.read_bytes() for path in sorted(Path("cache").iterdir())]
    modules = [entry[:-16] for entry in entries if b"BC\xc0\xde" not in entry]
    yield from modules
    yield modules[0].replace(b"test\0", b"t\0st\0")  # a text that ends before its size says


def spirv(tools):
    yield from (spirv_modules.assembled(path) for path in sorted(TESTS.glob("spirv/*.spvasm")))
    for options in [], ["-g"]:
        yield spirv_modules.compiled(KERNEL, *options).read_bytes()


def short_texts(tools):
    yield b"\0-DA='x' -I \"a b\" -cl-std=CL1.1 -cl-opt-disable -Werror -g"
    yield b"\0-O0 -std=c++17 -U B"
    yield b"\0-create-library -enable-link-options -cl-no-signed-zeros"
    yield b'\1a "b" \\c'
    yield b"\2a/b.h\nc/d.h\n"
    yield b"\3# known\ndata-race: k.cl:7\n*:k*\n"
    yield b"\4core=0,warp=1-3,function=main"
    yield b"\5" + struct.pack("<5Q", 5, 40, 7, 1 << 30, 40) + b"%-4hhd %#.2f %.3s %v2hlx %c%p%%\0"
    yield b"\6\xef\xbb\xbfa\r\nb\rc\n"
    yield b'\7x\n#if A /*\n*/\n#line 1 "\\x61"\ny\n#else\n# 2 "a" 3\n#endif\n#line 1\nz\n#line N\n'
    yield b"\0-O3 -cl-nv-maxrregcount=32 -cl-nv-arch sm_35 -x clc -save-temps=a"


def capture(tools):
    """Unpacked, so that a mutation changes a field. The harness adds the checksum."""
    for path in sorted(TESTS.glob("stored/*.launch")):
        file = path.read_bytes()
        unpacked = capture_files.file_of(capture_files.sections_of(file))
        yield from (b"\0" + file[:-16], b"\1" + unpacked[:-16], b"\2" + unpacked[:-16])


def diff(tools):
    """Only what `diff` reads, since the rest would take most mutations."""
    def part(entry, *keys):
        return {key: entry[key] for key in keys if key in entry}

    reports = []
    for lanes in 2, 8:
        tools.heddle("profile", "--set", f"lanes={lanes}", "--json", "r.json", "--", *launch(tools),
                     binary=True)
        report = json.loads(Path("r.json").read_text())
        lines = [part(line, "file", "line", "source", "cycles")
                 for line in report["kernels"][0]["lines"]]
        first = part(report["launches"][0], "kernel", "machine", "cycles", "estimated", "completed")
        first["counters"] = part(report["launches"][0]["counters"], "warp_instructions", "branches")
        reports.append(json.dumps(part(report, "format", "sources") | {
            "launches": [first], "kernels": [{"kernel": "test", "lines": lines}]}).encode())
    yield from (reports[0], b"\0".join(reports))
    yield reports[0] + b"\0" + reports[1].replace(b"test", b"other").replace(b"cycles", b"c")


def journal(tools):
    keep = write("keep", '"$@" >/dev/null; cp "$HEDDLE_JOURNAL"/[el]* .')
    for command in ["profile", "--machine=warp32"], ["check"], ["run", "--set", "local_memory=0"]:
        tools.heddle(*command, "--", "sh", keep, *launch(tools), status=None)
        log = Path("launches").read_bytes()
        yield Path("events").read_bytes() + b"\0" + log[:8 + struct.unpack_from("<Q", log)[0]]
