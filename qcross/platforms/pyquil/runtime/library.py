"""Calls of `pyquil.paulis`."""

from functools import reduce
from operator import mul
from typing import Any

from pyquil import paulis
from pyquil.simulation.tools import lifted_pauli

Product = list[tuple[str, int]]
"""For each factor, the name of its constructor, such as "sX", and its qubit."""


def multiply_paulis(product: Product) -> Any:
    return reduce(mul, [getattr(paulis, name)(qubit) for name, qubit in product])


def sum_products(products: list[Product]) -> Any:
    return paulis.PauliSum([multiply_paulis(factors) for factors in products])


def compute_power(
    products: list[Product], component: str, power: int, as_text: bool, qubit_count: int
) -> Any:
    observable = sum_products(products) if component == "PauliSum" else multiply_paulis(products[0])
    if as_text:
        observable = type(observable).from_compact_str(observable.compact_str())
    return lifted_pauli(observable**power, list(range(qubit_count)))


def exponentiate_sum(products: list[Product], cycles: float) -> Any:
    return paulis.exponentiate_pauli_sum(cycles * sum_products(products))
