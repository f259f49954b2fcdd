"""The manual and the man page say what the program does.

A `console` block has commands after `$ `, each with its output, in which `...` stands for anything
and lines may be wrapped. A command whose output shows an error must exit with 1, and any other with
0. A block of source that starts with a file's name in a comment is that file."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tools import LLVM, TESTS, run, write

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md",
         ROOT / "bench/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"\bheddle [a-z-]|^(\$|make) ", re.M)


def pages_with(text, marks=lambda page: ()):
    return pytest.mark.parametrize("page", [pytest.param(page, id=page.name, marks=marks(page))
                                            for page in PAGES if text in page.read_text()])


def steps_in(text):
    """The commands of a `console` block, each with the output that it shows."""
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", text, flags=re.M)[1:]]


def marks_of(page):
    commands = "\n".join(re.findall(r"^\$ (.*)", page.read_text(), re.M))
    if "icpx " in commands:
        return [pytest.mark.skipif(not shutil.which("icpx"), reason="needs DPC++")]
    return [pytest.mark.long] if re.search("heddle sysroot|--slurm", commands) else []


def imitate_checkout(build):
    """Commands may write among the examples, so those are a copy."""
    shutil.copytree(build / "examples", "build/examples", ignore=shutil.ignore_patterns("CMake*"))
    for name in "bin", "lib", "etc":
        Path("build", name).symlink_to(build / name)
    # The library as `make install` offers it; tests/install tries the real file.
    write("heddle.pc", f"Name: heddle\nDescription:\nVersion: 0\nCflags: -I{ROOT}/include\n"
                       f"Libs: -L{build}/lib -lheddle -Wl,-rpath,{build}/lib\n")


def check_make(command):
    """These take minutes, so this only sees that their goals exist. CI runs them."""
    words = command.partition("#")[0].removeprefix("sudo ").split()
    run("make", "--dry-run", "-C", ROOT, *words[1:])


def check_command(tools, script, shown):
    result = subprocess.run([*tools.foreign, "bash", "-e", "-o", "pipefail", "-c", script],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            timeout=300)
    assert result.returncode == int(": error: " in shown), f"{script}\n{result.stdout[-4000:]}"
    pieces = [re.escape(" ".join(piece.split())) for piece in shown.split("...")]
    assert re.search(".*".join(pieces), " ".join(result.stdout.split())), result.stdout[-4000:]


@pages_with("```console", marks_of)
def test_commands(tools, page, monkeypatch, request):
    imitate_checkout(tools.build)
    monkeypatch.setenv("PKG_CONFIG_PATH", os.getcwd())
    if page.name != "README.md":
        monkeypatch.setenv("PATH", f"{tools.command.parent}:{os.environ['PATH']}")
        monkeypatch.chdir("build/examples")
    setup = ""
    for language, text in BLOCK.findall(page.read_text()):
        if name := re.match(r"(?://|#) (\w+\.\w+)\n", text):
            write(name[1], text)
        for command, shown in steps_in(text) if language == "console" else []:
            command = re.sub(r"\b(clang|llvm-\w+)-19\b", rf"\1-{LLVM}", command)
            if "--slurm" in command:
                request.getfixturevalue("slurm")
            if folder := re.fullmatch(r"heddle sysroot (\w+)", command):
                # The fixture runs this command once for all tests, since it downloads 150 MB.
                Path(folder[1]).symlink_to(request.getfixturevalue("sysroot"))
            elif re.match("(sudo )?make (?!-f )", command):
                check_make(command)
            elif re.match("(cd|export) ", command):
                setup += command + "\n"
            elif not command.startswith("sudo apt install ./build/heddle_"):  # see tests/install
                check_command(tools, setup + command, shown)


@pages_with("```")
def test_no_command_escapes_that(page):
    for language, text in BLOCK.findall(page.read_text()):
        assert language in ("console", "text", "json", "c")
        assert text.startswith("$ ") if language == "console" else not COMMAND.search(text), text


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles}


@pages_with("](")
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (name, anchor)


def test_readme_lists_every_page():
    assert [page for page in PAGES[1:]
            if f"({page.relative_to(ROOT)})" not in PAGES[0].read_text()] == []


def test_man_page_and_manual_have_what_help_has(tools):
    man = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0", ROOT / "docs/heddle.1")
    assert man.stderr == ""
    names = re.compile(r"--[a-z][a-z-]+|(?<=  heddle )[a-z]+(?=[ |\n])")
    helps = [tools.heddle(*verb.split(), "--help").stdout
             for verb in ("", "run", "check", "profile", "diff")]
    known = set(names.findall("".join(helps)))
    assert {"demo", "--sarif", "--perfetto"} <= known
    for text in man.stdout, (ROOT / "docs/command.md").read_text():
        assert known - set(re.findall(r"[a-z-]+", text)) <= {"--help", "--version"}
    assert set(re.findall(r"--[a-z][a-z-]+", man.stdout)) <= known


def test_demo_keeps_its_own_settings(tools):
    result = tools.heddle("demo", env={"HEDDLE_MACHINE": "warp32", "HEDDLE_SET": "lanes=1"})
    assert re.findall(r"heddle: (?:ran|profile) on ([\w.-]+)", result.stderr) == [
        *["rogue-gt7600"] * 3, "vortex-2.3", "videocore6"]


def test_demo_fails_with_a_step(tools):
    without_clang = {"HEDDLE_CLANG": "/bin/false", "HEDDLE_CACHE": "off"}
    result = tools.heddle("demo", env=without_clang, status=2)
    assert "that step of the demo has failed" in result.stderr
