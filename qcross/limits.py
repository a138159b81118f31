"""Circuit size limits. Readers check them before allocating, and raise TooLarge."""

import re

from qcross.errors import TooLarge

MAX_OPERATIONS = 1_000_000
"""The operation count after inlining gate definitions and unrolling loops and powers."""
MAX_WIRES = 1_000_000
"""Applies to qubits and to bits separately."""
MAX_NESTING_DEPTH = 64
MAX_FORMULA_TERMS = 10_000
"""The term count of one symbolic angle, which nested definitions can double at every level."""
MAX_STEPS = 100_000
"""The subroutine calls, `while` iterations and specialized statements that the OpenQASM reader executes."""
MAX_SPLIT_BITS = 12
"""The run-time bits that one OpenQASM statement may be specialized for."""
MAX_STATEMENT_LENGTH = 2 << 20
"""The character count of one OpenQASM 3 statement, which the reference parser cannot stream."""

OPERATION_LIMIT_MESSAGE = f"it has more than {MAX_OPERATIONS:,} operations after expansion"
NESTING_LIMIT_MESSAGE = f"it is nested more than {MAX_NESTING_DEPTH} deep"


def check_wire_count(wire_count: int) -> int:
    if wire_count > MAX_WIRES:
        raise TooLarge(f"it has more than {MAX_WIRES:,} qubits or bits")
    return wire_count


def check_parenthesis_depth(code: str) -> None:
    """Raise TooLarge if comment-free `code` nests parentheses beyond the parsers' depth limit."""
    depth = 0
    for match in re.finditer(r"[()]", code):
        depth = max(0, depth + (1 if match[0] == "(" else -1))
        if depth > MAX_NESTING_DEPTH:
            raise TooLarge(NESTING_LIMIT_MESSAGE)


class OperationCounter:
    """Enforces MAX_OPERATIONS and MAX_STEPS during expansion."""

    def __init__(self) -> None:
        self.operation_count = 0
        self._step_count = 0

    def add_step(self) -> None:
        self._step_count += 1
        if self._step_count > MAX_STEPS:
            raise TooLarge(
                f"it has more than {MAX_STEPS:,} subroutine calls, `while` iterations and run-time cases"
            )

    def check_capacity(self, count: int) -> None:
        if self.operation_count + count > MAX_OPERATIONS:
            raise TooLarge(OPERATION_LIMIT_MESSAGE)

    def add_operations(self, operation_count: int) -> None:
        self.check_capacity(operation_count)
        self.operation_count += operation_count
