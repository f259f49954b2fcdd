"""Captured launches: a replay must give what the original has given."""
import json
import os
import shutil
import struct
import sys
from pathlib import Path

import pytest

import capture_files
import mesa_cases
from assembly import MACHINES, assemble, convert
from capture_files import FILES, JOB, MEMORY, OUTPUTS, PAGES, PROGRAM, REGIONS, blob, edited, text
from checking import check, kinds
from spirv_modules import compiled
from test_mesa import vulkan_host  # noqa: F401
from test_vortex_3 import compile_kernels
from test_vortex_hosts import kernel as vortex_kernel
from test_vortex_rules import with_symbols
from tools import TESTS, last_report, run, write, write_sim

MATCH, DIFFER = "the outputs match the capture", "the outputs differ from the capture"
VERBS = ["run", "check", "profile"]
STORED = TESTS / "stored"
# Each with its machine, and the instructions that its warps execute if that is machine code.
SAMPLES = {"opencl": ("rogue-gt7600", None), "image": ("rogue-gt7600", None),
           "binary": ("rogue-gt7600", None), "spirv": ("rogue-gt7600", None),
           "executable": ("vortex-2.3", 83), "vortex": ("vortex-3.0", 692),
           "v3d": ("videocore6", 688), "rogue": ("rogue-bxs-4-64", 1540),
           "vc4": ("videocore4", 721)}


def captures():
    return sorted(Path("c").resolve().iterdir(), key=lambda path: int(path.name.split("-")[0]))


def reported(tools, verb, *arguments, **how):
    result = tools.heddle(verb, "--json", "report.json", *arguments, **{"status": None} | how)
    assert result.returncode != 2 or "status" in how, result.stderr
    return result, last_report()


def capture(tools, verb, *arguments, **how):
    shutil.rmtree("c", ignore_errors=True)
    return reported(tools, verb, "--capture", "c", *arguments, **how)


def replay(tools, verb, path, *options, **how):
    """In a folder that has no sources, and with no qemu or anything else on the path."""
    Path("elsewhere").mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("elsewhere")
        return reported(tools, verb, *options, path, env={"PATH": "/nowhere"}, **how)


def of_kernels(findings):
    """Without those about the host's calls, and how often each was met."""
    return {json.dumps([finding[key] for key in ("kind", "severity", "message", "locations")])
            for finding in findings if finding["kernel"]}


def assert_replays(tools, verb, original, *options):
    """Each of the captures gives its launch's counters and outputs, and together its findings."""
    findings = set()
    for path, launch in zip(captures(), original["launches"], strict=True):
        result, report = replay(tools, verb, path, *options)
        [own] = report["launches"]
        assert own | {"profile": 0} == launch | {"profile": 0}, path.name  # an index in `kernels`
        assert (MATCH in result.stderr) == launch["completed"], result.stderr
        assert [f["message"] for f in report["findings"] if not f["kernel"]] == []
        findings |= of_kernels(report["findings"])
        if len(original["launches"]) == 1:
            assert report.get("kernels") == original.get("kernels")
    assert findings == of_kernels(original["findings"])


def round_trip(tools, verb, *arguments, options=(), **how):
    """On one thread, where even atomics keep their order. Returns the original's report."""
    options = "--threads=1", *options
    _, original = capture(tools, verb, *options, *arguments, **how)
    assert original["launches"]
    assert_replays(tools, verb, original, *options)
    return original


def state(tools, case):
    return "--", *tools.foreign, sys.executable, "-B", TESTS / "hosts/opencl_state.py", case


# Each example, its options, and the verbs that a short run tries it with.
EXAMPLES = [
    ("reverse.sim", "", VERBS), ("reverse.sim", "--machine=vortex-2.3 --set=warps=8", ["profile"]),
    ("reverse.sim", "--machine=vortex-1.x --set=warps=8", []),
    ("reverse.sim", "--machine=videocore6", []),
    ("blur blur_image", "", ["run"]), ("blur blur_buffer", "", []), ("collatz", "", []),
    ("gram", "", []), ("gram", "--machine=vortex-2.3 --set=warps=8 --set=lanes=32", []),
    ("primes.elf", "", ["run"]), ("primes.elf", "--set=cores=4 --set=lanes=32", []),
    ("qpu_sgemm 64", "", VERBS), ("saxpy4 saxpy4.bin 2", "", VERBS)]


@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("command, options, sampled", EXAMPLES,
                         ids=[f"{command}{options}" for command, options, _ in EXAMPLES])
def test_examples(tools, full, verb, command, options, sampled):
    if not full and verb not in sampled:
        pytest.skip("only with --full")
    name, *words = command.split()
    what = tools.build / "examples" / name
    words = [what.with_name(word) if "." in word else word for word in words]
    round_trip(tools, verb, *options.split(), *([what] if "." in name else ["--", what, *words]))


@pytest.mark.long
def test_a_plug_in_must_be_given_again(tools):
    examples = tools.build / "examples"
    tools.heddle("cc", "-DDOT8", examples / "dot8.c", "-o", "dot8.elf")
    plugin = tools.build / "lib/libdot8_plugin.so"
    round_trip(tools, "run", "dot8.elf", options=["--plugin", plugin])
    assert b"dot8_plugin.so" not in capture_files.file_of(
        capture_files.sections_of(captures()[0].read_bytes()))
    assert "give that with --plugin" in tools.heddle("run", *captures(), status=2).stderr


@pytest.mark.parametrize("version, verb", [(10, "run"), (20, "profile"), (23, "check")])
def test_vortex_hosts(tools, version, verb):
    """The second kernel reads beyond its buffer."""
    kernels = [vortex_kernel(version, "a", "slli a1, a1, 1"),
               vortex_kernel(version, "b", "lw a1, 8(s0)")]
    report = round_trip(tools, verb, "--machine", MACHINES[version], "--set=lanes=16", "--",
                        tools.build / f"tests/vortex_host_{version}", *kernels)
    assert ("out-of-bounds" in kinds(report["findings"])) == (verb == "check")
    assert "slli" in tools.heddle("dis", captures()[0]).stdout


def test_a_vortex_launch_that_just_ran_is_checked_alike(tools):
    """The buffer of the second is where the first has had its own."""
    command = ["--machine=vortex-2.3", "--set=lanes=16", "--", tools.build / "tests/vortex_host_23",
               vortex_kernel(23, "a", "nop"),
               vortex_kernel(23, "b", "lw a1, 8(s0); csrr a0, mscratch; sw a1, 0(a0)")]
    _, checked = reported(tools, "check", *command)
    capture(tools, "run", "--launches=2", *command)
    _, report = replay(tools, "check", *captures())
    assert len(report["findings"]) > 1
    assert of_kernels(report["findings"]) == of_kernels(checked["findings"])
    capture(tools, "profile", "--launches=2", *command)
    assert "buffers lie side by side" in replay(tools, "check", *captures())[0].stderr


@pytest.mark.long
def test_what_an_unchecked_vortex_launch_has_set(tools):
    """The first launch sets one byte of the buffer after its own. The second writes a word that is
    read-only, and branches on one that nothing has set."""
    command = with_symbols(tools, """volatile char *next = (char *)words + 64 + 65536;
        if (!words[0]++) next[0] = 1; else words[1] = next[0];
        if (words[0] == 2 && next[4]) puts("set")""",
                           "alloc=3 access=.1 give alloc=3" + 2 * " start wait=200000")
    _, checked = capture(tools, "check", "--launches=2", *command)
    assert kinds(checked["findings"]) == {"read-only", "uninitialized"}
    assert_replays(tools, "check", checked)
    capture(tools, "run", "--launches=2", *command)
    result, report = replay(tools, "check", *captures())
    assert of_kernels(report["findings"]) == of_kernels(checked["findings"])
    assert "has set 3 bytes of the buffer at" in result.stderr


@pytest.mark.long
def test_a_replay_lacks_the_host_that_a_kernel_waits_for(tools):
    polling = vortex_kernel(23, "a", "csrr s0, mscratch; 2: lw a1, 0(s0); beqz a1, 2b")
    capture(tools, "run", "--machine=vortex-2.3", "--", tools.build / "tests/vortex_polled",
            polling, "writes")
    result, report = replay(tools, "check", *captures(), "--timeout=60")
    assert "wrote to the device during this launch" in result.stderr
    assert "deadlock" in kinds(report["findings"])


@pytest.mark.long
@pytest.mark.parametrize("xlen, verb", [(32, "profile"), (64, "check")])
def test_a_grid_of_vortex_3(tools, xlen, verb):
    compile_kernels(tools, xlen, "-DHASTY")
    report = round_trip(tools, verb, "--machine=vortex-3.0", f"--set=xlen={xlen}", "--",
                        tools.build / "tests/vortex_grid", "k.vxbin", "reverse", 8, 8)
    assert ("data-race" in kinds(report["findings"])) == (verb == "check")
    assert "which vortex-2.3 cannot run" in tools.heddle("run", "--machine=vortex-2.3", *captures(),
                                                         status=2).stderr


@pytest.mark.parametrize("ending", [".hex", ".bin"])
def test_a_raw_executable_keeps_the_lines_from_beside_it(tools, ending):
    report = round_trip(tools, "run", "--machine=vortex-2.3",
                        convert(assemble(23, "nop\nunimp"), ending))
    assert report["findings"][0]["locations"][0]["text"] == "unimp"


@pytest.mark.long
@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("machine", ["videocore6", "videocore7", "rogue-bxs-4-64"])
def test_vulkan_replays_without_qemu(tools, sysroot, vulkan_host, full, machine,  # noqa: F811
                                     verb):
    if not full and (verb != "check" or machine == "videocore6"):
        pytest.skip("only with --full")
    names = ["near_overrun", "spill"] + full * [
        "reduction", "dispatch_indirect", "missing_barrier", "unset_shared", "shared_atomics",
        "sample_base_rgba8_2d_13x22_edge_linear_unnormalized", "store_outside_image"]
    folders = mesa_cases.write_cases(list(map(mesa_cases.named_case, names)), "cases")
    command = "--machine", machine, "--sysroot", sysroot, "--", vulkan_host, "results", *folders
    report = round_trip(tools, verb, *command)
    if verb == "check":
        assert "out-of-bounds" in kinds(report["findings"])
        capture(tools, "run", *command)
        assert_replays(tools, "check", report)
    assert tools.heddle("dis", captures()[0]).stdout.count("\n") > 5


@pytest.mark.long
@pytest.mark.parametrize("verb", VERBS)
@pytest.mark.parametrize("api", ["gles", "rusticl"])
def test_mesas_other_interfaces(tools, sysroot, full, api, verb):
    """Each writes beyond a buffer."""
    if not full:
        pytest.skip("only with --full")
    if api == "gles":
        command = mesa_cases.build_gles_host("run_gles", sysroot), "overrun"
    else:
        _, *arguments = tools.kernel_command(
            "kernel void test(global int *in, global int *out) { out[get_global_id(0)] = 3; }",
            output_bytes=60, grid=(16, 1), group=(16, 1))
        command = mesa_cases.compile_host("run_kernel", [TESTS / "hosts/run_kernel.c"],
                                          ["-lOpenCL"], sysroot), *arguments
    command = "--machine=videocore7", "--sysroot", sysroot, "--", *command
    report = round_trip(tools, verb, *command)
    if verb == "check":
        assert "out-of-bounds" in kinds(report["findings"])
        capture(tools, "run", *command)
        assert_replays(tools, "check", report)


HEADER = """int twice(global int *a, int i)
{
    return a[i + 1] * FACTOR;
}
"""
INCLUDER = """#include <deep/twice.h>
kernel void test(global int *a, global float *out)
{
    int i = get_global_id(0);
    out[i] = twice(a, i);
    printf("%d\\n", i);
}
"""


def capture_includer(tools, verb, size=16):
    write("headers/deep/twice.h", HEADER)
    sim = write_sim(INCLUDER, f"4 1 1 4 1 1 <size={size} fill=3> <size=16 noinit>")
    _, report = capture(tools, verb, "--threads=1", "--build-options=-I headers -DFACTOR=2", sim)
    shutil.rmtree("headers")
    os.remove("k.cl")
    return report


def test_headers_and_options_go_along(tools):
    original = capture_includer(tools, "check")
    assert original["findings"][0]["locations"][0]["text"].strip() == "return a[i + 1] * FACTOR;"
    assert_replays(tools, "check", original)
    capture_includer(tools, "run")
    assert_replays(tools, "check", original)
    analysis = tools.analyze(*captures())
    assert [(k["kernel"], k["group_size"]) for k in analysis["kernels"]] == [("test", 4)]
    assert "load_32" in tools.heddle("dis", *captures()).stdout


def test_an_edited_source(tools):
    capture_includer(tools, "run", size=20)
    [path] = captures()
    tools.heddle("run", "--save-sources=saved", path)
    assert Path("saved/k.cl").read_text() == INCLUDER
    assert Path("saved/headers/deep/twice.h").read_text() == HEADER

    def with_source(old, new, status):
        source = write("saved/new.cl", INCLUDER.replace(old, new))
        return tools.heddle("run", "--source", source, path, status=status).stderr

    assert MATCH in with_source("twice(a, i)", "a[i + 1] << 1", 0)
    assert ("argument 'out' differs in 2 of its 16 bytes: float 2 is 7, and was 6"
            in with_source("twice(a, i)", "twice(a, i) + i / 2", 1))
    assert "the text that it prints differs" in with_source("%d", "%x.", 1)
    assert "has 3 arguments, and the capture 2" in with_source("*out", "*out, int n", 2)
    assert "and the capture 'float* out'" in with_source("global float", "local float", 2)
    assert DIFFER in tools.heddle("run", "--build-options=-DFACTOR=3 -w", path, status=1).stderr


def test_other_machines(tools):
    capture_includer(tools, "run", size=20)
    for options, machine, lanes in [(["--set=lanes=2"], "rogue-gt7600", 2),
                                    (["--machine=vortex-2.3"], "vortex-2.3", 4)]:
        result, report = replay(tools, "run", *captures(), *options)
        [launch] = report["launches"]
        assert (launch["machine"], launch["lanes"]) == (machine, lanes) and MATCH in result.stderr
    for options, sample, words in [
            ("--set=max_group_size=2", "opencl", "is too large"),
            ("--machine=vortex-2.3", "image", "cannot be built for vortex-2.3"),
            ("--machine=videocore7", "v3d", "which videocore7 cannot run"),
            ("--machine=warp32", "executable", "which warp32 cannot run"),
            ("--machine=vortex-1.x", "executable", "which vortex-1.x cannot run"),
            ("--set=xlen=64", "vortex", "set xlen=32"),
            ("--machine=rogue-gx6250", "rogue", "has another (bvnc)"),
            ("--source=k.cl", "v3d", "--source is for the capture of an OpenCL kernel"),
            ("--build-options=-w", "binary", "needs --source"),
            ("--capture=more", "v3d", "is a capture already")]:
        assert words in tools.heddle("run", options, STORED / f"{sample}-1.launch", status=2).stderr


def test_a_sweep_of_a_capture(tools):
    table = tools.heddle("sweep", "--vary=lanes=4,8", "--csv=-", STORED / "opencl-1.launch").stdout
    four, eight = (row.split(",") for row in table.splitlines()[1:])
    assert int(four[4]) > int(eight[4]) > 0, "the warp instructions"


def test_spirv(tools):
    module = compiled("kernel void test(global int *a)\n{\n    a[get_global_id(0)] = 1;\n}\n", "-g")
    sim = write("k.sim", f"{module}\ntest\n4 1 1 4 1 1 <size=12 noinit>")
    _, original = capture(tools, "check", sim)
    os.remove("k.cl")
    assert "a[get_global_id(0)]" in original["findings"][0]["locations"][0]["text"]
    assert_replays(tools, "check", original)


@pytest.mark.long
def test_what_an_unchecked_launch_has_set(tools):
    """Only zeros leave a doubt. Under `check` there is none."""
    assert kinds(round_trip(tools, "check", *state(tools, "half_set"))["findings"]) == {
        "uninitialized"}
    capture(tools, "run", "--kernel=add", *state(tools, "half_set"))
    _, [doubt] = check(tools, *captures())
    assert "has set 128 bytes of the buffer of argument 'in'" in doubt["message"]
    capture(tools, "run", "--launches=2", *state(tools, "all_set"))
    assert [path.name for path in captures()] == ["1-add.launch"]
    assert check(tools, *captures())[1] == []


def test_a_choice_of_no_launch_is_told(tools):
    result, _ = capture(tools, "run", "--kernel=other", tools.build / "examples/reverse.sim")
    assert "no launch was captured" in result.stderr and captures() == []


def test_what_nothing_has_set(tools):
    capture(tools, "run", write_sim("kernel void test(global int *a) { a[1] = a[0] + 1; }",
                                    "1 1 1 1 1 1 <size=8 noinit>"))
    assert kinds(check(tools, *captures())[1]) == {"uninitialized"}


@pytest.mark.long
@pytest.mark.parametrize("case, verb", [("views", "check"), ("variables", "run"),
                                        ("binary", "run"), ("linked", "check")])
def test_state_of_the_host(tools, case, verb):
    report = round_trip(tools, verb, *state(tools, case))
    assert kinds(finding for finding in report["findings"] if finding["kernel"]) == (
        {"out-of-bounds"} if verb == "check" else set())
    if case == "views":
        _, moved = replay(tools, "check", *captures(), "--machine=vortex-2.3")
        assert moved["launches"][0]["group_size"] == [16, 1, 1]
        assert kinds(moved["findings"]) == {"out-of-bounds"}
    elif verb == "run":
        assert MATCH in tools.heddle("check", captures()[-1]).stderr


@pytest.mark.long
@pytest.mark.parametrize("pattern", ["good_*", "freed_*"])
def test_shared_memory(tools, full, pattern):
    if not full and pattern == "good_*":
        pytest.skip("only with --full")
    command = "--", tools.build / "tests/api_shared_memory", pattern
    _, checked = reported(tools, "check", *command)
    capture(tools, "run", *command)
    findings = [replay(tools, "check", path)[1]["findings"] for path in captures()]
    assert of_kernels(sum(findings, [])) == of_kernels(checked["findings"])
    assert "address_bits=64" in tools.heddle("run", "--set=address_bits=32", captures()[0],
                                             status=2).stderr


def test_a_fault_is_captured(tools):
    sim = write_sim("kernel void test(global int *a) { a[1 << 20] = 1; }",
                    "1 1 1 1 1 1 <size=4 noinit>")
    assert kinds(round_trip(tools, "run", sim)["findings"]) == {"out-of-bounds"}


@pytest.mark.long
def test_a_crash_leaves_a_capture(tools):
    capture(tools, "run", *state(tools, "crash"), status=-9)
    _, report = replay(tools, "run", *captures(), "--timeout=0.05", status=1)
    assert kinds(report["findings"]) == {"timeout"}


def test_equal_pages_are_stored_once(tools):
    capture(tools, "run", write_sim("kernel void test(global int *a) { a[0] = 1; }",
                                    "1 1 1 1 1 1 <size=8388608 fill=7>"))
    sections = capture_files.sections_of(captures()[0].read_bytes())
    assert sum(len(content) for number, content in sections if number == PAGES) == 3 * 4096
    assert captures()[0].stat().st_size < 16 << 10


def test_a_capture_that_cannot_be_written_fails_the_run(tools):
    Path("c/1-reverse.launch").mkdir(parents=True)
    result = tools.heddle("run", "--capture=c", tools.build / "examples/reverse.sim", status=2)
    assert "1-reverse.launch: Is a directory" in result.stderr and "ran on" in result.stderr


@pytest.mark.parametrize("kind", SAMPLES)
def test_stored_captures(tools, kind):
    result, report = reported(tools, "run", STORED / f"{kind}-1.launch", status=0)
    [launch] = report["launches"]
    machine, instructions = SAMPLES[kind]
    assert MATCH in result.stderr and launch["machine"] == machine
    assert instructions in (None, launch["counters"]["warp_instructions"])


def bomb(number, size):
    return capture_files.sealed(struct.pack("<II", number, size)
                                + blob(capture_files.compressed(bytes(16 << 20))))


def move_regions(content):
    """Its first region then lies over the windows of local memory."""
    return content[:12] + struct.pack("<I", 4 << 20) + content[16:]


@pytest.mark.parametrize("damage, words", [
    (lambda file: b"", "cut short: it has only 0 bytes"),
    (lambda file: file[:-1], "cut short: it has"),
    (lambda file: file + b"\0", "its checksum is wrong"),
    (lambda file: file[:99] + bytes([file[99] ^ 1]) + file[100:], "its checksum is wrong"),
    (lambda file: b"\x7fELF" + file[4:], "not a captured launch"),
    (lambda file: capture_files.sealed(file[16:-16], 2), "has format 2, and this heddle reads up"),
    (lambda file: bomb(JOB, 2**32 - 1), "a section has a wrong size"),
    (lambda file: bomb(JOB, 4096), "a section cannot be unpacked"),
    (lambda file: bomb(PAGES, 16 << 20), "too many pages"),
    (lambda file: edited(file, JOB, lambda content: content[:-9]), "impossible arguments"),
    (lambda file: edited(file, REGIONS, move_regions), "lie outside memory"),
    (lambda file: edited(file, MEMORY, lambda content: content[:4] + b"\xff" * 4), "or missing"),
    (lambda file: edited(file, OUTPUTS, lambda _: blob(struct.pack("<II", 1, 9))), "is missing"),
])
def test_damage_is_refused(tools, damage, words):
    Path("a.launch").write_bytes(damage((STORED / "opencl-1.launch").read_bytes()))
    message = tools.heddle("run", "a.launch", status=2).stderr
    assert message.startswith("heddle: a.launch: ") and words in message


def test_a_capture_reads_and_writes_no_file_that_it_names(tools):
    secret = write("secret.h", "\n" * 4 + "the secret\n").resolve()
    file = (STORED / "opencl-1.launch").read_bytes()

    def with_source(source, *headers, machine="warp32"):
        shutil.rmtree("in", ignore_errors=True)
        recipe = struct.pack("<I", 0) + b"".join(map(text, ["", "k.cl", source, "", *headers]))
        Path("a.launch").write_bytes(edited(file, PROGRAM, lambda _: recipe))
        return tools.heddle("run", "--machine", machine, "--save-sources=in/saved", "a.launch",
                            status=None).stderr

    assert "file not found" in with_source(f'#include "{secret}"')
    quoting = with_source(f"""kernel void reverse(global int *a)
                              #line 5 "{secret}"
                              {{ a[1 << 20] = 0; }}""")
    assert f"{secret}:5" in quoting and "the secret" not in quoting
    including = f'__asm__(".incbin \\"{secret}\\""); kernel void reverse(global int *a) {{}}'
    assert "assembly outside a function" in with_source(including, machine="vortex-2.3")
    with_source("", "../out.h", "text", str(secret), "text")
    assert not Path("in/out.h").exists() and "the secret" in secret.read_text()

    elf = assemble(23, f'#line 5 "{secret}"\nunimp')
    capture(tools, "run", "--machine=vortex-2.3", elf)
    sections = capture_files.sections_of(captures()[0].read_bytes())
    Path("b.launch").write_bytes(capture_files.file_of([s for s in sections if s[0] != FILES]))
    assert "the secret" in run(tools.command, "run", *captures(), status=1).stderr
    assert "the secret" not in tools.heddle("run", "b.launch", status=1).stderr
