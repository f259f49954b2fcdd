"""scripts/install-packages, on a host that is not Debian."""
import shutil

from tools import TESTS, run


def test_without_apt_it_names_the_libraries(tmp_path):
    for name in "cat", "dirname":
        (tmp_path / name).symlink_to(shutil.which(name))
    result = run(TESTS.parent / "scripts/install-packages", "build", "unpack",
                 env={"PATH": str(tmp_path), "BUILD": str(tmp_path / "build"), "LLVM_MAJOR": "22"})
    for words in "no apt", "LLVM 22", "libclc 19", "Jansson", "-DHEDDLE_PVR_DRM=", "libinih-dev":
        assert words in result.stderr
    assert not (tmp_path / "build").exists()
