"""A real sysroot, which the tests of ARM programs share."""
import fcntl

import pytest

from tools import run

MACHINES = ["videocore6", "videocore7"]


@pytest.fixture(scope="session")
def sysroot(pytestconfig):
    """It stays in the build's folder, since it takes a download of 150 MB."""
    build = (pytestconfig.invocation_params.dir / pytestconfig.getoption("build")).resolve()
    folder, done = build / "sysroot", build / "sysroot.done"
    with open(build / "sysroot.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            run(build / "bin/heddle", "sysroot", folder, "dash", "clinfo", timeout=1200)
            done.touch()
    return folder
