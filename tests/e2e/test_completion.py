"""Completion, in bash and in zsh."""
import re
from pathlib import Path

import pytest

from tools import TESTS, run, write

PACKAGING = TESTS.parent / "packaging"
OFFERS = {
    "d": "debug demo diff dis", "--v": "--version",
    "run --s": "--sarif --save-sources --set --source --suppressions --sysroot",
    "run --p": "--plugin", "profile --p": "--perfetto --plugin", "debug --g": "--gdb",
    "profile --tr": "--trace", "dis --s": "--set",
    "analyze --g": "--global-size --group-size", "diff --f": "--fail-above",
    "check --machine vortex-2": "vortex-2.0 vortex-2.1 vortex-2.3",
    "run --engine=n": "native", "run --set lan": "lanes=", "run --set l2_s": "l2_size=",
    "sweep --vary stack": "stack_size=", "machines wa": "warp32",
    "sysroot --arch arm": "arm64 armhf",
    "run -- getopt": "getopt getopts", "run -- true --s": "",
}
# An interactive zsh on a terminal of its own, in which Tab shows each match between marks.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "source ./setup"
for line in "$@"; do
    zpty -wn shell "heddle $line"$'\t\C-a\C-k'
    zpty -r shell output '*<end>*'
    print -r -- $output
done
"""
SETUP = r"""
fpath=($PWD $fpath); autoload -U compinit; compinit -u -D
compadd() {
    local -a matches; local ending=${@[(i)-S]}
    ((${@[(I)-[OAD]]})) && { builtin compadd "$@"; return }
    builtin compadd -O matches "$@"
    for match in $matches; print -r -- "<match>$match${(M)@[ending + 1]:#=}</match>"
    builtin compadd "$@"
}
complete_and_tell() { _main_complete; compstate[list]= compstate[insert]=; print '<end>' }
zle -C tell complete-word complete_and_tell; bindkey -e; bindkey '^I' tell
"""


@pytest.mark.parametrize("line, offers", [*OFFERS.items(), ("run file", "")])
def test_bash(tools, line, offers):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _heddle "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    result = run("bash", "-c", script, PACKAGING / "heddle.bash", tools.command,
                 *line.replace("=", " = ").split())
    assert (sorted(set(result.stdout.split())), result.stderr) == (offers.split(), "")


def test_zsh(tools):
    Path("_heddle").symlink_to(PACKAGING / "heddle.zsh")
    write("setup", f"path=({tools.build}/bin $path)\n{SETUP}")
    write("kernel.sim", "")
    expected = {**OFFERS, "check ker": "kernel.sim", "diff --html=ker": "kernel.sim", "demo k": ""}
    answers = run("zsh", "-fc", ZSH, "zsh", *expected, env={"TERM": "dumb"}, timeout=30).stdout
    for (line, offers), answer in zip(expected.items(), answers.split("<end>")[:-1], strict=True):
        matches = set(re.findall("<match>(.*?)</match>", answer))
        assert sorted(re.sub("^(-.*)=$", r"\1", match) for match in matches) == offers.split(), line
