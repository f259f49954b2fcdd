"""The lint that keeps each target behind its interface."""
import pytest

from tools import TESTS, run


@pytest.mark.parametrize("pair, status", [
    ("target/vortex/check target/vortex/core", 0), ("api/drm/v3d target/v3d/core", 0),
    ("compiler/backend target/vortex/isa", 0), ("cli target", 0),
    ("cli target/vortex/loader", 1), ("api/library target/v3d", 1), ("api/drm target/vortex", 1),
    ("target/v3d target/vortex/isa", 1), ("target target/generic", 1),
    ("tools/timing target/generic/timing", 1)])
def test_a_targets_headers_are_its_own(pair, status):
    run("awk", "-f", TESTS.parent / "scripts/targets.awk", stdin=pair.encode(), status=status)
