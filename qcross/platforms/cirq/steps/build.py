from dataclasses import replace

from qcross.platforms import Options, Transform
from qcross.platforms.cirq.contracts import EXACT
from qcross.platforms.cirq.emitter.circuit import check_expressible, emit_circuit
from qcross.platforms.cirq.emitter.keys import to_built_program, to_single_bit_key
from qcross.platforms.graphs import DEVICE_QUBIT_COUNTS
from qcross.program import Program


class _Build(Transform):
    def get_release_skip_reason(self, release: str, program: Program, options: Options) -> str | None:
        """Also require release 1.5 if the source emitted for `program` uses a condition class that it added."""
        needs_1_5 = not check_expressible(program, options) and any(
            map(emit_circuit(program).has_identifier, ("BitMaskKeyCondition", "IndexedBase"))
        )
        step = replace(self, since="1.5") if needs_1_5 else self
        return Transform.get_release_skip_reason(step, release, program, options)


BUILD = _Build(
    "Circuit",
    template='{% include "circuit.py.j2" %}',
    options={
        "strategy": ("", "", "", "append", "NEW", "INLINE", "NEW_THEN_INLINE"),
        "qubit_type": ("line", "line", "line", "grid", "named"),
    },
    contract=EXACT,
    get_expected_program=lambda program, _: to_built_program(program),
    rename_bit=to_single_bit_key,
    max_qubits=DEVICE_QUBIT_COUNTS[-1],
    check_precondition=check_expressible,
    # A sub-circuit resolves symbols by name, so a gate that omits their names breaks every later call.
    postconditions={"cirq.parameter_names sees the symbols of every gate.": "build.has_parameter_names"},
    features_since={"gate:cy_pow": "1.7", "gate:ccy_pow": "1.7"},
)
