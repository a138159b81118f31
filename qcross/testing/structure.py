"""Assertions on circuit structure. They need no simulation, so they work at any width."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from qcross.errors import BadInput
from qcross.program import Block, Body, Instruction, Measure, Operation, walk
from qcross.program.gates import GATE_DEFINITIONS
from qcross.program.instructions import flatten_blocks, get_bits, get_qubits
from qcross.testing.arguments import parse_gate_names, validate_integer, validate_list
from qcross.testing.circuit_import import ImportedCircuit, format_qubit, import_circuit
from qcross.testing.diagrams import make_assertion_error
from qcross.testing.mismatch_report import format_table

__tracebackhide__ = True

_UNCOUNTED_NAMES = ("barrier", "gphase")
_NON_GATE_NAMES = ("measure", "reset", "delay")
_MODIFIER_NAMES = {"control": "controlled", "inverse": "inverse", "power": "power", "fork": "forked"}
_NODE_NAMES = ("measure", "block", *_MODIFIER_NAMES.values())
_GROUP_NAMES = ("total", "1q", "2q", "3q")
_MAX_LISTED_GATES = 5


def gate_counts(circuit: Any) -> Counter[str]:
    """Return the static count of each gate, including nested ones. Each measured qubit counts once."""
    return _count_gates(import_circuit(circuit, allow_unbound=True))


def depth(circuit: Any) -> int:
    """Return the length of the longest chain of gates and measurements that share a qubit or a bit."""
    return _compute_depth(import_circuit(circuit, allow_unbound=True).program.operations)


def assert_gate_counts(
    circuit: Any, exactly: Mapping[str, int] | None = None, *, at_most: Mapping[str, int] | None = None
) -> None:
    """Assert the counts of the named gates. "total" counts all gates, and "2q" the two-qubit gates."""
    source = import_circuit(circuit, allow_unbound=True)
    counts = _count_gates(source)
    gates = [node for name, node in _iter_gates(source.program.operations) if name != "measure"]
    all_counts = counts + Counter(total=len(gates)) + Counter(f"{len(node.qubits)}q" for node in gates)
    if not exactly and not at_most:
        raise BadInput('Pass the counts, as in exactly={"cx": 2} or at_most={"total": 20}.')
    rows = []
    for comparison, gate_limits in (("exactly", exactly or {}), ("at most", at_most or {})):
        if not isinstance(gate_limits, Mapping):
            raise BadInput(f'exactly and at_most must be dicts such as {{"cx": 2}}, not {gate_limits!r}.')
        for raw_name, gate_limit in gate_limits.items():
            (name,) = parse_gate_names([raw_name], [*GATE_DEFINITIONS, *_NODE_NAMES, *_GROUP_NAMES])
            if name in _UNCOUNTED_NAMES:
                raise BadInput(f"A {name} is not counted.")
            validate_integer(f"The count of {name}", gate_limit)
            if all_counts[name] > gate_limit or (gate_limits is exactly and all_counts[name] < gate_limit):
                rows.append((name, f"{comparison} {gate_limit}", str(all_counts[name])))
    if rows:
        count_summary = ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "nothing"
        heading = f"The gate counts differ.\n{format_table(('gate', 'expected', 'actual'), rows)}"
        raise make_assertion_error(f"{heading}\n\nThe circuit has {count_summary}.", source)


def assert_depth(circuit: Any, exactly: int | None = None, *, at_most: int | None = None) -> None:
    if (exactly is None) == (at_most is None):
        raise BadInput(f"Pass either exactly or at_most, not {exactly=} and {at_most=}.")
    source = import_circuit(circuit, allow_unbound=True)
    depth_limit = validate_integer("The depth", at_most if exactly is None else exactly)
    actual_depth = _compute_depth(source.program.operations)
    if actual_depth > depth_limit or (exactly is not None and actual_depth < depth_limit):
        summary = f"The depth is {actual_depth}, not {'at most ' if exactly is None else ''}{depth_limit}."
        raise make_assertion_error(summary, source)


def assert_basis(circuit: Any, gates: str | Iterable[str]) -> None:
    """Assert that `circuit` uses only `gates`. Measurements, resets, delays and barriers always pass.

    A sub-circuit fails regardless of its contents, unless `gates` includes "block".
    """
    source = import_circuit(circuit, allow_unbound=True)
    basis = parse_gate_names(gates, [*GATE_DEFINITIONS, *_NODE_NAMES])
    nodes = walk(source.program.operations)
    named_nodes = [(_get_gate_name(node), node) for node in nodes if isinstance(node, Operation | Block)]
    allowed_names = (*basis, *_UNCOUNTED_NAMES, *_NON_GATE_NAMES)
    violations = [(name, node) for name, node in named_nodes if name not in allowed_names]
    _assert_no_violations(source, violations, f"outside the basis {', '.join(basis)}")


def assert_coupling(circuit: Any, edges: Any, *, directed: bool = False) -> None:
    """Assert that every multi-qubit gate is on one of `edges`, which is a graph or a list of qubit pairs."""
    source = import_circuit(circuit, allow_unbound=True)
    try:
        edge_list, get_name = validate_list("edges", getattr(edges, "edges", edges)), source.get_qubit_name
        pairs = [(get_name(start), get_name(end)) for start, end in edge_list]
        allowed_edges = {*pairs, *(() if directed else ((end, start) for start, end in pairs))}
    except (TypeError, ValueError):
        raise BadInput(f"edges must be pairs of qubits, as in [(0, 1), (1, 2)], not {edges!r}.") from None
    names = {wire: name for name, wire in source.wires.items()}
    violations = [
        (name, node)
        for name, node in _iter_gates(source.program.operations)
        if len(node.qubits) > 1
        and not (isinstance(node, Measure) and not node.pauli)
        and tuple(names[wire] for wire in node.qubits) not in allowed_edges
    ]
    _assert_no_violations(source, violations, f"outside the {'directed ' if directed else ''}coupling map")


def _assert_no_violations(source: ImportedCircuit, violations: list[Any], description: str) -> None:
    if not violations:
        return
    names = {wire: format_qubit(name) for name, wire in source.wires.items()}
    listed_gates = violations[:_MAX_LISTED_GATES]
    lines = [f"  {name} on {', '.join(names[wire] for wire in node.qubits)}" for name, node in listed_gates]
    if len(violations) > _MAX_LISTED_GATES:
        lines.append(f"  and {len(violations) - _MAX_LISTED_GATES:,} more")
    heading = f"{len(violations):,} {'gate is' if len(violations) == 1 else 'gates are'} {description}:"
    raise make_assertion_error("\n".join([heading, *lines]), source)


def _get_gate_name(node: Operation | Block | Measure) -> str:
    if not isinstance(node, Measure) and node.modifiers:
        return _MODIFIER_NAMES[node.modifiers[0].kind]
    return node.name if isinstance(node, Operation) else node.kind


def _iter_gates(body: Body) -> Iterator[tuple[str, Operation | Block | Measure]]:
    for node in flatten_blocks(body):
        if not isinstance(node, Operation | Block | Measure):
            for child_body in node.bodies:
                yield from _iter_gates(child_body)
        elif (name := _get_gate_name(node)) not in _UNCOUNTED_NAMES:
            yield name, node


def _count_gates(source: ImportedCircuit) -> Counter[str]:
    counts = Counter[str]()
    for name, node in _iter_gates(source.program.operations):
        counts[name] += len(node.bits) if isinstance(node, Measure) else 1
    return counts


def _compute_depth(body: Body) -> int:
    wire_depths = Counter[object]()
    for node in flatten_blocks(body):
        for wires in _get_wire_groups(node):
            node_depth = max((wire_depths[wire] for wire in wires), default=0) + _compute_node_depth(node)
            dict.update(wire_depths, dict.fromkeys(wires, node_depth))
    return max(wire_depths.values(), default=0)


def _get_wire_groups(node: Instruction) -> Iterable[Iterable[object]]:
    if isinstance(node, Measure) and not node.pauli:
        return zip(node.qubits, node.bits, strict=True)
    return [[*get_qubits([node]), *get_bits([node])]]


def _compute_node_depth(node: Instruction) -> int:
    if isinstance(node, Operation | Block | Measure):
        return int(_get_gate_name(node) not in _UNCOUNTED_NAMES)
    return max(map(_compute_depth, node.bodies), default=0)
