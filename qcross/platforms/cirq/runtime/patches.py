"""Removes redundant per-shot work, which dominates their cost, from Cirq's samplers in an SDK process.

The same functions run on the same random numbers and return the same samples. Reproducers and `qcross.testing` do
not use these patches.
"""

import contextlib
from collections.abc import Callable
from typing import Any

import cirq
import numpy as np

SampleFunction = Callable[..., Any]

# Cirq 1.8 samples with a `Generator`, and earlier releases with a `RandomState`.
_parse_seed = getattr(cirq.value, "parse_random_generator", None) or cirq.value.parse_random_state
_UNUSED_BIT_GENERATOR = np.random.PCG64(0)


class _UniqueOutcomeGenerator(np.random.Generator):
    """A generator whose `choice` returns the unique outcomes, and stores each shot's index in `order`.

    It subclasses `Generator` only because `parse_random_generator` raises TypeError for other types.
    """

    def __init__(self, seed: Any) -> None:
        super().__init__(_UNUSED_BIT_GENERATOR)
        self._generator = _parse_seed(seed)
        self.order: Any = slice(None)

    def choice(self, *arguments: Any, **keywords: Any) -> Any:
        outcomes, self.order = np.unique(self._generator.choice(*arguments, **keywords), return_inverse=True)
        return outcomes


def _deduplicate_outcomes(sample: SampleFunction) -> SampleFunction:
    def call_patched(*arguments: Any, seed: Any = None, **keywords: Any) -> Any:
        generator = _UniqueOutcomeGenerator(seed)
        return sample(*arguments, seed=generator, **keywords)[generator.order]

    return call_patched


def _skip_empty_confusion(confuse: SampleFunction) -> SampleFunction:
    """Wrap `confuse` to process only one shot if `confusion_map` is empty, because it is then a no-op."""

    def call_patched(step: Any, bits: Any, qubits: Any, confusion_map: Any, *args: Any, **kwargs: Any) -> Any:
        return confuse(step, bits if confusion_map else bits[:1], qubits, confusion_map, *args, **kwargs)

    return call_patched


def _sample_probe_circuit() -> list[Any]:
    control, target = cirq.LineQubit.range(2)
    measurement = cirq.measure(target, key="b", confusion_map={(0,): np.full((2, 2), 0.5)})
    inverted_measurement = cirq.measure(control, key="a", invert_mask=(True,))
    circuit = cirq.Circuit(cirq.H(control), cirq.CNOT(control, target), inverted_measurement, measurement)
    simulators = cirq.Simulator(seed=0), cirq.DensityMatrixSimulator(seed=0)
    return [simulator.run(circuit, repetitions=20) for simulator in simulators]


def _apply_patch(target: Any, name: str, make_wrapper: Callable[[SampleFunction], SampleFunction]) -> None:
    """Patch the attribute `name`, unless that changes the samples: the patches depend on Cirq's internals."""
    original_function, is_equivalent = getattr(target, name, None), False
    if original_function:
        with contextlib.suppress(Exception):
            expected = _sample_probe_circuit()
            setattr(target, name, make_wrapper(original_function))
            is_equivalent = _sample_probe_circuit() == expected
        if not is_equivalent:
            setattr(target, name, original_function)


_apply_patch(cirq.sim, "sample_state_vector", _deduplicate_outcomes)
_apply_patch(cirq.sim, "sample_density_matrix", _deduplicate_outcomes)
_apply_patch(cirq.StepResult, "_confuse_results", _skip_empty_confusion)
