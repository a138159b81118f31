"""The step that builds a Program. `lowering.lower_program` describes its options."""

import re

from qcross.platforms import Options, Transform
from qcross.platforms.pyquil.features import IMPORT_ONLY_FEATURES
from qcross.platforms.step_builders import DEFAULT_FALSE
from qcross.program import Program

NO_DEFGATE = {"defgate": False}
"""The build options with which only the program's own matrices become DEFGATEs."""
NON_PARAMETRIC = {"parametric": False}

_IDENTIFIER_PATTERN = re.compile(
    r"(?!([A-Z-]+|i|pi|mut|sin|cos|sqrt|exp|cis)$)[A-Za-z_]([A-Za-z0-9_-]*[A-Za-z0-9_])?"
)
"""Excludes Quil's keywords, which are upper case, and the names that expressions and signatures reserve."""


def _check_build_support(program: Program, _options: Options) -> str | None:
    names = [register.name for register in program.registers] + [symbol.name for symbol in program.symbols]
    is_valid = all(map(_IDENTIFIER_PATTERN.fullmatch, names)) and len(set(names)) == len(names)
    return None if is_valid else "an invalid Quil identifier"


BUILD = Transform(
    "Program",
    template='{% include "circuit.py.j2" %}',
    options={"defgate": DEFAULT_FALSE, "parametric": DEFAULT_FALSE},
    rejects=IMPORT_ONLY_FEATURES,
    # NumPy converts an expression to an array, and then does arithmetic on its elements.
    native_error_pattern="^unsupported operand .* 'float' and 'NoneType'",
    check_precondition=_check_build_support,
    features_since={"for": "4.6"},
)
