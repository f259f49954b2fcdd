"""heddle as strangers get it: from a clone or from its package, with the build tree gone.

The clone is of the working tree as it stands, committed to a repository of its own."""
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

import mesa_cases
from tools import TESTS, arm_program, run, write

ROOT = TESTS.parent
FILES = ["bin/heddle", "include/heddle.h", "lib/libheddle.so", "lib/pkgconfig/heddle.pc",
         "share/heddle/heddle.icd", "share/man/man1/heddle.1", "share/doc/heddle/README.md",
         "share/bash-completion/completions/heddle", "share/zsh/site-functions/_heddle",
         "share/zsh/vendor-completions/_heddle"]


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A folder with nothing but a prefix, which has been moved, another one, and a package."""
    for name in list(os.environ):
        if re.match("HEDDLE_|OCL_ICD_|C?MAKE|BUILD$|DESTDIR", name):
            del os.environ[name]
    os.environ["HEDDLE_CACHE"] = "off"
    folder = tmp_path_factory.mktemp("made")
    origin, clone = folder / "origin", folder / "clone"
    shutil.copytree(ROOT, origin, symlinks=True, ignore=lambda parent, names: [
        name for name in names if Path(parent) == ROOT and re.fullmatch(r"\.git|build.*", name)])
    for words in ["init", "add -A", "-c user.name=test -c user.email= commit -m all"]:
        run("git", "-C", origin, *words.split())
    run("git", "clone", origin.as_uri(), clone)
    for goal in ["install", f"PREFIX={folder}/first"], ["install", "PREFIX=../it's, là"], ["deb"]:
        run("make", "-C", clone, *goal, timeout=1800)
    [package] = clone.glob("build/heddle_*.deb")
    package.rename(folder / "heddle.deb")
    (folder / "first").rename(folder / "moved")
    shutil.rmtree(clone)
    shutil.rmtree(origin)
    return folder


def may_install():
    return os.environ.get("SYSTEM") == "1" and os.getuid() == 0 and not shutil.which("heddle")


@pytest.fixture(scope="module", params=["moved", "it's, là", "package"])
def prefix(request, made):
    if request.param != "package":
        yield made / request.param
    elif may_install():
        run("dpkg", "--install", "--path-include=*", made / "heddle.deb")
        yield Path("/usr")
        run("dpkg", "--purge", "heddle")
        assert not Path("/usr/lib/heddle").exists()
    else:
        run("dpkg-deb", "--extract", made / "heddle.deb", made / "unpacked")
        yield made / "unpacked/usr"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_all_is_there(prefix):
    assert [name for name in FILES if not (prefix / name).is_file()] == []


def test_demo(prefix):
    result = run(prefix / "bin/heddle", "demo")
    for text in "Verified against the CPU", "2262 primes", "GFLOPS, right":
        assert text in result.stdout
    for text in "[data-race", "bank conflict", "ran on vortex-2.3":
        assert text in result.stderr


@pytest.mark.parametrize("machine", ["vortex-1.x", "vortex-2.3"])
def test_vortex(prefix, machine):
    heddle, examples = prefix / "bin/heddle", prefix / "lib/heddle/examples"
    run(heddle, "cc", "--machine", machine, examples / "primes.c", "-o", "primes.elf")
    assert "2262 primes" in run(heddle, "run", "primes.elf").stdout
    run(heddle, "run", "--machine", machine, "--set", "lanes=8", examples / "reverse.sim")
    write("host.c", "int vx_dev_open(void **); int main(void) { void *d; return vx_dev_open(&d); }")
    run("gcc", "host.c", "-L", prefix / "lib/heddle/lib" / machine, "-lvortex", "-o", "host")
    run(heddle, "run", "--machine", machine, "--", "./host")


def test_qpu_in_native_code(prefix):
    heddle, examples = prefix / "bin/heddle", prefix / "lib/heddle/examples"
    run("gcc", examples / "qpu_sgemm.c", "-o", "sgemm")
    run(heddle, "as", examples / "qpu_sgemm.s", "-o", "sgemm.bin")
    assert "right" in run(heddle, "run", "--engine", "native", "--", "./sgemm", "32").stdout


def test_videocore_4(prefix):
    heddle, examples = prefix / "bin/heddle", prefix / "lib/heddle/examples"
    run(heddle, "as", examples / "saxpy4.qasm", "-o", "saxpy4.bin")
    assert ": 0 wrong" in run(heddle, "check", "--", examples / "saxpy4").stdout
    for triple in "aarch64-linux-gnu", "arm-linux-gnueabihf":
        options = arm_program(examples / "saxpy4.c", triple)
        assert ": 0 wrong" in run(heddle, "check", *options, "--", "./host", "saxpy4.bin").stdout


@pytest.fixture(scope="session")
def sysroot(made):
    """That of `make test` spares a download."""
    if (ROOT / "build/sysroot.done").exists():
        return ROOT / "build/sysroot"
    run(made / "moved/bin/heddle", "sysroot", made / "sysroot", timeout=1200)
    return made / "sysroot"


@pytest.mark.parametrize("machine", ["videocore6", "videocore7", "rogue-bxs-4-64"])
def test_arm_program_on_mesa(prefix, sysroot, machine):
    under = [prefix / "bin/heddle", "check", "--machine", machine, "--sysroot", sysroot, "--"]
    outcome = mesa_cases.check(mesa_cases.named_cases("reduction"), ".", under, sysroot)
    assert (outcome.matched, outcome.processes[0].returncode) == (["reduction"], 0)


def test_model_clock(prefix):
    result = run(prefix / "bin/heddle", "profile", "--model-clock", "--",
                 prefix / "lib/heddle/examples/gram")
    assert "bank conflict" in result.stderr and "preloaded" not in result.stderr


@pytest.mark.parametrize("compiler", ["gcc -std=c99", "g++ -std=c++11 -Wshadow -x c++"])
def test_library_through_pkg_config(prefix, compiler):
    if "'" in str(prefix):
        Path("prefix").symlink_to(prefix)  # pkg-config cannot quote an apostrophe
        prefix = Path("prefix").absolute()
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "heddle",
                            env={"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}).stdout)
    write("bare.c", "#include <heddle.h>\nint main(void) { return !heddle_version(); }\n")
    run(*compiler.split(), "-Wall", "-Wextra", "-Wpedantic", "-Werror", "bare.c", *flags)
    run("gcc", prefix / "lib/heddle/examples/library.c", *flags)
    # A package that is only unpacked is not where the loader looks.
    env = {"LD_LIBRARY_PATH": str(prefix / "lib")} if prefix.parent.name == "unpacked" else {}
    assert run("./a.out", env=env).stdout.count(" 169 196 225, in about ") == 2


def test_other_programs_do_not_see_it(prefix):
    assert "heddle" not in run("clinfo", "--list").stdout
    assert "heddle" in run(prefix / "bin/heddle", "run", "--", "clinfo", "--list").stdout


def test_icd_file(made):
    vendors = {"OCL_ICD_VENDORS": str(made / "it's, là/share/heddle")}
    assert "rogue-gt7600" in run("clinfo", "--list", env=vendors).stdout


def test_package_stays_in_its_own_places(made):
    run("dpkg-deb", "--extract", made / "heddle.deb", "all")
    files = [str(path)[3:] for path in Path("all").rglob("*") if not path.is_dir()]
    assert [name for name in files if not re.match("/usr/.*heddle", name)] == []
    library = Path("all/usr/share/heddle/heddle.icd").read_text()
    assert library.strip() in files
    assert "rpath" not in Path("all/usr/lib/pkgconfig/heddle.pc").read_text()


def owner_of(path):
    for name in path, path.removeprefix("/usr"):
        found = run("dpkg-query", "--search", name, status=None)
        if found.returncode == 0:
            return found.stdout.splitlines()[-1].split(":")[0]
    return None


def test_package_depends_on_all_that_it_uses(made):
    """Whatever its programs link with, and whatever they name below /usr/lib. What ARM programs
    preload takes its library from a sysroot."""
    run("dpkg-deb", "--extract", made / "heddle.deb", "all")
    depends = run("dpkg-deb", "--field", made / "heddle.deb", "Depends").stdout
    names = re.sub(r"\(.*?\)|[,|]", " ", depends).split()
    used = set()
    for path in Path("all/usr/lib/heddle").rglob("*"):
        if path.is_file() and path.parent.name not in ("aarch64", "arm") and \
                "NEEDED" in (dynamic := run("readelf", "-d", path, status=None).stdout):
            found = dict(re.findall(r"(\S+) => (/\S+)", run("ldd", path).stdout))
            used |= {os.path.realpath(found[name])
                     for name in re.findall(r"NEEDED.*\[(lib.*)\]", dynamic)}
            for name in re.findall(rb"\0(/usr/lib/[\w/.*-]+)\0", path.read_bytes()):
                used |= set(map(str, Path("/").glob(name.decode()[1:])))
    files = [path for path in used if os.path.isfile(path)]
    assert len(files) > 10
    assert {path: owner_of(path) for path in files if owner_of(path) not in names} == {}
