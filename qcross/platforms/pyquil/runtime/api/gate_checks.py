"""Checks of gates, their modifiers and the text of instructions."""

import copy
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np
from pyquil import Program
from pyquil.simulation import (
    NumpyWavefunctionSimulator,
    ReferenceDensitySimulator,
    ReferenceWavefunctionSimulator,
)
from pyquil.simulation.tools import lifted_gate
from scipy.linalg import block_diag

from qcross.runtime.api.assertions import assert_close, assert_equal, assert_views_agree, require_success


def check_simulators(gate: Any, state: Any, documented_matrix: Any = None) -> None:
    """`gate` acts on all qubits in descending order, so that its matrix is also that of the program."""
    width, matrix = len(gate.qubits), lifted_gate(gate, len(gate.qubits))
    assert_close(f"The matrix of {gate.name}", "is not unitary", matrix @ matrix.conj().T, np.eye(2**width))
    if documented_matrix is not None:
        assert_close(f"The matrix of {gate.name}", "differs from its docstring", matrix, documented_matrix)
    tensor, vector = NumpyWavefunctionSimulator(width), ReferenceWavefunctionSimulator(width)
    tensor.wf, vector.wf = state.reshape([2] * width).T, state
    density = ReferenceDensitySimulator(width)
    density.set_initial_state(np.outer(state, state.conj())).reset()
    states = {
        "lifted_gate": matrix @ state,
        "ReferenceWavefunctionSimulator.do_gate": vector.do_gate(gate).wf,
        "NumpyWavefunctionSimulator.do_gate": tensor.do_gate(gate).wf.T.ravel(),
    }
    assert_views_agree(states)
    density.do_gate(gate)
    expected = np.outer(matrix @ state, (matrix @ state).conj())
    assert_close(
        "ReferenceDensitySimulator.do_gate",
        "differs from lifted_gate",
        density.density,
        expected,
    )


def compute_modified_matrix(make_gate: Callable[..., Any], angles: list[float], modifiers: list[str]) -> Any:
    if not modifiers:
        return lifted_gate(make_gate(*angles), len(make_gate(*angles).qubits))
    *inner_modifiers, modifier = modifiers
    if modifier == "forked":
        halves = angles[: len(angles) // 2], angles[len(angles) // 2 :]
        return block_diag(*(compute_modified_matrix(make_gate, half, inner_modifiers) for half in halves))
    matrix = compute_modified_matrix(make_gate, angles, inner_modifiers)
    return matrix.conj().T if modifier == "dagger" else block_diag(np.eye(len(matrix)), matrix)


def check_modifiers(make_gate: Callable[..., Any], angles: list[float], modifiers: list[str]) -> None:
    """Each modifier adds the next qubit, and each fork the next angles."""
    gate = make_gate(*angles[: len(angles) >> modifiers.count("forked")])
    for modifier in modifiers:
        if modifier == "forked":
            gate = gate.forked(len(gate.qubits), angles[len(gate.params) : 2 * len(gate.params)])
        else:
            gate = gate.dagger() if modifier == "dagger" else gate.controlled(len(gate.qubits))
    expected, width = compute_modified_matrix(make_gate, angles, modifiers), len(gate.qubits)
    assert_close("Gate modifiers", "give another matrix", lifted_gate(gate, width), expected)
    parsed_gate = require_success(Program, gate.out())[0]
    assert_close("Gate.out", "changes the matrix", lifted_gate(parsed_gate, width), expected)


def check_instruction_round_trip(instruction: Any) -> None:
    name, text = type(instruction).__name__, Program(instruction).out()
    name = (
        "Classical instruction" if name.startswith("Classical") else name
    )  # They share the code for operands.
    try:
        parsed_text = Program(text).out()
    except ValueError as error:  # The message depends on the operands, but the fault does not.
        parsed_text = str(error)
    assert_equal(f"{name}.out", "is not parsed back", parsed_text, text)
    for component, duplicate in {
        f"A copy of {name}": require_success(copy.deepcopy, instruction),
        f"{name} in Program.instructions": Program(instruction)[0],
    }.items():
        assert_equal(component, "has other text", Program(duplicate).out(), text)
        assert_equal(component, "is not equal to the original", duplicate, instruction)
    unpickled = require_success(lambda: pickle.loads(pickle.dumps(instruction)))
    assert_equal("A pickled instruction", "has other text", Program(unpickled).out(), text)


def check_pickled_equality(instruction: Any) -> None:
    unpickled = pickle.loads(pickle.dumps(instruction))
    assert_equal("Equality after pickling", "does not hold", unpickled, instruction)
