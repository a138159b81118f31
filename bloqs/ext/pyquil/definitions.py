"""A DEFGATE for every gate of the table."""

import numpy as np
from pyquil.quilatom import Parameter, quil_cis, quil_cos, quil_sin, quil_sqrt
from pyquil.quilbase import DefGate

from bloqs.gate import Gate, MathBackend
from bloqs.table import find_gate

_QUIL_BACKEND = MathBackend(cos=quil_cos, sin=quil_sin, sqrt=quil_sqrt, cis=quil_cis)


def get_custom_get_definitions(*names: str) -> list[DefGate]:
    """Return the DEFGATE of each gate in `names`, without duplicates.

    A name may be written "RYYGate", "RYY" or "ryy". The definition is always called "RYYGate", so that none
    redefines a gate of Quil or PyQuil.
    """
    return [_build_defgate(gate) for gate in dict.fromkeys(map(find_gate, names))]


def _build_defgate(gate: Gate) -> DefGate:
    if not gate.params:
        return DefGate(gate.class_name, gate.matrix())
    parameters = [Parameter(name) for name in gate.params]
    # Without a dtype, NumPy makes PyQuil try to simplify every entry to a number.
    matrix = np.array(gate.entries(_QUIL_BACKEND, parameters), dtype=object)
    return DefGate(gate.class_name, matrix, parameters)
