"""Test cases and their planning. Generators and relations import their types from here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qcross.cases.case import Call, Case, Run, TestInput
    from qcross.cases.generator import Generator, ProgramConstraints
    from qcross.cases.relation import Relation, Subprogram

__all__ = ["Call", "Case", "Generator", "ProgramConstraints", "Relation", "Run", "Subprogram", "TestInput"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `qcross --help` can import `plugins` without NumPy.
    for module_name in ("generator", "relation", "case") if name in __all__ else ():
        if value := getattr(import_module(f"{__name__}.{module_name}"), name, None):
            return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
