"""Each writer's syntax options and unsupported features. docs/formats.md lists the variants."""

from collections.abc import Iterable, Mapping
from functools import partial

from qcross.formats.writing import definitions, layout, qasm, qasm_gates, quil, quil_defgates, wires
from qcross.formats.writing.angles import ANGLE_TEMPLATES, NUMBER_FORMATTERS
from qcross.formats.writing.gate_names import SDK_VARIANT, SDK_VARIANTS
from qcross.formats.writing.options import DEFAULT_VARIANT, Language


def _select_variants(names: Iterable[str], exclude: str = "") -> tuple[str, ...]:
    return tuple(name for name in names if name not in (DEFAULT_VARIANT, *exclude.split()))


def _select_options(table: Mapping[str, Iterable[str]], exclude: str = "") -> dict[str, tuple[str, ...]]:
    return {option: _select_variants(table[option], exclude) for option in _select_variants(table, exclude)}


_REJECTED_FEATURES = frozenset(
    {"variable", "switch", "qudit", "pauli-measure", "confusion", "invert-mask", "earlier-record"}
)
# The specification does not say which root a fractional power takes.
_QASM_REJECTED_FEATURES = _REJECTED_FEATURES | {"store", "fork", "fractional-power", "test-last"}
_QASM_OPTIONS = {
    **definitions.OPTIONS,
    "broadcasts": ("registers",),
    "euler_angles": ("u", "u3"),
    "synonyms": ("built-in",),
    "parentheses": ("empty",),
}

QASM2 = Language(
    "qasm2",
    "OpenQASM 2",
    partial(qasm.write_program, 2),
    {
        **_QASM_OPTIONS,
        **_select_options(ANGLE_TEMPLATES, exclude="unary_plus cis i π tau euler"),
        **_select_options(layout.QASM_VARIANTS, exclude="block"),
        "numbers": _select_variants(NUMBER_FORMATTERS, exclude="underscores"),
        "names": _select_variants(qasm.EDGE_CASE_NAMES, exclude="upper-case unicode") + SDK_VARIANTS,
    },
    _QASM_REJECTED_FEATURES
    | {"symbol", "control", "inverse", "power", "while", "else", "jump", "loop-index"},
    lambda syntax: qasm_gates.GateLibrary(2, syntax).supported_gates,
    "qelib1.inc",
)
QASM3 = Language(
    "qasm3",
    "OpenQASM 3",
    partial(qasm.write_program, 3),
    {
        **_QASM_OPTIONS,
        **_select_options(ANGLE_TEMPLATES, exclude="unary_plus cis i ratio"),
        **_select_options(layout.QASM_VARIANTS),
        "numbers": _select_variants(NUMBER_FORMATTERS),
        "names": (*_select_variants(qasm.EDGE_CASE_NAMES), SDK_VARIANT),
        "declarations": ("old", "single", "hardware"),
        "indices": _select_variants(wires.INDEX_TEMPLATES),
        "aliases": _select_variants(wires.ALIAS_TEMPLATES),
        "conditions": wires.CONDITION_VARIANTS,
        "measurements": ("arrow",),
        "modifiers": ("expanded", "counted", *qasm_gates.IDENTITY_MODIFIERS),
        "controlled_u": ("u", "u3"),
        "braces": ("omitted",),
        "loops": ("set", "stepped"),
        "boxes": ("blocks",),
    },
    _QASM_REJECTED_FEATURES,
    lambda syntax: qasm_gates.GateLibrary(3, syntax).supported_gates,
    "stdgates.inc",
)


def make_quil_language(native_gates: Mapping[str, str]) -> Language:
    """Return the Quil language. `native_gates` maps the model's gate names to those that the importer defines."""
    return Language(
        "quil",
        "Quil",
        partial(quil.write_program, native_gates),
        {
            **definitions.OPTIONS,
            # The specification and its grammar disagree on whether a sign binds tighter than a power.
            **_select_options(ANGLE_TEMPLATES, exclude="negated tan log π tau euler"),
            **_select_options(layout.QUIL_VARIANTS),
            "numbers": _select_variants(NUMBER_FORMATTERS, exclude="no-zero-after underscores"),
            "names": (*_select_variants(quil.EDGE_CASE_NAMES), SDK_VARIANT),
            "defgates": quil_defgates.VARIANTS,
            "modifiers": ("expanded", "inverses"),
            "function_case": ("upper",),
            "memory": ("unindexed",),
            "labels": ("hyphens",),
            "semicolons": ("semicolons",),
            "fillers": _select_variants(quil.NO_OP_INSTRUCTIONS),
        },
        _REJECTED_FEATURES | {"jump", "loop-index", "wide-read", "power", "open-control"},
    )
