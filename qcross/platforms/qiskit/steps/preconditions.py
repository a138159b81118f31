"""Preconditions of steps. Each returns the reason why an input is unsupported, or None."""

from collections.abc import Callable

from qcross.platforms import Options
from qcross.platforms.qiskit.emitter.expressions import is_constant_comparison
from qcross.platforms.qiskit.features import AER_GATES, CONTROL_FLOW, NON_AER_STYLES, has_style, is_gate
from qcross.program import Angle, Block, Formula, If, Measure, Operation, Program, Read, Store, While, walk
from qcross.program.features import STYLE_PREFIX
from qcross.program.instructions import Instruction, get_qubits, get_reads


def require_any_feature(reason: str, *features: str) -> Callable[[Program, Options], str | None]:
    """Return a check for any of `features`. Unlike with `Step.requires`, a preparation may introduce them."""
    return lambda program, _: reason if program.features.isdisjoint(features) else None


def check_transpile_methods(program: Program, options: Options) -> str | None:
    """From _CONTROL_FLOW_STATES in preset_passmanagers/common.py. Synthesis needs every gate's matrix."""
    if options.get("routing_method") in ("basic", "lookahead") and program.features & CONTROL_FLOW:
        return "routing_method does not support control flow"
    if options.get("scheduling_method") and program.features & CONTROL_FLOW:
        return "scheduling_method does not support control flow"
    if options.get("scheduling_method") and options.get("noise_info") is False:
        return "scheduling_method needs durations, which noise_info=False omits"
    if options.get("control_flow") is False and program.features & CONTROL_FLOW:
        return "control_flow=False"
    if options.get("translation_method") and program.features & {"symbol", "loop-index"}:
        return "translation_method does not support symbols"
    return None


def check_routable(program: Program, _options: Options) -> str | None:
    for node in walk(program.operations):
        match node:
            case Operation(name="barrier") | Measure(pauli=""):
                pass
            case Operation() | Measure() | Block() if len(node.qubits) > 2 and not has_style(node, "box"):
                return "an operation on more than two qubits"
    return None


def check_only_gates(program: Program, _options: Options) -> str | None:
    """`to_gate` rejects any Instruction that is not a Gate."""
    return None if all(map(is_gate, program.operations)) else "a non-gate instruction"


def check_single_clbit_access(program: Program, _options: Options) -> str | None:
    """`reverse_bits` does not document in which order an expression then reads or writes a register."""
    for node in walk(program.operations):
        operands = [read.bits for read in get_reads(node)] + ([node.bits] if isinstance(node, Store) else [])
        if any(len(bits) > 1 and bits[0] in program.bits for bits in operands):
            return "an expression or a store on several bits"
    return None


def check_pauli_products(program: Program, _options: Options) -> str | None:
    operations = (node for node in program.operations if isinstance(node, Operation))
    rotations = (node for node in operations if node.name == "pauli_rotation")
    return None if all("pauli-product" in node.style for node in rotations) else "a PauliEvolutionGate"


def check_tensor_names(program: Program, _options: Options) -> str | None:
    has_collision = any(register.name == "other_bits" for register in program.registers)
    return "a register is named other_bits" if has_collision else None


def check_wire_order(program: Program, _options: Options) -> str | None:
    """The exporters declare unregistered wires separately from registers, and specify no order between the two."""
    for registers in (program.qubit_registers, program.registers):
        if {register.kind for register in registers} >= {"loose", "plain"}:
            return "unregistered wires mixed with registers"
    return None


def _is_arithmetic(angle: Angle) -> bool:
    if not isinstance(angle, Formula):
        return True
    return angle.operator in ("+", "-", "*", "/", "neg") and all(map(_is_arithmetic, angle.operands))


def check_qasm3_import(program: Program, _options: Options) -> str | None:
    """The importer resolves only these conditions and operators (qiskit_qasm3_import/expression.py)."""
    if program.size > 500:
        return "more than 500 nodes, the limit for parsing"
    register_bits = {register.bits for register in program.registers}
    for node in walk(program.operations):
        if isinstance(node, Operation) and not all(map(_is_arithmetic, node.params)):
            return "a power or a function in an angle"
        match node.condition if isinstance(node, If | While) else None:
            case None | Read((_,)):
                pass
            case condition if not is_constant_comparison(condition, register_bits):
                return "a condition on neither one bit nor a whole register"
    return None


def _is_aer_native(node: Instruction, method: str) -> bool:
    """Aer supports a controlled gate, with open controls too, if `method` has a gate of that name."""
    if not isinstance(node, Operation):
        return not isinstance(node, Block) and not (isinstance(node, Measure) and node.pauli)
    if any(STYLE_PREFIX + style in NON_AER_STYLES for style in node.style):
        return False
    if not node.modifiers:
        return True
    if len(node.modifiers) > 1 or node.modifiers[0].kind != "control":
        return False
    is_multi_controlled = node.name in ("x", "p") and method in ("statevector", "unitary", "automatic")
    return is_multi_controlled or "c" * node.modifiers[0].num_qubits + node.name in AER_GATES[method].split()


def check_aer_input(method: str, is_sampled: bool, program: Program, options: Options) -> str | None:
    if not is_sampled and "measure" in program.features:
        return "a measurement that is not final"
    if options.get("blocking"):
        if "wide-gate" in program.features:
            return "a gate wider than a block"
        # Fusion runs before blocking, whose blocks have three qubits here.
        qubits = get_qubits([node for node in program.operations if len(get_qubits([node])) > 1])
        if options["fusion_threshold"] == 1 and options["fusion_max_qubit"] > 3 and len(qubits) > 3:
            return "fusion that can make a gate wider than a block"
    if not all(_is_aer_native(node, method) for node in walk(program.operations)):
        return "an operation that the method does not support"
    return None
