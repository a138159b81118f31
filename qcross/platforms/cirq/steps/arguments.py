"""The arguments that any runtime function may take. Option names are stored, so they are mapped to Cirq's here."""

from typing import Any

from qcross import reference
from qcross.platforms import Options
from qcross.platforms.graphs import make_connected_graph
from qcross.platforms.steps import Arguments
from qcross.program import Program
from qcross.program.instructions import get_qubits

_FLAG_KEYWORDS: dict[str, dict[str, Any]] = {
    "any_moment": {"single_qubit_gate_moments_only": False},
    "ascii": {"use_unicode_characters": False},
    "clean": {"clean_operations": True},
    "ends": {"gauge_beginning": True, "gauge_ending": True},
    "joined": {"split_untangled_states": False},
    "keep_key_map": {"apply_measurement_key_map": False},
    "keep_resolver": {"apply_param_resolver": False},
    "once": {"recursive": False},
    "parameterized": {"eject_parameterized": True},
    "raw": {"clean_operations": False},
    "reorder": {"reorder_operations": True},
    "share_moment": {"after_other_operations": False},
    "split": {"split_untangled_states": True},
    "structured": {"preserve_structure": True},
    "tag_swaps": {"tag_inserted_swaps": True},
    "three": {"required_sqrt_iswap_count": 3},
    "transposed": {"transpose": True},
    "unrounded": {"precision": None},
}
"""The keywords that each Boolean option passes if it is true."""
_VALUE_KEYWORDS = {
    "align": ("align", ""),
    "count": ("required_sqrt_iswap_count", None),
    "gauges": ("gauges", None),
    "inverse": ("use_sqrt_iswap_inv", None),
    "k": ("k", None),
    "length": ("min_length", None),
    "lookahead": ("lookahead_radius", 8),
    "partial": ("allow_partial_czs", None),
    "schema": ("schema", "DEFAULT"),
}
"""For each non-Boolean option, the keyword that receives its value, and the value for which it is omitted."""


def get_keywords(_program: Program, options: Options) -> dict[str, Any]:
    flags = dict(item for name in options if options[name] for item in _FLAG_KEYWORDS.get(name, {}).items())
    return {
        keyword: options[name]
        for name, (keyword, default) in _VALUE_KEYWORDS.items()
        if options.get(name, default) != default
    } | flags


def add_keywords(**constants: object) -> Arguments:
    return {"keywords": lambda program, options: get_keywords(program, options) | constants}


def _get_context(_program: Program, options: Options) -> dict[str, Any]:
    context = {"deep": True} if options.get("deep") else {}
    return {**context, "tags_to_ignore": ("note",)} if options.get("ignore_tagged") else context


SHARED_ARGUMENTS: Arguments = {
    "keywords": get_keywords,
    "context": _get_context,
    "edges": lambda program, options: make_connected_graph(
        max(program.num_qubits + options["spare"], 2), options["graph"]
    ),
    "letters": lambda program, options: options["paulis"][: program.num_qubits],
    "has_idle_qubits": lambda program, _: len(get_qubits(program.operations)) < program.num_qubits,
    "entries": lambda program, _: [
        [entry + 0 if entry.imag else entry.real + 0 for entry in row]
        for row in reference.unitary(program).tolist()
    ],  # Adding zero clears -0.0, which a script's literal would not preserve.
}
