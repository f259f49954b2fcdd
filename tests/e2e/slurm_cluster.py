"""Debian's Slurm with two nodes, on loopback, with all that is its own in one temporary folder."""
import getpass
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from sweeps import wait_until
from tools import run, write

NODES = ["one", "two"]

# The daemons can be kept from listening everywhere, but then listen at the host's own name.
LOCALHOST = """#include <string.h>
int gethostname(char *name, size_t size) { strncpy(name, "localhost", size); return 0; }"""

CONFIGURATION = """ClusterName=heddle
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
PlugStackConfig={folder}/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
ReturnToService=2
KillWait=2
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port={ports[1]} CPUs=1
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port={ports[2]} CPUs=1
PartitionName=all Nodes=one,two Default=YES State=UP
"""


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]


def listeners_at(ports):
    """Their addresses, as the kernel prints them."""
    rows = [line.split() for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]]
    return [row[1].split(":")[0] for row in rows
            if row[3] == "0A" and int(row[1].split(":")[1], 16) in ports]


@contextmanager
def daemon(name, *arguments, env):
    with subprocess.Popen([f"/usr/sbin/{name}", *arguments], env=os.environ | env, cwd="/",
                          stdin=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def cluster():
    """Yields the environment in which Slurm's commands reach it."""
    with tempfile.TemporaryDirectory(prefix="slurm") as name, ExitStack() as daemons:
        folder, ports = Path(name), free_ports(3)
        env = {"SLURM_CONF": str(write(folder / "slurm.conf", CONFIGURATION.format(
            folder=folder, ports=ports, user=getpass.getuser())))}
        # Neither touches the host's control groups. The first is not in Debian 12's Slurm.
        is_recent = int(run("/usr/sbin/slurmd", "-V", env=env).stdout.split()[1][:2]) >= 24
        write(folder / "cgroup.conf", f"CgroupPlugin={'disabled' if is_recent else 'cgroup/v1'}\n")
        run("cc", "-shared", "-fPIC", "-o", folder / "localhost.so",
            write(folder / "localhost.c", LOCALHOST))
        local = env | {"LD_PRELOAD": str(folder / "localhost.so")}
        folder.chmod(0o755)
        run("/usr/sbin/mungekey", "--create", f"--keyfile={folder}/munge.key")
        daemons.enter_context(daemon(
            "munged", "--foreground", f"--socket={folder}/munge.socket", "--group-update-time=-1",
            *(f"--{part}-file={folder}/munge.{part}" for part in ("key", "log", "pid", "seed")),
            env=local))
        wait_until((folder / "munge.socket").exists, 30)
        daemons.enter_context(daemon("slurmctld", "-D", env=local))
        wait_until(lambda: listeners_at(ports), 30)
        for node in NODES:
            (folder / node).mkdir()
            daemons.enter_context(daemon("slurmd", "-D", "-N", node, env=local))
        wait_until(lambda: run("sinfo", "-hN", "-o%t", env=env).stdout.split() == ["idle"] * 2, 60)
        assert listeners_at(ports) == ["0100007F"] * 3
        try:
            yield env
        finally:
            run("scancel", "--partition=all", env=env)
            wait_until(lambda: not run("squeue", "-h", env=env).stdout, 60)


@pytest.fixture
def slurm(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("SLURM", "SBATCH_"))]:
        monkeypatch.delenv(name)
    with cluster() as env:
        monkeypatch.setenv("SLURM_CONF", env["SLURM_CONF"])
        yield
