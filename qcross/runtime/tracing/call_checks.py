"""Checks of the arguments and return values of nested SDK calls. They need no specification of the function."""

import re
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from qcross.runtime.tracing.messages import FunctionKey, Relation
from qcross.runtime.tracing.recorder import CallSample, Recording

MAX_FUNCTION_COUNT = 40
MAX_QUBIT_COUNT = 5
MAX_ITEM_COUNT = 64
MAX_PASSING_SAMPLE_COUNT = 12
CPU_BUDGET_SECONDS = 0.4
TOLERANCE = 1e-6

Factor = tuple[Any, Sequence[Hashable] | None]
"""A unitary matrix with its wires, most significant first. A gate that is not applied to wires has None."""
FactorFunction = Callable[[Any], list[Factor] | None]
"""Returns the factors of a gate, an operation or a circuit in time order, and None or raises for other values."""


class CallChecker:
    def __init__(self, list_factors: FactorFunction | None) -> None:
        self._list_factors = list_factors
        # By object id. The samples keep the objects alive.
        self._factors: dict[int, list[Factor] | None] = {}
        self._descriptions: dict[int, str | None] = {}

    def check_passes(self, run: Recording, pass_names: frozenset[str]) -> None:
        """Set `is_faulty_pass` on the last pass that changed a unitary, which contains no other such pass.

        A call that receives a callback or a matrix has another contract, and is skipped.
        """
        deadline = time.process_time() + CPU_BUDGET_SECONDS
        keys = [key for key in run.samples if key.name in pass_names]
        for key in sorted(keys, key=lambda key: -run.trace[key].last_call_index):
            samples = [
                sample
                for sample in _get_samples(run, key)
                if not any(
                    isinstance(item, FunctionType | MethodType | partial | np.ndarray)
                    for item in sample.arguments
                )
            ]
            run.trace[key].is_faulty_pass = "different" in self._list_relations(samples)
            if run.trace[key].is_faulty_pass or time.process_time() > deadline:
                break

    def check_calls(self, failing_run: Recording, passing_runs: list[Recording]) -> None:
        """Set `relations` and `loses_information` of the functions that the fewest passing runs call."""
        deadline = time.process_time() + CPU_BUDGET_SECONDS

        def get_order(key: FunctionKey) -> tuple[int, int]:
            return sum(key in run.samples for run in passing_runs), failing_run.trace[key].call_count

        samples_by_key = {key: _get_samples(failing_run, key) for key in failing_run.samples}
        for key in sorted(filter(samples_by_key.get, samples_by_key), key=get_order)[:MAX_FUNCTION_COUNT]:
            if time.process_time() > deadline:
                break
            function, samples = failing_run.trace[key], samples_by_key[key]
            function.relations = self._list_relations(samples)
            passing_samples: list[CallSample] = []
            for run in passing_runs:
                if len(passing_samples) < MAX_PASSING_SAMPLE_COUNT and (others := _get_samples(run, key)):
                    passing_samples += others
                    if set(function.relations) - {"equal"}:
                        run.trace[key].relations = self._list_relations(others)
            function.loses_information = self._loses_information(samples, passing_samples)

    def _loses_information(self, samples: list[CallSample], passing_samples: list[CallSample]) -> bool:
        """Return whether a conversion gives the same output as a passing call that had other arguments."""
        for sample in filter(_is_conversion, samples if passing_samples else ()):
            output, arguments = self._describe(sample.outputs), self._describe(sample.arguments)
            # By convention, a representation in angle brackets is incomplete.
            if output and arguments and not output.startswith("<"):
                matches = (other for other in passing_samples if self._describe(other.outputs) == output)
                if any(self._describe(other.arguments) not in (arguments, None) for other in matches):
                    return True
        return False

    def _describe(self, values: list[Any]) -> str | None:
        """Return the representation of `values` without addresses, or None if one of them has none."""
        for value in values:
            if id(value) not in self._descriptions:
                self._descriptions[id(value)] = None
                with suppress(Exception):
                    self._descriptions[id(value)] = re.sub(r" at 0x[0-9a-f]+", "", repr(value))
        descriptions = [self._descriptions[id(value)] for value in values]
        return None if None in descriptions else ", ".join(filter(None, descriptions))

    def _list_relations(self, samples: list[CallSample]) -> list[Relation]:
        relations = set()
        for sample in samples if self._list_factors else ():
            with suppress(Exception):  # The SDK cannot compute a matrix, or the shapes do not fit.
                relations.add(self._compute_relation(sample))
        return sorted(filter(None, relations))

    def _compute_relation(self, sample: CallSample) -> Relation | None:
        """Compare the output with the first argument that is a unitary."""
        if (output_factors := self._get_factors(sample.outputs)) is None:
            return None
        input_factors = next(filter(None, map(self._get_factors, sample.arguments)), None)
        if not input_factors or any(sample.outputs[0] is argument for argument in sample.arguments):
            return None
        wires = list(dict.fromkeys(wire for _, used in input_factors + output_factors for wire in used or ()))
        if any(used is None for _, used in input_factors):  # Other arguments give the order of its wires.
            listed_wires = [item for item in _flatten(sample.arguments) if _is_member(item, wires)]
            wires = listed_wires if len(listed_wires) == len(wires) else sorted(wires, key=str)
        wires = wires or list(range(len(input_factors[0][0]).bit_length() - 1))
        if len(wires) > MAX_QUBIT_COUNT:
            return None
        expected, actual = _multiply_factors(input_factors, wires), _multiply_factors(output_factors, wires)
        if np.allclose(actual, expected, rtol=0, atol=TOLERANCE):
            return "equal"
        if np.allclose(actual, expected.conj().T, rtol=0, atol=TOLERANCE):
            return "adjoint"
        return "phase" if abs(np.vdot(actual, expected)) > len(actual) - TOLERANCE else "different"

    def _get_factors(self, value: Any) -> list[Factor] | None:
        if id(value) not in self._factors:
            self._factors[id(value)] = None
            with suppress(Exception):
                self._factors[id(value)] = self._compute_factors(value)
        return self._factors[id(value)]

    def _compute_factors(self, value: Any) -> list[Factor] | None:
        assert self._list_factors
        if isinstance(value, np.ndarray):
            is_matrix = value.ndim == 2 and value.shape[0] == value.shape[1] <= 2**MAX_QUBIT_COUNT
            is_unitary = is_matrix and np.allclose(value @ value.conj().T, np.eye(len(value)))
            return [(value, None)] if is_unitary else None
        if type(value) in (list, tuple):
            # A transform may return its circuits together with a function that processes their results.
            items = [item for item in value[:MAX_ITEM_COUNT] if type(item).__name__ != "function"]
            groups = [self._get_factors(item) for item in items] if len(value) <= MAX_ITEM_COUNT else [None]
            return None if None in groups else [factor for group in groups for factor in group or ()]
        return self._list_factors(value)


def _get_samples(run: Recording, key: FunctionKey) -> list[CallSample]:
    """Return the completed calls whose output could be a circuit, a part of one, a matrix or text."""
    return [
        sample
        for sample in run.samples.get(key, ())
        if sample.is_complete and any(map(_is_structured, sample.outputs))
    ]


def _is_conversion(sample: CallSample) -> bool:
    """Return whether the call rebuilds or initializes an object. An accessor is expected to discard information."""
    output, *other_outputs = sample.outputs
    if other_outputs or type(output).__module__ in ("builtins", "numpy"):
        return False
    if any(argument is output for argument in sample.arguments):
        return False
    return sample.is_initializer or any(
        type(output) in (type(item), item if isinstance(item, type) else None) for item in sample.arguments
    )


def _is_structured(value: Any) -> bool:
    if isinstance(value, list | tuple | dict | set | frozenset):
        return any(map(_is_structured, value.values() if isinstance(value, dict) else value))
    return (type(value).__module__ != "builtins" and not np.isscalar(value)) or isinstance(value, str)


def _flatten(values: list[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, Sequence) and not isinstance(value, str) else [value]


def _is_member(item: Any, wires: list[Hashable]) -> bool:
    return any(type(item) is type(wire) and item == wire for wire in wires)


def _multiply_factors(factors: list[Factor], wires: list[Hashable]) -> Any:
    product = np.eye(2 ** len(wires), dtype=complex).reshape([2] * len(wires) + [-1])
    for matrix, factor_wires in factors:
        axes = [wires.index(wire) for wire in (wires if factor_wires is None else factor_wires)]
        product = np.moveaxis(product, axes, range(len(axes)))
        product = (matrix @ product.reshape(2 ** len(axes), -1)).reshape(product.shape)
        product = np.moveaxis(product, range(len(axes)), axes)
    return product.reshape(2 ** len(wires), -1)
