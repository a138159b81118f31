from random import Random

import numpy as np
import pytest
from hypothesis import given, strategies

from qcross import reference
from qcross.cases import plugins
from qcross.program import INVERSE, Block, Operation, Program, make_control
from qcross.program.gates import GATE_DEFINITIONS
from qcross.reference import evolution
from qcross.reference.propagator import Propagator, make_input_states
from qcross.testing import programs

plugins.load_platforms()


@pytest.mark.parametrize("name", [name for name, definition in GATE_DEFINITIONS.items() if definition.action])
@pytest.mark.parametrize(("modifiers", "controls"), [((), ()), ((INVERSE,), ()), ((make_control(0),), (2,))])
def test_gate_action_matches_matrix(name, modifiers, controls, monkeypatch):
    definition = GATE_DEFINITIONS[name]
    gate_data = definition.sample_data(Random(3), (2,) * 4) if definition.sample_data else ()
    gate = Operation(name, (*controls, 4, 0, 3, 1), [0.7] * definition.num_params, modifiers, gate_data)
    expected = reference.unitary(Program(5, [gate]))
    monkeypatch.setattr(evolution, "MAX_MATRIX_QUBITS", 0)
    assert np.allclose(reference.unitary(Program(5, [gate])), expected)


@given(programs(qubits=7, gates="h,t,rz,crz,cp,ccz,cx"))
def test_diagonal_fast_path_matches_dense_path(program):
    assert np.allclose(reference.unitary(program)[:, 0], reference.state(program))


@given(
    strategies.sampled_from([3, 6]),
    strategies.lists(programs(gates="h,rx,cx,reset", max_gates=3), min_size=3),
)
def test_propagator_result_is_independent_of_cache(width, fragments):
    initial_state = make_input_states((2,) * width, width)
    propagator = Propagator(initial_state)
    for fragment in fragments[1:]:
        program = Program(width, fragments[0].operations + fragment.operations)
        actual = propagator.run(program.operations)
        if "channel" in program.features:
            assert actual is None
        else:
            expected = evolution.apply_node(initial_state, Block(program.operations, tuple(range(width))))
            assert np.allclose(actual.ravel(), expected.ravel())
