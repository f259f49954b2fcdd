"""Where outputs go, and what they must not replace."""
import json
import os
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from tools import run, write, write_sim

STORE = "kernel void test(global int *a) { *a = 1; }"


def test_output_follows_links_and_goes_into_streams(tools):
    write("sub/old", "")
    for target, name in [("old", "sub/link"), ("sub/link", "link"), ("new", "sub/dangling")]:
        os.symlink(target, name)
    tools.heddle("run", "--json", "link", "--sarif", "sub/dangling", "--", "true")
    assert Path("link").is_symlink() and Path("sub/link").is_symlink()
    assert '"launches"' in Path("sub/old").read_text() and '"runs"' in Path("sub/new").read_text()
    run("sh", "-c", '"$0" run --json /dev/stdout -- echo first >output', tools.command)
    assert Path("output").read_text().startswith('first\n{"format"')
    assert "No space left" in tools.heddle("run", "--json", "/dev/full", "--", "true",
                                           status=2).stderr


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_what_follows_a_report_on_stdout_does_not_overwrite_it(tools, name):
    script = '{ echo first; "$0" run --json "$1" -- true; echo last; } >output'
    run("sh", "-c", script, tools.command, name)
    first, *report, last = Path("output").read_text().splitlines()
    assert (first, json.loads("".join(report))["format"], last) == ("first", 1, "last")
    assert os.listdir() == ["output"]


def test_stdout_may_be_a_socket_that_does_not_block(tools):
    ours, theirs = socket.socketpair()
    theirs.setblocking(False)
    process = subprocess.Popen([tools.command, "as", write("a.s", "nop\n" * 99999)], stdout=theirs)
    theirs.close()
    assert (len(ours.makefile().readlines()), process.wait()) == (99999, 0)


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize("arguments, message", [
    ("as code -o ./code", "would overwrite 'code'"),
    ("as code -o link", "would overwrite 'code'"),
    ("analyze --json k.cl other.cl", "would overwrite the source 'k.cl'"),
    ("cc -o k.cl other.cl", "would overwrite the source 'k.cl'"),
    ("run --json k.cl k.sim", "would overwrite the source 'k.cl'"),
    ("run --json k.sim k.sim", "would overwrite 'k.sim'"),
    ("run --html code -- ./code", "would overwrite './code'"),
    ("check --sarif empty --suppressions empty k.sim", "would overwrite 'empty'"),
    ("run --json new --html ./new k.sim", "would overwrite './new'"),
    ("run --json --quiet k.sim", "--json needs a value"),
    ("run --machine card --json card k.sim", "would overwrite 'card'"),
    ("run --json host.py -- python3 host.py", "would overwrite the source 'host.py'"),
    ("run --json config.json -- cat config.json", "'config.json', which is no JSON report"),
    ("run --json link -- touch ran", "'link', which is no JSON report"),
    ("check --html page.html k.sim", "'page.html', which is no HTML report"),
    ("check --sarif other.sarif k.sim", "'other.sarif', which is no SARIF report"),
    ("profile --perfetto config.json k.sim", "'config.json', which is no timeline"),
    ("profile --perfetto new --json new k.sim", "would overwrite 'new'"),
    ("diff --html page.html old old", "'page.html', which is no HTML report"),
    ("diff --html old empty old", "would overwrite 'old'"),
    ("diff --html old empty config.json", "empty:1:0: this is no JSON"),
    ("analyze --json config.json k.cl", "'config.json', which is no analysis"),
    ("run --json new/ -- touch ran", "Is a directory"),
    ("run --json code/new -- touch ran", "Not a directory"),
    ("run --json old --set lanes=0 -- true", "lanes must be"),
    ("run --json old -- ./absent", "cannot run './absent'"),
    ("check --json old --sarif new bad.sim", "bad.sim:1: error"),
    ("profile --html old absent.sim", "cannot read absent.sim"),
])
def test_a_refusal_changes_no_file(tools, arguments, message):
    write_sim(STORE, "1 1 1 1 1 1 <size=4> 0")
    for name, text in {"other.cl": STORE, "code": "nop", "empty": "", "old": "",
                       "config.json": '{"n": 5}', "page.html": "<!doctype html><title>mine</title>",
                       "other.sarif": '{"runs": [{"tool": {"driver": {"name": "other"}}}]}',
                       "bad.sim": "k.cl test 1", "host.py": "",
                       "card": tools.heddle("machines", "warp32").stdout}.items():
        write(name, text)
    os.symlink("code", "link")
    before = files()
    assert message in tools.heddle(*arguments.split(), status=2).stderr
    assert files() == before


WRITERS = ["run k.sim --json", "run k.sim --html", "run k.sim --sarif", "analyze k.cl --json",
           "profile k.sim --perfetto"]


@pytest.mark.parametrize("first", WRITERS)
def test_a_report_replaces_only_its_own_format(tools, first):
    write_sim(STORE, "1 1 1 1 1 1 <size=4> 0")
    tools.heddle(*first.split(), "out")
    for second in WRITERS:
        before = os.stat("out").st_ino
        tools.heddle(*second.split(), "out", status=0 if second == first else 2)
        assert (os.stat("out").st_ino != before) == (second == first)


def test_a_report_that_a_tool_has_laid_out_anew_is_still_replaced(tools):
    report = tools.report("--", "true")[1]
    write("report.json",
          "\ufeff" + json.dumps(report, indent=4, sort_keys=True).replace("\n", "\r\n"))
    assert tools.report("--", "true")[1] == report


def test_a_report_spares_a_file_that_the_command_has_made(tools):
    result = tools.heddle("run", "--json", "out", "--", "sh", "-c", "echo mine >out", status=2)
    assert "would overwrite 'out'" in result.stderr and Path("out").read_text() == "mine\n"


def test_a_report_may_not_replace_the_file_that_is_stdout_for_another(tools):
    script = '"$0" run --json - --sarif both -- true >both'
    assert "would overwrite" in run("sh", "-c", script, tools.command, status=2).stderr


def test_an_analysis_on_stdout_is_only_json(tools):
    output = tools.heddle("analyze", "--json", "-", write("k.cl", STORE)).stdout
    assert json.loads(output)["kernels"][0]["kernel"] == "test"


def test_dis_says_that_it_writes_no_report(tools):
    result = tools.heddle("dis", "--json", "new", write("a.txt", "0x3c003186bb800000"))
    assert "writes no report" in result.stderr and result.stdout.startswith("nop")


def test_a_commands_own_status_2_is_no_refusal(tools):
    assert tools.report("--", "sh", "-c", "exit 2", status=2)[1]["launches"] == []


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_replaced_file_keeps_its_permissions(tools, mode):
    write("report.json", "").chmod(mode)
    tools.report("--", "true")
    assert stat.S_IMODE(os.stat("report.json").st_mode) == mode
