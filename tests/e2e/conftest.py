"""Options and fixtures of the end-to-end tests."""
import os
from pathlib import Path

import pytest

from tools import Tools

pytest_plugins = ["slurm_cluster", "sysroots"]


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.addoption("--preload", default="", help="the sanitizers' runtime, if the build has one")
    parser.addoption("--seeds", type=int, default=48, help="how many random kernels to try")
    parser.addoption("--one-in", type=int, default=1, help="run only a sample of the tests")
    parser.addoption("--engine", default="", help="for all runs that do not name their own")
    parser.addoption("--full", action="store_true", help="run whole suites, and not samples")
    parser.addoption("--fuzz", type=Path, help="a build with libFuzzer, for test_fuzz.py")
    parser.addoption("--seconds", type=int, default=600, help="how long to fuzz each harness")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: CI leaves it out under the sanitizers, for its time")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Every fuzz harness stays in a sample."""
    step = config.getoption("one_in")
    items[:] = [item for index, item in enumerate(items)
                if index % step == 0 or item.path.name == "test_fuzz.py"]


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(metafunc.config.getoption("seeds")))


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory, pytestconfig):
    """No setting of the user's gets in, and no cache of the user's is touched."""
    prefixes = "HEDDLE_", "OCL_ICD_", "PYTEST_ADDOPTS"  # some outside suites use pytest too
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        del os.environ[name]
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["HEDDLE_ENGINE"] = pytestconfig.getoption("engine")


@pytest.fixture
def tools(pytestconfig, tmp_path, monkeypatch):
    """Also moves into an empty folder."""
    build = pytestconfig.getoption("build").resolve()
    monkeypatch.chdir(tmp_path)
    return Tools(build, pytestconfig.getoption("preload"))


@pytest.fixture
def full(pytestconfig):
    return pytestconfig.getoption("full")
