"""PyQuil results as Qiskit counts."""

from numpy.typing import ArrayLike
from pyquil.api import QAMExecutionResult

from bloqs.ext.counts import count_bitstrings


def get_qiskit_like_output(result: QAMExecutionResult | ArrayLike, *, register: str = "ro") -> dict[str, int]:
    """Count the rows of `result`, a shots x bits array or a result with one in `register`. Bit 0 is rightmost."""
    if not isinstance(result, QAMExecutionResult):
        return count_bitstrings(result)
    registers = result.get_register_map()
    readout = registers.get(register)
    if readout is None:
        raise ValueError(f"the result has no register {register!r}; it has {list(registers)}")
    return count_bitstrings(readout)
