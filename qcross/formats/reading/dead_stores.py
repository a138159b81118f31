from collections import defaultdict
from collections.abc import Collection

from qcross.program import Body, If, Instruction, Measure, Store, walk
from qcross.program.editing import edit_body
from qcross.program.instructions import get_reads


def remove_dead_stores(body: Body, outcome_names: Collection[str]) -> tuple[Body, set[str]]:
    """Return `body` without the stores that affect neither the circuit nor the outcome, and the live registers."""
    worklist = set(outcome_names)
    dependencies = defaultdict[str, set[str]](set)
    for node in walk(body):
        read_names = {name for read in get_reads(node) for name, _ in read.bits}
        if isinstance(node, Store):
            written_names = {name for name, _ in node.bits}
            for name in written_names:
                dependencies[name] |= read_names | written_names
        else:
            worklist |= {name for name, _ in node.bits} if isinstance(node, Measure) else read_names
    live_names: set[str] = set()
    while worklist:
        live_names.add(name := worklist.pop())
        worklist |= dependencies[name] - live_names

    def remove_if_dead(node: Instruction) -> Body:
        is_empty_branch = isinstance(node, If) and not (node.then or node.otherwise)
        is_dead_store = isinstance(node, Store) and node.bits[0][0] not in live_names
        return () if is_empty_branch or is_dead_store else (node,)

    return edit_body(body, remove_if_dead), live_names
