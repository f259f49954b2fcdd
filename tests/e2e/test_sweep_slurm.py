"""Sweeps on a real Slurm give what they give without it."""
import os
import signal
from pathlib import Path

import pytest

from slurm_cluster import NODES
from sweeps import held_command, hold, rows_of, running, started, stores, wait_until
from tools import run

pytestmark = pytest.mark.long

KEYS = ["--vary", "cores=1,2,3", "--vary", "max_group_size=32,64"]
HELD = "cores=2,max_group_size=64"
ON_SLURM = ["--slurm", "--tasks", "2", "--csv", "out.csv", *KEYS]


@pytest.fixture
def only_in_full(full):
    if not full:
        pytest.skip("only with --full")


def queue(*options):
    return run("squeue", "--noheader", "--array", *options).stdout.split()


def test_a_cancelled_task(tools, slurm, monkeypatch):
    """In a folder, and with an argument, that a shell or sbatch could take for more than text."""
    odd = "it's $(touch made) `touch made` %a\\ \"\r\n#SBATCH --hold\n"
    Path(odd).mkdir()
    monkeypatch.chdir(odd)
    dashes, *command = held_command(tools)
    command = [dashes, "sh", "-c", 'printf %s "$0" > seen; exec "$@"', odd, *command]
    here = tools.heddle("sweep", "--csv", "here.csv", *KEYS, *command, status=1)
    assert [bool(row["cycles"]) for row in rows_of("here.csv")] == [False, True] * 3
    for name in "started", "seen":
        os.remove(name)

    gate = hold(HELD)
    with running(tools, *ON_SLURM, *command) as sweep:
        wait_until(lambda: len(started()) == 5 and len(queue("-o%i")) == 1)
        assert sorted(queue("--states=all", "-o%N")) == NODES
        run("scancel", *queue("-o%i"))
        errors = sweep.communicate()[1]
    assert sweep.returncode == 2 and "2 of 6 points did not run" in errors
    assert "task 0 was cancelled" in errors
    assert ["not run" in row["error"] for row in rows_of()] == [0, 0, 0, 1, 1, 0]

    gate.unlink()
    there = tools.heddle("sweep", *ON_SLURM, *command, status=1)
    assert there.stdout == here.stdout and rows_of() == rows_of("here.csv")
    assert started()[5:] == [HELD, "cores=3,max_group_size=32"] and not stores()
    assert Path("seen").read_bytes() == odd.encode() and not list(Path("..").rglob("made"))


def test_the_command_ends_before_its_job(tools, only_in_full, slurm):
    command, gate = held_command(tools), hold(HELD)
    with running(tools, *ON_SLURM, *command) as sweep:
        wait_until(lambda: len(started()) == 5 and len(queue("-o%i")) == 1)
        os.killpg(sweep.pid, signal.SIGINT)
        assert "interrupted after 4 of 6" in sweep.communicate()[1]
    wait_until(lambda: not queue())

    with running(tools, *ON_SLURM, *command) as sweep:
        wait_until(lambda: len(started()) == 6)
    jobs = queue("--states=all", "-o%i")
    with running(tools, *ON_SLURM, *command) as sweep:
        assert "resuming" in sweep.stderr.readline() and "waiting for" in sweep.stderr.readline()
        gate.unlink()
        assert sweep.wait() == 1
    assert len(started()) == 7 and sorted(queue("--states=all", "-o%i")) == sorted(jobs)


def test_a_job_that_is_refused(tools, only_in_full, slurm):
    arguments = [*ON_SLURM, tools.build / "examples/reverse.sim"]
    result = tools.heddle("sweep", *arguments, env={"SBATCH_PARTITION": "none"}, status=2)
    assert "sbatch has failed" in result.stderr and "invalid partition" in result.stderr
    tools.heddle("sweep", *arguments, env={"SQUEUE_STATES": "all"})
    assert all(row["cycles"] for row in rows_of())


def test_a_thousand_points(tools, only_in_full, slurm):
    arguments = [f"--vary={key}={','.join(str(step * n) for n in range(1, 11))}"
                 for key, step in [("cores", 1), ("memory_latency", 50), ("local_latency", 2)]]
    arguments.append(tools.build / "examples/reverse.sim")
    table = tools.heddle("sweep", *arguments).stdout
    assert len(table.splitlines()) == 1001
    assert tools.heddle("sweep", "--slurm", *arguments).stdout == table
