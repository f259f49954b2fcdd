"""Advice is tested by following it. advised.py says how the kernels in tests/advice do that."""
import pytest

from advised import field, head_of, journey_of, machines_of, versions_of
from test_images import report_of
from tools import TESTS


def cases(*folders):
    return [pytest.param(path, machine, id=f"{path.stem}-{machine}")
            for folder in folders for path in sorted((TESTS / "advice" / folder).glob("*.cl"))
            for machine in machines_of(path)]


def agreeing_versions(tools, path, machine):
    versions = list(versions_of(tools, path, machine))
    tolerance = float(field(head_of(path), "tolerance") or 0)
    assert any(versions[0].results)
    for version in versions[1:]:
        assert version.results == (pytest.approx(versions[0].results, rel=tolerance)
                                   if tolerance else versions[0].results), version.name
    return versions


def is_kept(promise, gain):
    """Within half, or three points. A change that is not advised may lose as much as it likes."""
    return abs((gain if promise else max(gain, 0)) - promise) <= max(promise / 2, 0.03)


@pytest.mark.long
@pytest.mark.parametrize("path, machine", cases("fitted", "unseen"))
def test_gain_is_near_the_promise(tools, full, path, machine):
    if not full and (path.parent.name == "fitted" or machine != machines_of(path)[0]):
        pytest.skip("only with --full")
    old, new = agreeing_versions(tools, path, machine)
    promise = (old.advice_for(new) or {"share": 0})["share"]
    is_known_miss = machine in field(head_of(path), "missed").split()
    assert is_kept(promise, old.gain_of(new)) != is_known_miss, (promise, old.gain_of(new))


@pytest.mark.long
@pytest.mark.parametrize("path, machine", cases("journeys"))
def test_top_advice_leads_near_the_best_version(tools, full, path, machine):
    if not full and machine != machines_of(path)[0]:
        pytest.skip("only with --full")
    versions = agreeing_versions(tools, path, machine)
    best = min(version.kernel["cycles"] for version in versions)
    assert journey_of(versions)[-1].kernel["cycles"] <= 1.5 * best < versions[0].kernel["cycles"]


def test_half_the_samples_gain_what_is_promised(tools, full):
    if not full:
        pytest.skip("only with --full")
    body = ("const sampler_t blend = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE; float4 a = 0;"
            "for (int i = 0; i < 16; i += {0})\n"
            "a += read_imagef(in, blend, (float2)(x + i + {0} / 2.0f, y + 0.5f));\n"
            "write_imagef(out, (int2)(x, y), a * {0});")
    old, new = (report_of(tools, "profile", body.format(step))["kernels"][0] for step in (1, 2))
    [promise] = [advice["share"] for advice in old["advice"] if advice["kind"] == "texture"]
    assert is_kept(promise, 1 - new["cycles"] / old["cycles"])
