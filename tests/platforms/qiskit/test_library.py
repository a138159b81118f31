from dataclasses import replace

import pytest

from qcross.oracles.exact import check_circuit
from qcross.platforms.qiskit.steps.library import STEPS
from qcross.program import Operation, Program

# Every basis state has a distinct amplitude, so that no wrong permutation of them passes.
INPUT_PROGRAM = Program(4, tuple(Operation("ry", (qubit,), (0.7 + 0.3 * qubit,)) for qubit in range(4)))


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.name)
def test_gate_matches_formula_and_differs_from_identity(step_runner, step):
    """Some seeds give an identity gate, and some trigger a Qiskit bug."""

    def is_distinguishable(seed):
        execution = step_runner(INPUT_PROGRAM, step.name, pick=seed)
        call_result = execution.call_results[-1]
        identity_program = replace(INPUT_PROGRAM, num_qubits=call_result.expected_program.num_qubits)
        return execution.verdict is None and check_circuit(
            call_result.expected_program, identity_program, execution.contract, None, {}
        )

    assert any(map(is_distinguishable, range(8)))


@pytest.mark.parametrize("options", [{"controlled": "0"}, {"controlled": "1", "undone": True}, {"spare": 2}])
def test_controls_and_ancillas_match_expected_program(step_runner, options):
    assert step_runner(INPUT_PROGRAM, "HalfAdderGate", **options).verdict is None
