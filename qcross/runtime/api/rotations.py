"""Runs of rotations near the angles at which passes that merge or resynthesize them branch."""

from typing import NamedTuple

from qcross.runtime.api.choices import Choices
from qcross.runtime.api.values import generate_real

ROTATION_RUN_PROBABILITY = 0.25
"""The fraction of a pass's unitary inputs that consist of rotation runs."""
_BRANCH_ANGLES = ("0", "np.pi", "-np.pi", "np.pi / 2", "-np.pi / 2", "2 * np.pi")


class Rotation(NamedTuple):
    axis: str
    """"x", "y" or "z"."""
    angle: str
    """In radians."""


class RotationRun(NamedTuple):
    rotations: list[Rotation]
    qubit: int
    target: int | None
    """The target of a CX from `qubit` that ends the run, if there is one."""


def generate_rotation_runs(choices: Choices, qubit_count: int) -> list[RotationRun]:
    def generate_run() -> RotationRun:
        qubit, *others = choices.sample_distinct(range(qubit_count), min(2, qubit_count))
        generate_rotations = choices.sample_from((_generate_euler_run, _generate_split_rotation), (2, 1))
        return RotationRun(
            generate_rotations(choices), qubit, others[0] if others and choices.sample_boolean(0.7) else None
        )

    return choices.sample_list(generate_run, 1, 4)


def _generate_branch_angle(choices: Choices) -> str:
    angle = choices.sample_from(_BRANCH_ANGLES, (3, 3, 1, 1, 1, 1))
    return f"{angle} {choices.sample_from('+-')} {choices.sample_from('13')}e-{choices.sample_integer(3, 13)}"


def _generate_euler_run(choices: Choices) -> list[Rotation]:
    """Return three rotations, of which the middle one is near a branch angle."""
    outer_axis, middle_axis = choices.sample_distinct("zxy", 2)
    return [
        Rotation(outer_axis, generate_real(choices)),
        Rotation(middle_axis, _generate_branch_angle(choices)),
        Rotation(outer_axis, generate_real(choices)),
    ]


def _generate_split_rotation(choices: Choices) -> list[Rotation]:
    """Return two rotations about one axis, of which only the sum is near a branch angle."""
    axis, angle = choices.sample_from("zxy"), generate_real(choices)
    return [Rotation(axis, angle), Rotation(axis, f"{_generate_branch_angle(choices)} + {-float(angle)}")]
