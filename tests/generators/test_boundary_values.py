import math
from random import Random

import numpy as np
from random_programs import BIT_CONSTRAINTS, generate_programs

from qcross import reference
from qcross.cases import ProgramConstraints
from qcross.generators.many_controls import generate_many_controls
from qcross.generators.rotations import generate_rotation_runs
from qcross.program import Program
from qcross.program.editing import remove_terminal_measurements


def get_offset_decade(angle):
    """Return the decade of the distance from `angle` to the nearest multiple of π/4, or None if it is one."""
    offset = abs(math.remainder(angle, math.pi / 4))
    return math.floor(math.log10(offset) + 1e-3) if offset else None


def test_rotation_runs_reach_every_decade_in_middle_angles_and_sums():
    constraints = ProgramConstraints(BIT_CONSTRAINTS.features - {"measure"}, 1)
    runs = [generate_rotation_runs(Random(seed), constraints).operations for seed in range(2000)]
    middle_angles = [run[1].params[0] for run in runs if len(run) == 3 and run[0].name != run[1].name]
    pairs = [run for run in runs if len(run) == 2 and get_offset_decade(run[1].params[0]) in (-1, -2)]
    angle_sums = [first.params[0] + second.params[0] for first, second in pairs]
    assert set(map(get_offset_decade, middle_angles)) >= set(range(-15, -1))
    assert set(map(get_offset_decade, angle_sums)) >= set(range(-15, -1))


def test_long_runs_are_rare_and_exceed_buffer_sizes():
    programs = generate_programs("runs", BIT_CONSTRAINTS, 1500)
    sizes = [program.size for program in programs if program.size > 32]
    assert 10 < len(sizes) < 50
    assert min(sizes) < 64 and max(sizes) > 256


def test_many_controls_are_satisfied_on_zero_input():
    constraints = ProgramConstraints(BIT_CONSTRAINTS.features, 11)
    programs = [generate_many_controls(Random(seed), constraints) for seed in range(80)]
    assert all(map(constraints.is_satisfied_by, programs))
    bodies = [remove_terminal_measurements(program).operations for program in programs]
    assert {len(body[-1].modifiers[0].state) for body in bodies} == set(range(5, 10))
    for program, body in zip(programs, bodies, strict=True):
        if body[-1].name == "x":
            before, after = (
                reference.state(Program(program.num_qubits, nodes)) for nodes in (body[:-1], body)
            )
            assert not np.allclose(before, after) or any(node.name in ("h", "ry") for node in body)


def test_many_controls_need_enough_qubits():
    assert generate_many_controls(Random(0), ProgramConstraints(BIT_CONSTRAINTS.features, 5)) is None
