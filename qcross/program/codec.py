"""Serialization of a Program. Importers in the SDK process return the same schema."""

from typing import Any

from pydantic import TypeAdapter

from qcross.program.program import Program

_PROGRAM_ADAPTER = TypeAdapter(Program)


def to_json(program: Program) -> str:
    return _PROGRAM_ADAPTER.dump_json(program).decode()


def from_json(text: str) -> Program:
    return _PROGRAM_ADAPTER.validate_json(text)


def from_data(program_data: dict[str, Any]) -> Program:
    """Build a Program from nested dicts and lists. A node without a "kind" is an Operation."""
    return _PROGRAM_ADAPTER.validate_python(program_data)
