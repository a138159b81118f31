"""Tests of the rotation runs that API cases give to passes."""

import numpy as np

from qcross.runtime.api.choices import Choices
from qcross.runtime.api.rotations import generate_rotation_runs


def test_rotation_runs_are_offset_from_branch_angles_in_every_decade():
    decades = set()
    for seed in range(200):
        for rotations, qubit, target in generate_rotation_runs(Choices(str(seed), {}), 3):
            angles = [eval(rotation.angle, {"np": np}) for rotation in rotations]
            angle = angles[1] if len(angles) == 3 else sum(angles)
            offset = abs(angle - np.pi / 2 * round(angle / (np.pi / 2)))
            decades.add(int(np.floor(np.log10(offset) + 0.1)))
            assert target != qubit
    assert decades == set(range(-13, -2))
