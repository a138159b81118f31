"""Checks of Aer. They receive its objects as arguments, because it may not be installed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import DensityMatrix

from qcross.runtime.api.assertions import assert_close, assert_equal, is_close


def check_sampling(create_simulator: Any, options: dict[str, Any], circuit: QuantumCircuit) -> None:
    """By Hoeffding's inequality, a frequency in 512 shots is off by over 0.17 with probability below 1e-12."""
    expected, measured = DensityMatrix(circuit).probabilities(), circuit.measure_all(inplace=False)
    # An impossible outcome must have the frequency 0, although rounding may leave its probability above 0.
    expected = np.where(expected < 1e-14, 0, expected)
    tolerances: Any = np.where(expected == 0, 0, 0.17)

    def sample_frequencies(selected_options: dict[str, Any]) -> list[float]:
        counts = (
            create_simulator(**selected_options)
            .run(measured, shots=512, seed_simulator=1)
            .result()
            .get_counts()
        )
        return [counts.int_outcomes().get(outcome, 0) / 512 for outcome in range(len(expected))]

    if not is_close(sample_frequencies(options), expected, tolerances):
        for name in list(options):  # Keep only the options that the failure needs.
            fewer_options = {key: value for key, value in options.items() if key != name}
            if not is_close(sample_frequencies(fewer_options), expected, tolerances):
                options = fewer_options
        component = (
            f"AerSimulator({', '.join(sorted(options[key] if key == 'method' else key for key in options))})"
        )
        assert_close(
            component, "samples other frequencies", sample_frequencies(options), expected, tolerances
        )


def check_saved_value(
    component: str, simulator: Any, circuit: QuantumCircuit, compute_value: Callable[[Any], Any]
) -> str | None:
    """`circuit` saves "value" and then "state"."""
    result = simulator.run(circuit, shots=1, seed_simulator=1).result()
    if not result.success:
        return "the method does not support the instruction"
    data = result.data()
    actual, expected = data["value"], compute_value(data["state"])
    if isinstance(actual, dict):
        actual = [actual.get(index, actual.get(hex(index), 0)) for index in range(len(expected))]
    assert_close(component, "differs from the value of the saved state", actual, expected, 1e-4)
    return None


def check_final_state(
    component: str, simulator: Any, circuit: QuantumCircuit, convert: Callable[[Any], Any], expected: Any
) -> str | None:
    result = simulator.run(circuit, shots=1, seed_simulator=1).result()
    if not result.success:
        return "the method does not support the instruction"
    (state,) = result.data().values()
    assert_close(component, "gives another state", convert(state), expected, 1e-6)
    return None


def check_independent_samples(component: str, sample_bits: Callable[[], tuple[list[str], list[str]]]) -> None:
    """Independent sequences of 64 fair bits are equal with probability 2 ** -64."""
    first, second = sample_bits()
    shifts = [shift for shift in range(-8, 9) if first[8:72] == second[8 + shift : 72 + shift]]
    assert_equal(component, "repeats the same samples at these shifts", shifts, [])
