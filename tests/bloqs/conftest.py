import random

import numpy as np
import pytest

from bloqs import GATES


@pytest.fixture(params=GATES.values(), ids=list(GATES), name="gate")
def provide_gate(request):
    return request.param


@pytest.fixture(
    params=[gate for gate in GATES.values() if gate.params],
    ids=lambda gate: gate.name,
    name="parametric_gate",
)
def provide_parametric_gate(request):
    return request.param


@pytest.fixture(name="angle_sampler")
def provide_angle_sampler():
    """Return a function that returns fixed angles. The first is in (2 pi, 4 pi), where a wrong period flips a sign."""

    def sample_angles(gate):
        rng = random.Random(gate.name)
        ranges = [(6.5, 12), (-6, -3.3), (0.2, 3), (-12, -6.5)]
        return [rng.uniform(*bounds) for bounds in ranges[: len(gate.params)]]

    return sample_angles


@pytest.fixture
def assert_close():
    """Return an elementwise comparison, which includes the global phase."""
    return lambda actual, expected: np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12)
