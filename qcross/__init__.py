"""QCross: a differential and metamorphic fuzzer for quantum SDKs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qcross.program import Operation, Program

__all__ = ["Operation", "Program"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `qcross --help` does not wait for NumPy.
    if name in __all__:
        return getattr(import_module("qcross.program"), name)
    raise AttributeError(f"module 'qcross' has no attribute {name!r}")
