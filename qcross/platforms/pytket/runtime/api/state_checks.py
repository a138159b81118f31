"""Checks of assertions, state preparation, measurement reduction, frame randomisation and ZX rewrites."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pytket.circuit import Circuit
from pytket.passes import DecomposeBoxes
from pytket.transform import separate_classical
from pytket.zx import Rewrite, circuit_to_zx

from qcross.platforms.pytket.runtime.api.simulation import compute_distribution, run_circuit
from qcross.runtime.api.assertions import assert_close, assert_equal, require_success


def check_classical_values(component: str, make_circuit: Callable[[], Circuit], expected: list[int]) -> None:
    """`expected` holds the final values of the first bits."""
    circuit = require_success(make_circuit)
    values = run_circuit(circuit, list(range(circuit.n_bits)), [(np.ones(()), {})])[0][1]
    assert_equal(
        component, "writes other values", [values[index] for index in range(len(expected))], expected
    )


def check_assertion(circuit: Circuit, box: Any, projector: Any) -> None:
    state, qubits = circuit.get_statevector(), list(range(circuit.n_qubits))
    circuit.add_blank_wires(1)
    require_success(circuit.add_assertion, box, qubits, len(qubits))
    require_success(DecomposeBoxes().apply, circuit)
    outcome = tuple(int("ONE" in bit.reg_name) for bit in circuit.bits)
    actual, expected = compute_distribution(circuit, circuit.bits)[outcome], np.vdot(state, projector @ state)
    assert_close(type(box).__name__, "succeeds with the wrong probability", actual, expected, 1e-4)


def check_state_preparation(circuit: Circuit, box: Any, state: Any) -> None:
    wires = list(range(circuit.n_qubits))
    DecomposeBoxes().apply(circuit.add_gate(box, wires))
    branches = run_circuit(circuit, wires, [(np.eye(len(state), 1).reshape([2] * len(wires)), {})])
    actual = sum(np.outer(branch.ravel(), branch.ravel().conj()) for branch, _ in branches)
    assert_close("StatePreparationBox", "prepares another state", actual, np.outer(state, state.conj()), 1e-6)


def check_postprocessing(name: str, split_circuit: Callable[[Circuit], Any], circuit: Circuit) -> None:
    expected = compute_distribution(circuit, circuit.bits)
    # prepare_circuit calls separate_classical.
    for component, split in {"separate_classical": separate_classical, name: split_circuit}.items():
        main_circuit, classical_circuit = split(circuit.copy())
        for command in classical_circuit.get_commands():
            main_circuit.add_gate(command.op, command.args)
        actual = compute_distribution(main_circuit, circuit.bits)
        assert_close(
            component, "changes the distribution of outcomes", actual.ravel(), expected.ravel(), 2e-4
        )


def check_measurement_setup(make_setup: Callable[[], Any], strings: list[Any], circuit: Circuit) -> None:
    setup, state = require_success(make_setup), circuit.get_statevector()
    for string in strings:
        assert_equal("measurement_reduction", f"omits {string}", string in setup.results, True)
        for bit_map in setup.results[string]:
            measurement = setup.measurement_circs[bit_map.circ_index]
            bits = [measurement.bits[index] for index in bit_map.bits]
            probabilities = compute_distribution(circuit >> measurement, bits)
            actual = sum(
                (-1) ** (sum(outcome) + bit_map.invert) * value
                for outcome, value in np.ndenumerate(probabilities)
            )
            expected = string.state_expectation(state, circuit.qubits)
            assert_close(
                "measurement_reduction", f"gives the wrong expectation of {string}", actual, expected
            )


def check_frame_randomisation(randomisation: Any, circuit: Circuit, sample_count: int) -> None:
    """A `sample_count` of 0 selects `get_all_circuits`."""
    outputs = (
        randomisation.sample_circuits(circuit, sample_count)
        if sample_count
        else randomisation.get_all_circuits(circuit)
    )
    for output in outputs[:: 1 + len(outputs) // 64]:
        component = type(randomisation).__name__
        assert_close(
            component, "changes the unitary", output.get_unitary(), circuit.get_unitary(), up_to_phase=True
        )


def check_zx_rewrites(rewrites_by_name: dict[str, list[Rewrite]], circuit: Circuit) -> None:
    """Each list of rewrites must end in MBQC form. The first is the standard one."""
    for name, rewrites in rewrites_by_name.items():
        diagram, boundaries = circuit_to_zx(circuit)
        Rewrite.sequence(rewrites).apply(diagram)
        output, units = diagram.to_circuit()
        output.rename_units({units[boundaries[qubit][0]]: qubit for qubit in circuit.qubits})
        assert_close(
            name, "changes the unitary", output.get_unitary(), circuit.get_unitary(), 1e-6, up_to_phase=True
        )
