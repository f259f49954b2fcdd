"""What kernels make of images. tests/api/test_images.c has the host's side."""
import pickle
from pathlib import Path

import numpy
import pytest

from tools import TESTS, run

OCLGRIND = ["env", "OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so"]


def results_of(*runner):
    run(*runner, "/usr/bin/python3", TESTS / "hosts/images.py", 1, 100, "results")
    return pickle.loads(Path("results").read_bytes())


@pytest.mark.parametrize("options", [[], ["--set", "lanes=5", "--engine", "native"]])
def test_every_format_and_sampler_agrees_with_oclgrind(tools, options, full):
    if options and not full:
        pytest.skip("only with --full")
    ours, theirs = results_of(*tools.under(*options), *tools.foreign), results_of(*OCLGRIND)
    assert ours.keys() == theirs.keys() and len(ours) > 1000
    for case, values in ours.items():
        is_blended = case[-1] is True
        numpy.testing.assert_allclose(values, theirs[case], rtol=0, atol=2e-5 * is_blended,
                                      err_msg=str(case))


def test_vortex_has_none(tools):
    source = "kernel void test(global int *a, read_only image2d_t i) { *a = get_image_width(i); }"
    result = run(*tools.under("--machine", "vortex-2.3"), *tools.kernel_command(source), status=3)
    assert "k.cl:1:63: error" in result.stderr.replace("<source>", "k.cl")
    assert "images are not supported on Vortex" in result.stderr
