from collections.abc import Callable, Mapping, Sequence

from qcross.formats.errors import UnsupportedText
from qcross.formats.quil.flow import collect_register_names, structure_flow
from qcross.formats.quil.instructions import InstructionLowerer
from qcross.formats.quil.memory import MemoryLayout
from qcross.formats.quil.partial_evaluation import EvaluationError, PartialEvaluator
from qcross.formats.quil.syntax import Node, SyntaxTree, make_unsupported_error
from qcross.limits import OperationCounter

_NOISE_PRAGMAS = ("ADD-KRAUS", "READOUT-POVM")


def lower_program(tree: SyntaxTree, values: Mapping[str, Sequence[float]], *, is_user_input: bool) -> Node:
    """Return the input for `qcross.program.codec.from_data`. `values` maps each region to its input values.

    Without `is_user_input`, `tree` is the output of an SDK under test. It is lowered instruction by instruction
    without normalization, so that no fault is masked: every input needs a value, and matrices are not rounded.
    With `is_user_input`, `tree` is validated against the specification, its symbols stay free, and its classical
    instructions are partially evaluated.
    """
    if is_user_input:
        _check_pragmas(tree)
    layout = MemoryLayout(tree.declarations, values, is_user_input=is_user_input)
    lowerer = InstructionLowerer(tree, layout, is_user_input=is_user_input)
    nodes, registers = _lower_user_input(lowerer) if is_user_input else _lower_instructions(lowerer)
    qubit_count = lowerer.qubit_count if is_user_input else max(1, lowerer.qubit_count)
    counter = OperationCounter()

    def broadcast_node(node: Node) -> list[Node]:
        if node.get("name") in ("reset", "barrier") and not node["qubits"]:
            counter.add_operations(qubit_count)
            return [node | {"qubits": [qubit]} for qubit in range(qubit_count)]
        return [node]

    registers += layout.get_registers(collect_register_names(nodes))
    operations = _edit_nodes(nodes, broadcast_node) + layout.copy_aliases()
    return {"num_qubits": qubit_count, "operations": operations, "registers": registers}


def _check_pragmas(tree: SyntaxTree) -> None:
    bodies = [definition.body for definition in tree.definitions.values() if definition.kind == "CIRCUIT"]
    instructions = (instruction for body in (tree.instructions, *bodies) for instruction in body)
    pragmas = [instruction for instruction in instructions if instruction.opcode == "PRAGMA"]
    for pragma in pragmas:
        if pragma.name.upper() in _NOISE_PRAGMAS:
            raise make_unsupported_error(f"the noise of PRAGMA {pragma.name}", pragma.line)
    tree.notes += [f"Each PRAGMA {name} is omitted." for name in sorted({pragma.name for pragma in pragmas})]


def _lower_instructions(lowerer: InstructionLowerer) -> tuple[list[Node], list[Node]]:
    """Return nodes that defer every classical instruction to run time, and any additional registers."""
    nodes, registers = structure_flow(lowerer.lower_instructions(lowerer.instructions))
    live_nodes = _edit_nodes(nodes, lambda node: [] if "ends_loop" in node else [node])
    used_names = collect_register_names(live_nodes)

    def drop_dead_store(node: Node) -> list[Node]:
        if not node.pop("ends_loop", False):
            return [node]
        is_live = any(bit[0] in used_names or lowerer.layout.is_outcome(bit) for bit in node["bits"])
        return [node] if is_live else []

    return _edit_nodes(nodes, drop_dead_store), registers


def _lower_user_input(lowerer: InstructionLowerer) -> tuple[list[Node], list[Node]]:
    """Lower directly if the result uses only BIT memory, and otherwise try partial evaluation first."""
    direct_result: tuple[list[Node], list[Node]] | UnsupportedText
    try:
        direct_result = _lower_instructions(lowerer)
    except UnsupportedText as error:
        direct_result = error
    else:
        if all(lowerer.layout.is_outcome((name, 0)) for name in collect_register_names(direct_result[0])):
            return direct_result
    try:
        return PartialEvaluator(lowerer).evaluate_program()
    except EvaluationError as error:
        if isinstance(direct_result, UnsupportedText):
            raise UnsupportedText(f"{direct_result.cause}, and {error}", direct_result.line) from None
        return direct_result


def _edit_nodes(nodes: list[Node], edit: Callable[[Node], list[Node]]) -> list[Node]:
    """Replace each node by those that `edit` returns. Blocks hold only gates, and are not entered."""
    result = []
    for node in nodes:
        if node.get("kind") in ("if", "for", "while"):
            body_keys = (key for key in ("then", "otherwise", "body") if key in node)
            node = node | {key: _edit_nodes(node[key], edit) for key in body_keys}
        result += edit(node)
    return result
