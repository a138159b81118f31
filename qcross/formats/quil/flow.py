"""Recovers branches and loops from labels and jumps.

The input is a flat list of nodes that may include {"kind": "label", "target": name} and {"kind": "goto",
"target": name, "condition": an expression or None}.
"""

from collections.abc import Iterator
from typing import Any

from qcross.formats.quil.syntax import Node
from qcross.limits import MAX_OPERATIONS

_PROGRAM_COUNTER = "next block"
"""The program counter of a dispatch loop. The space prevents collisions with Quil names."""
_MAX_DEPTH = 18
"""Python compiles at most 20 nested blocks, so deeper control flow becomes a dispatch loop."""


class UnstructuredFlowError(Exception):
    """A jump enters or exits the body of a branch or a loop."""


def structure_flow(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """Return structured nodes equivalent to the flat `nodes`, and any additional registers."""
    try:
        return nest_flow(nodes), []
    except UnstructuredFlowError:
        return _make_dispatch_loop(nodes)


def negate_condition(condition: Node) -> Node:
    if condition.get("operator") == "==":
        return dict(condition["operands"][0])
    return {"operator": "==", "operands": [condition, 0]}


def iterate_nodes(nodes: list[Node]) -> Iterator[Node]:
    """Yield `nodes` and their descendants, except the gates inside blocks."""
    for node in nodes:
        yield node
        if node.get("kind") in ("if", "for", "while"):
            for key in ("then", "otherwise", "body"):
                yield from iterate_nodes(node.get(key, []))


def collect_register_names(nodes: list[Node]) -> set[str]:
    """Return the registers whose bits the nodes read or write."""
    names: set[str] = set()
    stack: list[Any] = list(iterate_nodes(nodes))
    while stack:
        if isinstance(node := stack.pop(), dict):
            names.update(name for name, _ in node.get("bits", ()))
            stack += node.get("condition"), node.get("value"), *node.get("operands", ())
    return names


def _has_target(node: Node, kind: str, target: str) -> bool:
    return node.get("kind") == kind and node["target"] == target


def _find_label(nodes: list[Node], start: int, target: str) -> int:
    for index in range(start, len(nodes)):
        if _has_target(nodes[index], "label", target):
            return index
    raise UnstructuredFlowError


def nest_flow(items: list[Node], depth: int = 0) -> list[Node]:
    """Convert `items` to branches and loops, or raise UnstructuredFlowError."""
    if depth > _MAX_DEPTH:
        raise UnstructuredFlowError
    last_jumps = {node["target"]: index for index, node in enumerate(items) if node.get("kind") == "goto"}
    nodes: list[Node] = []
    index = 0
    while index < len(items):
        node = items[index]
        if node.get("kind") == "goto":
            index = _add_branch(items, index, nodes, depth + 1)
        elif node.get("kind") != "label":
            nodes.append(node)
            index += 1
        elif (end := last_jumps.get(node["target"], 0)) > index:
            _add_loop(items, index, end + 1, nodes, depth + 1)
            index = end + 1
        else:
            index += 1
    return nodes


def _add_branch(flat_nodes: list[Node], start: int, nodes: list[Node], depth: int) -> int:
    """Append the branch for the forward jump at `items[start]` to `nodes`, and return the index of its end."""
    condition = flat_nodes[start]["condition"]
    label_index = _find_label(flat_nodes, start, flat_nodes[start]["target"])
    body = flat_nodes[start + 1 : label_index]
    if condition is None:
        return label_index
    last_node = body[-1] if body else {}
    if last_node.get("kind") == "goto" and last_node["condition"] is None:
        end = _find_label(flat_nodes, label_index, last_node["target"])
        then, otherwise = nest_flow(flat_nodes[label_index + 1 : end], depth), nest_flow(body[:-1], depth)
        nodes.append({"kind": "if", "condition": condition, "then": then, "otherwise": otherwise})
        return end
    nodes.append({"kind": "if", "condition": negate_condition(condition), "then": nest_flow(body, depth)})
    return label_index


def _add_loop(flat_nodes: list[Node], start: int, end: int, nodes: list[Node], depth: int) -> None:
    """Append the loop from the label at `items[start]` to the backward jump at `items[end - 1]` to `nodes`."""
    body, condition, test_last = flat_nodes[start + 1 : end - 1], flat_nodes[end - 1]["condition"], True
    if condition is None:
        exit_label = flat_nodes[end].get("target", "") if end < len(flat_nodes) else ""
        test_last = not (body and _has_target(body[0], "goto", exit_label))
        test = body.pop(-1 if test_last else 0) if body else {}
        is_exit_test = _has_target(test, "goto", exit_label) and test["condition"] is not None
        if not is_exit_test or flat_nodes[end]["kind"] != "label":
            raise UnstructuredFlowError
        condition = negate_condition(test["condition"])
    loop = {"kind": "while", "condition": condition, "body": nest_flow(body, depth), "test_last": test_last}
    if nodes and (counted_loop := _make_counted_loop(nodes[-1], loop)):
        nodes[-1:] = counted_loop
    else:
        nodes.append(loop)


def _make_counted_loop(initializer: Node, loop: Node) -> list[Node]:
    """Return a `for` equivalent to `initializer` and `loop` if they decrement a counter to zero, or else [].

    The `for` is followed by a store of zero to the counter, marked with the key "ends_loop".
    """
    counter, start_value = loop["condition"].get("bits", ()), initializer.get("value")
    if len(counter) < 2 or initializer.get("bits") != counter or not isinstance(start_value, int):
        return []
    difference = {"operator": "-", "operands": [loop["condition"], 1]}
    decrement = {"kind": "store", "bits": counter, "value": difference}
    body, last_node = loop["body"][:-1], loop["body"][-1:]
    is_counter_used = not collect_register_names(body).isdisjoint(name for name, _ in counter)
    if last_node != [decrement] or is_counter_used or not 0 < start_value <= MAX_OPERATIONS:
        return []
    final_store = {"kind": "store", "bits": counter, "value": 0, "ends_loop": True}
    return [{"kind": "for", "body": body, "values": list(range(start_value))}, final_store]


def _make_dispatch_loop(nodes: list[Node]) -> tuple[list[Node], list[Node]]:
    """Convert arbitrary control flow to a loop that dispatches on a basic block index."""
    blocks: list[list[Node]] = [[]]
    block_indices = {}
    for node in nodes:
        if node.get("kind") == "label":
            block_indices[node["target"]] = len(blocks)
        else:
            blocks[-1].append(node)
        if node.get("kind") in ("label", "goto"):
            blocks.append([])
    bits = [(_PROGRAM_COUNTER, index) for index in range(len(blocks).bit_length())]

    def make_jump(block_index: int) -> Node:
        return {"kind": "store", "bits": bits, "value": block_index}

    def make_test(operator: str, block_index: int) -> Node:
        return {"operator": operator, "operands": [{"bits": bits}, block_index]}

    body = []
    for block_index, block in enumerate(blocks):
        if block and (jump := block[-1]).get("kind") == "goto":
            jump_body = [make_jump(block_indices[jump["target"]])]
            block[-1] = {"kind": "if", "condition": jump["condition"] or 1, "then": jump_body}
        then = [make_jump(block_index + 1), *block]
        body.append({"kind": "if", "condition": make_test("==", block_index), "then": then})
    loop = {"kind": "while", "condition": make_test("!=", len(blocks)), "body": body}
    return [loop], [{"name": _PROGRAM_COUNTER, "size": len(bits), "kind": "variable"}]
