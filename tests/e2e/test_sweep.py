"""The points of a sweep, its table, its CSV file and its page."""
import itertools
import json
import os
import pty
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

from assembly import assemble
from sweeps import held_command, hold, rows_of, running, started, stores, wait_until
from test_page import HOSTILE, Page, chromium
from tools import write, write_sim

SOURCE = "kernel void test(global int *a) { a[get_global_id(0) * 4 % 1024] += N; }"
LAUNCH = "1024 1 1 64 1 1 <size=4096 fill=0 dump>"


def sim():
    return ["--build-options", "-DN=2", write_sim(SOURCE, LAUNCH)]


def kernels_of(tools, *arguments):
    tools.heddle("profile", "--json", "r.json", *arguments)
    return json.loads(Path("r.json").read_text())["kernels"]


def test_each_point_is_a_profile(tools):
    options = ["--machine", "warp32", "--set", "cores=7", "--set=memory_latency=90", *sim()]
    result = tools.heddle("sweep", "--vary", "cores=1,2", *options, "--vary=cache_size=4K,0",
                          "--csv", "out.csv")
    rows, table = rows_of(), [line.split() for line in result.stdout.splitlines()]
    assert [(row["cores"], row["cache_size"]) for row in rows] == list(
        itertools.product(["1", "2"], ["4K", "0"]))
    for row, line in zip(rows, table[1:], strict=True):
        [kernel] = kernels_of(tools, *options, "--set", f"cores={row['cores']}",
                              "--set", f"cache_size={row['cache_size']}")
        figures = kernel | kernel["counters"] | {"occupancy": kernel["occupancy"]["achieved"]}
        for name in list(row)[2:-3]:
            assert float(row[name]) == pytest.approx(figures[name], rel=1e-5), name
        assert list(row.values())[-3:] == [kernel["verdict"]["bound"], "true", ""]
        assert line[:3] == [row["cores"], row["cache_size"], str(kernel["cycles"])]
    best = min(rows, key=lambda row: int(row["cycles"]))
    assert f"are {best['cycles']}, at cores={best['cores']} cache_size=" in result.stderr
    assert len({row["cycles"] for row in rows}) > 1 and not stores()


def test_an_executable_has_its_own_machine(tools):
    image = assemble(23, "li a0, 100; 1: addi a0, a0, -1; bnez a0, 1b; exit")
    what = ["--machine", "vortex-2.3", image]
    result = tools.heddle("sweep", "--vary", "lanes=4,64", "--csv", "-", *what, status=1)
    good, bad = rows_of(write("out.csv", result.stdout))
    assert int(good["cycles"]) == kernels_of(tools, "--set", "lanes=4", *what)[0]["cycles"]
    assert not bad["cycles"] and "lanes" in bad["error"]


def test_a_command_with_several_kernels(tools):
    script = ["--", "sh", "-c", '"$0" gram_slow && "$1"', tools.build / "examples/gram", tools.demo]
    tools.heddle("sweep", "--vary", "cores=4", "--csv", "out.csv", *script)
    kernels = kernels_of(tools, "--set", "cores=4", *script)
    assert len(kernels) > 1 and rows_of()[0]["cycles"] == str(sum(k["cycles"] for k in kernels))


def test_counters_only(tools):
    result = tools.heddle("sweep", "--vary", "lanes=8,32", "--counters-only", "--csv", "out.csv",
                          "--html", "page.html", *sim())
    narrow, wide = rows_of()
    assert int(narrow["warp_instructions"]) == 4 * int(wide["warp_instructions"])
    assert not wide["cycles"] and "cycles" not in result.stdout
    assert "instructions by lanes" in Path("page.html").read_text()


def test_keys_that_fit_only_with_varied_ones(tools):
    what = ["--machine", "vortex-2.3", "--set", "cores=1024", "--set", "warps=32", *sim()]
    tools.heddle("profile", *what, status=2)
    tools.heddle("sweep", "--vary", "cores=1", *what)


def test_points_run_at_once(tools):
    command, gates = held_command(tools), [hold(f"cores={cores}") for cores in (1, 2, 3)]
    with running(tools, "--threads", "3", "--vary", "cores=1,2,3,4", *command) as sweep:
        wait_until(lambda: len(started()) == 3)
        assert sorted(started()) == ["cores=1", "cores=2", "cores=3"]
        for gate in gates:
            gate.unlink()
        assert len(sweep.communicate()[0].splitlines()) == 5 and sweep.returncode == 0


def test_a_failed_point_says_why(tools):
    write("host", """#!/bin/sh
        case $HEDDLE_SET in
        *=1) echo working >&2; echo no such input >&2; exit 3 ;;
        *=2) kill -SEGV $$ ;;
        *=3) exit 0 ;;
        *=4) exit 7 ;;
        *=5) exec "$1" "$2" -DN=100000000 4 1 1 1 1 ;;
        esac
        exec "$1" "$2" -DN=0 4 1 1 1 1""").chmod(0o755)
    source = write("k.cl", "kernel void test(global int *in, global int *out) { out[N] = 1; }")
    result = tools.heddle("sweep", "--vary", "cores=1,2,3,4,5,6", "--csv", "out.csv", "--",
                          "./host", tools.host, source, status=1)
    reasons = ["exit status 3: no such input", "Segmentation fault", "no kernel was launched",
               "exit status 7", ".cl:1: kernel test, work-item (0, 0, 0): out-of-bounds write"]
    for reason, row, line in zip(reasons, rows_of(), result.stdout.splitlines()[1:]):
        assert reason in row["error"] and reason in line and not row["cycles"]
    assert int(rows_of()[5]["cycles"]) and "5 of 6 points failed" in result.stderr
    assert not stores()


def test_a_timeout_fails_only_its_point(tools):
    endless = write_sim("kernel void test(volatile global int *a) {"
                        "    while (get_max_sub_group_size() == 8) a[0]++; }",
                        "32 1 1 32 1 1 <size=4 fill=0>")
    tools.heddle("sweep", "--vary", "lanes=8,16", "--timeout", "0.5", "--csv", "out.csv", endless,
                 status=1)
    assert [bool(row["error"]) for row in rows_of()] == [True, False]


@pytest.mark.parametrize("arguments, message", [
    ("", "give a key and its values"), ("k.sim", "give a key and its values"),
    ("--vary cores=1", "give either"), ("k.sim --vary", "--vary needs a value"),
    ("--vary cores k.sim", "expected KEY=A,B,C"),
    ("--vary coers=1 k.sim", "did you mean 'cores'"),
    ("--vray cores=1 k.sim", "did you mean '--vary'"),
    ("--vary cores=1 --machin x k.sim", "did you mean '--machine'"),
    ("--vary cores=1,,2 k.sim", "--vary cores: cores must be a whole number"),
    ("--vary cores=1,2,1 k.sim", "'1' is given twice"),
    ("--vary cores=1 --vary cores=2 k.sim", "in one list"),
    ("--vary cores=MANY --vary warps=MANY k.sim", "at most 100000 points"),
    ("--vary cores=1 --json r.json k.sim", "--json is for a single"),
    ("--vary cores=1 --assume-lockstep k.sim", "is for `heddle check`"),
    ("--vary cores=1 --threads 0 k.sim", "--threads: expected a number"),
    ("--vary cores=1 --tasks 2 k.sim", "--tasks is for --slurm"),
    ("--vary cores=1 --slurm --tasks 1001 k.sim", "from 1 to 1000"),
    ("--vary cores=1 --slurm k.sim", "package slurm-client"),
    ("--vary cores=1 none.sim", "cannot read none.sim"),
    ("--vary cores=1 -- ./none", "cannot run ./none"),
    ("--vary cores=1 --state k.cl k.sim", "cannot keep finished points"),
    ("--vary cores=1 --csv k.cl k.sim", "would overwrite"),
    ("--vary cores=1 --csv mine.csv k.sim", "not from a sweep"),
    ("--vary cores=1 --html mine.csv k.sim", "would overwrite"),
    ("--vary cores=1 --csv x --html x k.sim", "a name of its own"),
    ("--vary cores=1 --csv none/x k.sim", "cannot write"),
], ids=lambda text: text[:50])
def test_refusals(tools, arguments, message):
    sim()
    write("mine.csv", "cores,cycles\n1,2\n")
    words = arguments.replace("MANY", ",".join(map(str, range(1, 400)))).split()
    result = tools.heddle("sweep", *words, status=2, env={"PATH": "/nonexistent"})
    assert message in result.stderr and not result.stdout
    assert sorted(os.listdir()) == ["k.cl", "k.sim", "mine.csv"]


def test_help(tools):
    options = set(re.findall(r"^  (--[a-z]+)", tools.heddle("sweep", "--help").stdout, re.M))
    manual = (Path(__file__).parents[2] / "docs/sweep.md").read_text()
    assert {"--vary", "--slurm"} <= options and all(f"`{option}" in manual for option in options)


def test_its_own_files_are_replaced(tools):
    for keys in "cores=1,2", "lanes=8":
        result = tools.heddle("sweep", "--quiet", "--vary", keys, "--csv", "out.csv",
                              "--html", "page.html", *sim())
    assert [row["lanes"] for row in rows_of()] == ["8"] and result.stdout + result.stderr == ""


def test_progress_bar_on_a_terminal(tools):
    command, gate = held_command(tools), hold("cores=2")
    master, terminal = pty.openpty()
    with subprocess.Popen([tools.command, "sweep", "--vary", "cores=1,2", *map(str, command)],
                          stdout=subprocess.DEVNULL, stderr=terminal) as sweep:
        os.close(terminal)
        shown = b""
        try:
            while b"[##########----------] 1 of 2, " not in shown:
                shown += os.read(master, 4096)
        finally:
            gate.unlink()
        while b"\r\x1b[Kheddle: the fewest" not in shown:
            shown += os.read(master, 4096)
    os.close(master)
    assert sweep.returncode == 0


def test_text_stays_text(tools):
    names = ["=1+1", '@"x"', "a\x1b[2Jb"]
    result = tools.heddle("sweep", "--vary", "description=" + ",".join(names), "--csv", "out.csv",
                          "--", "sh", "-c", r"printf '=cmd|x, \033y\n' >&2; exit 2", status=1)
    assert [row["description"] for row in rows_of()] == ["'=1+1", "'@\"x\"", names[2]]
    assert rows_of()[0]["error"] == "'=cmd|x, ?y" and "\x1b" not in result.stdout


def test_page_in_chromium(tools):
    tools.heddle("sweep", "--vary", "cores=1,2,4", "--vary", "max_group_size=32,64",
                 "--vary", f"description=plain,{HOSTILE}", "--csv", "out.csv",
                 "--html", "page.html", *sim(), status=1)
    page = Page(chromium("--dump-dom", "--window-size=1400,1400", "--screenshot=page.png"))
    assert HOSTILE in page.text and not {"script", "img", "link", "iframe"} & page.tags.keys()
    assert not [name for name, _ in page.attributes if name.startswith(("on", "src", "href"))]
    classes = Counter(page.values("class"))
    assert (classes["plot"], classes["heat"], classes["why"], page.tags["tr"]) == (3, 3, 6, 13)
    assert (classes["failed"], page.tags["circle"]) == (3 + 2, 3 + 1 + 2)
    for row in rows_of():
        cell = f"cores={row['cores']} max_group_size={row['max_group_size']}: "
        assert cell + (f"{int(row['cycles']):,}" if row["cycles"] else "failed") in page.text
    assert not re.search(r"\b(nan|inf)\b", Path("page.html").read_text())

    colours = Counter(Image.open("page.png").convert("RGB").getdata())
    curve, failed_cell = (0x25, 0x63, 0xc9), (0xb4, 0xbc, 0xc9)
    assert colours[curve] > 300 and colours[failed_cell] > 10000
