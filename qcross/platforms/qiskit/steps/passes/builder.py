from typing import Unpack

from qcross.platforms import Transform
from qcross.platforms.qiskit.contracts import EXACT_CONTRACT
from qcross.platforms.step_builders import TransformFields


def make_pass(name: str, function: str = "run_pass", /, **fields: Unpack[TransformFields]) -> Transform:
    """Return the step for the pass that `name` starts with, which `function` in runtime/passes.py runs."""
    if "gates" in fields:  # Modifiers produce gates that are not listed.
        fields["rejects"] = fields.get("rejects", frozenset()) | {"control", "power"}
    fields.setdefault("contract", EXACT_CONTRACT)
    fields |= {"call": f"passes.{function}", "component": name.partition("-")[0], "relation": "single-pass"}
    return Transform(name, **fields)
