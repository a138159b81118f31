from collections.abc import Iterable, Mapping

from qcross.formats.errors import UnsupportedText
from qcross.formats.libraries import PHASE_OFFSETS, QELIB1, QELIB1_EXTENSIONS, STDGATES
from qcross.formats.writing import equivalences
from qcross.formats.writing.angles import ExpressionFormatter
from qcross.formats.writing.definitions import DIRECTIVES
from qcross.formats.writing.gate_names import NO_INCLUDE_VARIANT
from qcross.formats.writing.options import DEFAULT_VARIANT, SyntaxOptions
from qcross.program import INVERSE, Block, Body, Instruction, Modifier, Operation, make_control

STATEMENTS = (*DIRECTIVES, "reset")
IDENTITY_MODIFIERS = {"inverses": (INVERSE, INVERSE), "powers": (Modifier("power", exponent=-1.0), INVERSE)}

_FUNCTIONS = {name: name for name in ("sin", "cos", "tan", "exp", "log", "sqrt")}
_FORMATTERS = {
    2: ExpressionFormatter("^", _FUNCTIONS | {"log": "ln"}),
    3: ExpressionFormatter("**", _FUNCTIONS | {"atan": "arctan"}, has_integer_division=True),
}
_NAMES: Mapping[int, Mapping[str, str]] = {
    2: {model_name: name for name, model_name in {**QELIB1, **QELIB1_EXTENSIONS}.items()}
    | {"barrier": "barrier"},
    3: {name: name for name in (*STDGATES.values(), "u2", "u3", "gphase", "barrier")}
    | {"u": "U", "delay": "delay[10ns]"},
}
_GATE_ALIASES = {2: {"u": "U", "u3": "U", "cx": "CX"}, 3: {"cx": "CX", "p": "phase", "cp": "cphase"}}


class GateLibrary:
    def __init__(self, version: int, syntax: SyntaxOptions) -> None:
        self._version, self._syntax = version, syntax
        self._has_modifiers = version == 3 and "@" not in syntax.unsupported
        self._names = {gate: name for gate, name in _NAMES[version].items() if gate not in syntax.unsupported}
        self._names["reset"] = "reset"
        if syntax["synonyms"] != DEFAULT_VARIANT:
            self._names |= _GATE_ALIASES[version]
        self.is_included = syntax["names"] != NO_INCLUDE_VARIANT
        if not self.is_included:
            self._names = {gate: name for gate, name in self._names.items() if gate in STATEMENTS}
            self._names |= _GATE_ALIASES[version]

    @property
    def supported_gates(self) -> set[str]:
        """The model's gates that can be written. Those that cannot affect the outcome may be omitted."""
        modifier_forms = equivalences.MODIFIER_FORMS if self._has_modifiers else {}
        aliases = {name for name, (alias, _) in equivalences.EQUIVALENT_GATES.items() if alias in self._names}
        return {*self._names, *modifier_forms, *aliases, *DIRECTIVES, "gphase"}

    def legalize_body(self, body: Body, *, is_controlled: bool = False) -> Body:
        """Rewrite `body` to use only the library's gates."""
        nodes: list[Instruction] = []
        for node in body:
            modifiers = node.modifiers if isinstance(node, Operation | Block) else ()
            has_control = is_controlled or any(modifier.num_qubits for modifier in modifiers)
            if isinstance(node, Operation):
                nodes += self._legalize_operation(node, has_control)
            else:
                bodies = (self.legalize_body(child, is_controlled=has_control) for child in node.bodies)
                nodes.append(node.with_bodies(bodies))
        return tuple(nodes)

    def format_call(self, node: Operation, operands: Iterable[str]) -> str:
        is_symbolic = not all(isinstance(angle, float) for angle in node.params)
        has_power = any(modifier.kind == "power" for modifier in node.modifiers)
        if is_symbolic and has_power and "symbolic-pow" in self._syntax.unsupported:
            raise UnsupportedText("`pow` of a gate with symbolic parameters is unsupported")
        name = self._names.get(node.name, node.name)
        prefix = "".join(f"{token} @ " for item in node.modifiers for token in self._format_modifier(item))
        arguments = _FORMATTERS[self._version].format_arguments(node.params, self._syntax)
        is_library_gate = node.name in self._names and node.name not in STATEMENTS and name != "CX"
        if is_library_gate and self._syntax["parentheses"] != DEFAULT_VARIANT:
            arguments = arguments or "()"
        return f"{prefix}{name}{arguments} {', '.join(operands)}".strip() + ";"

    def _legalize_operation(self, node: Operation, is_controlled: bool) -> list[Instruction]:
        if node.name in STATEMENTS:
            return [node] if node.name in self._names and node.qubits and not node.modifiers else []
        node = node if self.is_included else equivalences.to_euler_angles(node, "u")
        variant = self._syntax["controlled_u"]
        if variant != DEFAULT_VARIANT and (pair := _to_controlled_u(node, variant)):
            return pair
        # Only parameterized gates are converted, so that angle-parsing bugs are not attributed to this option.
        if self._syntax["euler_angles"] != DEFAULT_VARIANT and node.params:
            euler_gate = equivalences.to_euler_angles(node, self._syntax["euler_angles"])
            node = euler_gate if euler_gate.name in self._names else node
        equivalent_gate = equivalences.to_equivalent_gate(node)
        if node.name not in self._names and equivalent_gate.name in self._names:
            node = equivalent_gate
        if node.name not in self._names or self._syntax["modifiers"] == "expanded":
            node = equivalences.to_modifier_form(node)
        if node.name not in self._names:
            if node.name == "gphase" and not is_controlled:
                return []
            raise UnsupportedText(f"the gate {node.name!r} is unsupported")
        identity_modifiers = IDENTITY_MODIFIERS.get(self._syntax["modifiers"], ())
        node = equivalences.add_identity_modifiers(node, *identity_modifiers)
        # Only the option "controlled_u" tests the global phase of these gates.
        return [equivalences.to_rotations(node) if is_controlled and node.name in PHASE_OFFSETS else node]

    def _format_modifier(self, modifier: Modifier) -> list[str]:
        if not self._has_modifiers or modifier.kind == "fork" or modifier.exponent % 1:
            raise UnsupportedText(f"this form of {modifier.kind!r} modifier is unsupported")
        if modifier.kind != "control":
            return ["inv" if modifier.kind == "inverse" else f"pow({modifier.exponent:g})"]
        keywords = ["ctrl" if value else "negctrl" for value in modifier.state]
        is_counted = self._syntax["modifiers"] == "counted" and len(set(keywords)) == 1
        return [f"{keywords[0]}({len(keywords)})"] if is_counted else keywords


def _to_controlled_u(node: Operation, name: str) -> list[Instruction]:
    """Rewrite a controlled single-qubit gate as `ctrl @ name` (u or u3) and a compensating `gphase`."""
    euler_gate = equivalences.to_euler_angles(node, "u3")
    if euler_gate.name != "cu3" or node.modifiers:
        return []
    return [
        Operation(name, node.qubits, euler_gate.params, (make_control(1),)),
        Operation("gphase", node.qubits[:1], (-PHASE_OFFSETS[name](*euler_gate.params),), (make_control(1),)),
    ]
