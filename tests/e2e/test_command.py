"""The heddle command: its options, reports and exit statuses, and what it does with bad input."""
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from tools import TESTS, dumped, run, write, write_sim

DOUBLE = "kernel void test(global int *a) { a[get_global_id(0)] *= 2; }"
FOUR = "4 1 1\n2 1 1\n<size=16 range=1:1:4 dump>"


def test_help_and_version(tools):
    assert "examples:" in tools.heddle("--help").stdout
    assert re.fullmatch(r"heddle \d+\.\d+\.\d+\n", tools.heddle("--version").stdout)
    assert "usage:" in tools.heddle(status=2).stderr


def test_each_verb_has_its_own_help(tools):
    usage = tools.heddle("--help").stdout
    verbs = set(re.findall(r"^(?:usage:| {6}) heddle ([a-z]+)", usage, re.M))
    helps = {verb: tools.heddle(verb, "--help").stdout for verb in verbs}
    assert {"dis", "demo"} < verbs
    assert [verb for verb in verbs if f"usage: heddle {verb}" not in helps[verb]] == []

    # Of the options that these share, each lists those that it does not refuse.
    listed = {verb: set(re.findall(r"^  (--[a-z-]+)", helps[verb], re.M))
              for verb in ("run", "check", "profile")}
    words = {"--assume-lockstep": [], "--counters-only": [], "--no-sampling": [],
             "--model-clock": [], "--perfetto": ["timeline"], "--commands": ["file"]}
    assert (listed["check"] | listed["profile"]) - listed["run"] <= {*words, "--allow-no-launch"}
    for verb, options in listed.items():
        for option, value in words.items():
            result = tools.heddle(verb, option, *value, "--allow-no-launch", "--", "true",
                                  status=0 if option in options else 2)
            assert (f"{option} is for" in result.stderr) == (option not in options)


def test_demo(tools):
    result = tools.heddle("run", "--", tools.demo)
    assert "rogue-gt7600" in result.stderr
    assert re.search(r"count_steps +\d+ +\d+ +\d+\.\d%", result.stderr)


def test_icd_works_without_the_command(tools):
    vendors = {"OCL_ICD_VENDORS": str(tools.build / "etc/OpenCL/vendors")}
    assert run(tools.demo, env=vendors).stderr == ""
    result = run(*tools.foreign, "clinfo",
                 env=vendors | {"HEDDLE_MACHINE": "warp32", "HEDDLE_SET": "cores=3,lanes=8"})
    assert re.search(r"Max compute units +3\n", result.stdout)
    result = run(tools.demo, env=vendors | {"HEDDLE_SET": "lanes=0"}, status=1)
    assert "HEDDLE_SET: lanes must be" in result.stderr


@pytest.mark.parametrize("place", ["a b", "a:b;c"])
def test_build_tree_can_move(tools, place):
    for folder in "bin", "lib", "libexec":
        shutil.copytree(tools.build / folder, Path(place) / folder)
    heddle = f"{place}/bin/heddle"
    assert "count_steps" in run(heddle, "run", "--", tools.demo).stderr
    assert "right" in run(heddle, "run", "--", tools.build / "examples/qpu_sgemm", "32").stdout
    script = 'ls "${LD_LIBRARY_PATH%%[:;]*}"'
    assert "libvortex.so" in run(heddle, "run", "--machine=vortex-2.3", "--", "sh", "-c",
                                 script).stdout


def test_report_covers_child_processes_in_order(tools):
    write("k.cl", DOUBLE.replace("*a)", "*a, global int *b)"))
    script = '"$0" k.cl "" 4 8 1 8 1 && cd / && "$0" "$OLDPWD/k.cl" "" 4 40 1 40 1'
    _, report = tools.report("--machine", "warp32", "--", "sh", "-c", script, tools.host)
    assert report["format"] == 1 and report["findings"] == []
    first, second = report["launches"]
    assert (first["kernel"], first["machine"]) == ("test", "warp32")
    assert (first["global_size"], second["global_size"]) == ([8, 1, 1], [40, 1, 1])
    per_item = first["counters"]["warp_instructions"]
    assert first["counters"]["lane_instructions"] == 8 * per_item > 0
    assert second["counters"] == {"warp_instructions": 2 * per_item,
                                  "lane_instructions": 40 * per_item, "atomic_operations": 0}


def test_counters_do_not_depend_on_threads_and_lanes_see_the_same_work(tools):
    sim = write_sim((TESTS / "kernels/control.cl").read_text(),
                    "9600 1 1 48 1 1 <size=38400 noinit>")

    def counters(*options):
        return tools.report(*options, sim)[1]["launches"][0]["counters"]

    wide, narrow = counters("--threads", 1), counters("--set", "lanes=1")
    assert wide == counters("--threads", 3)
    assert wide["lane_instructions"] == narrow["lane_instructions"] == narrow["warp_instructions"]
    assert wide["lane_instructions"] / 32 < wide["warp_instructions"] < narrow["warp_instructions"]


def test_command_keeps_its_streams_and_status(tools):
    script = "cat; echo oops >&2; exit 7"
    result = tools.heddle("run", "--", "sh", "-c", script, stdin=b"in", status=7)
    assert (result.stdout, result.stderr) == ("in", "oops\n")
    tools.heddle("run", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    assert tools.heddle("run", "--quiet", "--", "true").stderr == ""
    assert "no kernel was launched" in tools.heddle("run", "--", "true").stderr


def test_leaves_no_temporary_files(tools):
    os.mkdir("temporary")
    tools.heddle("run", write_sim(DOUBLE, FOUR), env={"TMPDIR": str(Path("temporary").resolve())})
    assert os.listdir("temporary") == []


@pytest.mark.parametrize("arguments, message", [
    ("rnu", "did you mean 'run'"),
    ("run", "give either"),
    ("run --", "give either"),
    ("run /bin/true", "put `--` before it"),
    ("run --machin warp32 -- true", "did you mean '--machine'"),
    ("run --machine warp23 -- true", "did you mean 'warp32'"),
    ("run --machine vortex-2.2 -- true", "did you mean 'vortex-2.3'"),
    ("run --machine -- true", "--machine needs a value"),
    ("run --set lanes=65 -- true", "lanes must be a whole number from 1 to 64"),
    ("run --set lane=4 -- true", "did you mean 'lanes'"),
    ("run --set lanes -- true", "expected KEY=VALUE"),
    ("run --threads 0 -- true", "--threads: expected a number"),
    ("run --timeout nan -- true", "--timeout: expected a positive number"),
    ("run --engine turbo -- true", "not 'turbo'"),
    ("run --json none/r.json -- true", "cannot write none/r.json"),
    ("run -- ./absent", "cannot run './absent'"),
    ("run absent.sim", "cannot read absent.sim"),
    ("machines a b", "usage:"),
    ("demo now", "usage:"),
    ("profile --perfetto t --counters-only -- true", "--perfetto needs cycles"),
    ("run --quiet=1 -- true", "--quiet takes no value"),
    ("run --json= -- true", "--json needs a value"),
    ("run --help --jsno r.json", "did you mean '--json'"),
    ("run -html r.html -- true", "unknown option '-html' (did you mean '--html'?)"),
    ("run -: -- true", "unknown option '-:'"),
    ("run --trace core=0 -- true", "give either"),
    ("as a.s -o", "-o needs a value"),
    ("as a.s b.s", "unexpected 'b.s'"),
    ("as --machine warp32 a.s", "warp32 is no VideoCore"),
])
def test_bad_usage(tools, arguments, message):
    errors = tools.heddle(*arguments.split(), status=2).stderr
    assert message in errors and errors.count("\n") == 1


@pytest.mark.parametrize("verb, option", [
    ("run", "--quiet"), ("check", "--suppressions"), ("profile", "--timeout"), ("dis", "--machine"),
    ("analyze", "--registers"), ("cc", "--machine"), ("as", "--machine"), ("diff", "--fail-above"),
    ("machines", "--help")])
def test_an_abbreviation_is_a_typo(tools, verb, option):
    """Else a new option could change what a script means."""
    for words in [option[:-1], "1"], [option[:-1] + "=1"]:
        assert f"unknown option '{option[:-1]}' (did you mean '{option}'?)" in \
            tools.heddle(verb, *words, status=2).stderr
    assert tools.heddle(verb, "-h").stdout == tools.heddle(verb, "--help").stdout != ""


@pytest.mark.parametrize("env", [{}, {"POSIXLY_CORRECT": "1"}])
def test_ways_to_write_options(tools, env):
    sim = write_sim(DOUBLE, FOUR)
    tools.heddle("run", "--set=lanes=2", sim, "--json=--r", "--machine", "warp32", env=env)
    assert json.loads(Path("--r").read_text())["launches"][0]["machine"] == "warp32"
    assert tools.heddle("run", "--", "echo", "--json", "--", "-h", env=env).stdout == \
        "--json -- -h\n"
    tools.heddle("as", "-oa.bin", "--machine=videocore6", "--", write("-a.s", "nop"), env=env)
    assert tools.heddle("dis", "--machine", "videocore6", "--", "a.bin").stdout.startswith("nop")
    write("k.c", "int main(void) { return A + B - 3; }")
    tools.heddle("cc", "-DA=1", "k.c", "-Wall", "-D", "B=2", "-ok.elf", "-O1", env=env)
    tools.heddle("run", "k.elf")


def test_a_file_that_is_no_image_gets_advice(tools):
    tools.heddle("as", write("a.s", "nop\nnop\n"), "-o", "a.bin")
    for path, advice in [(write("k.cl", DOUBLE), "heddle analyze"), ("a.s", "heddle as"),
                         (write("k.c", "int x;"), "heddle cc"), ("a.bin", "a host program")]:
        assert advice in tools.heddle("run", path, status=2).stderr


@pytest.mark.parametrize("clang, status", [("/bin/true", 0), ("/bin/false", 1)])
def test_a_compiler_that_fails_in_silence_is_named(tools, clang, status):
    result = tools.heddle("run", write_sim(DOUBLE, FOUR), env={"HEDDLE_CLANG": clang}, status=2)
    assert f"{clang} has ended with status {status}" in result.stderr


def test_machines_print_as_files_that_load(tools):
    names = [line.split()[0] for line in tools.heddle("machines").stdout.splitlines()]
    assert {"rogue-gt7600", "warp32"} <= set(names)
    for name in names:
        text = tools.heddle("machines", name).stdout
        Path("m.ini").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        assert f"name = {name}\n" in tools.heddle("machines", "m.ini").stdout
    _, report = tools.report("--machine", write("m.ini", tools.heddle("machines", "warp32").stdout),
                             write_sim(DOUBLE, FOUR))
    assert report["launches"][0]["machine"] == "warp32"


def test_a_hash_starts_a_comment_except_in_a_text(tools):
    text = tools.heddle("machines", "warp32").stdout
    write("m.ini", text.replace("lanes = 32", "lanes = 16\t# " + "half " * 99)
          .replace("name = warp32", "name = card #2 ; mine"))
    printed = tools.heddle("machines", "m.ini").stdout
    assert "\nlanes = 16\n" in printed and printed.startswith("name = card #2\n")


def test_stored_machine_file_still_loads(tools):
    printed = tools.heddle("machines", TESTS / "stored/machine-1.ini").stdout
    assert "lanes = 12\n" in printed and "local_memory = 20480\n" in printed


@pytest.mark.parametrize("old, new, message", [
    ("lanes = 32", "lanes = many", "m.ini:9: lanes must be a whole number"),
    ("lanes = 32", "lanse = 32", "m.ini:9: unknown key 'lanse' (did you mean 'lanes'?)"),
    ("lanes = 32", "lanes", "m.ini:9: expected 'KEY = VALUE'"),
    ("lanes = 32", "cores = 32", "m.ini:9: cores is already set on line 7"),
    ("lanes = 32", "", "m.ini: key 'lanes' is missing"),
    ("name = warp32", "name =" + " " * 150 + "#" * 99, "at most 199 characters"),
    ("lanes = 32", "\0", "m.ini: not a text file"),
])
def test_bad_machine_file(tools, old, new, message):
    write("m.ini", tools.heddle("machines", "warp32").stdout.replace(old, new))
    assert message in tools.heddle("run", "--machine", "m.ini", "--", "true", status=2).stderr


def test_sim_file_finds_its_source_and_takes_comments(tools):
    write("sub/k.cl", '#include "twice.h"')
    write("sub/twice.h", DOUBLE)
    sim = write("sub/k.sim", "# Note\r\nk.cl test # more\r\n2 1 1 1 1 1 <size=8 dump>\r\n3 -4")
    assert dumped(tools.heddle("run", sim).stdout) == ["6", "-8"]


def test_sim_file_may_quote_the_name_of_its_source(tools):
    write("my #1 <k>.cl", DOUBLE)
    sim = write("k.sim", f'"my #1 <k>.cl" test {FOUR}')
    assert dumped(tools.heddle("run", sim).stdout) == ["2", "4", "6", "8"]


@pytest.mark.parametrize("launch, message", [
    ("4 1\n", "k.sim:3: error: expected three global sizes"),
    ("4 1 1\n3 1 1\n<size=16 fill=0>", "k.sim:4: error: the group size 3 does not divide"),
    ("1024 1 1\n1024 1 1\n<size=16 fill=0>", "rogue-gt7600 allows 512 work-items"),
    ("4 1 1\n2 1 1", "argument 'a': the file ends here"),
    ("4 1 1\n2 1 1\n<size=16 fil=0>", "k.sim:5: error: argument 'a': unknown word 'fil=0'"),
    ("4 1 1\n2 1 1\n<fill=0>", "size=BYTES is missing"),
    ("4 1 1\n2 1 1\n<size=15 fill=0>", "no whole number of int"),
    ("4 1 1\n2 1 1\n<size=16>\n1 2 3", "found 3 of 4 values"),
    ("4 1 1\n2 1 1\n<size=16>\n1 2 3 x", "k.sim:6: error: argument 'a': expected a value"),
    ("4 1 1\n2 1 1\n<size=16 range=0:0:3>", "the range has"),
    ("4 1 1\n2 1 1\n<size=99999999996 fill=0>", "bytes for such a buffer"),
    ("4 1 1\n2 1 1\n<size=16 fill=0>\n<size=4>", "k.sim:6: error: unexpected '<'"),
])
def test_bad_sim_file(tools, launch, message):
    errors = tools.heddle("run", write_sim(DOUBLE, launch), status=2).stderr
    assert message in errors and errors.count("\n") == 1


def test_users_text_stays_text(tools):
    write_sim('#line 1 "\\033[31m\\"\\377.cl"\nkernel void test(global int *a) { *a = 1; }',
              "1 1 1 1 1 1 <null>")
    result = tools.heddle("run", "--json", "/dev/stdout", "k.sim", status=1)
    assert "\033" not in result.stderr
    assert json.loads(result.stdout)["findings"][0]["locations"][0]["file"].startswith('\033[31m"')
