"""Connectivity graphs for routing steps."""

import random

GRAPH_SEEDS = range(1 << 16)
"""The choices for a step's `graph` option."""
LATTICE_NAMES = ("grid", "heavy-hex")
"""The choices for `graph` in a step that routes onto a device."""
DEVICE_QUBIT_COUNTS = range(30, 151)
"""The qubit counts of device-scale programs. Only Clifford programs can be checked at these sizes."""


def make_connected_graph(num_nodes: int, graph: int | str) -> list[tuple[int, int]]:
    """Return the edges of a named lattice, of a line if `graph` is 0, or else of a seeded tree with extra edges."""
    if isinstance(graph, str):
        return _make_lattice(num_nodes, heavy_hex=graph == "heavy-hex")
    if graph == 0:
        return [(node, node + 1) for node in range(num_nodes - 1)]
    rng = random.Random(graph)
    nodes = rng.sample(range(num_nodes), num_nodes)
    pairs = [(nodes[i], rng.choice(nodes[:i])) for i in range(1, num_nodes)]
    pairs += [(i, j) for i, j in (rng.sample(nodes, 2) for _ in range(rng.randint(0, num_nodes // 2)))]
    return sorted({(min(pair), max(pair)) for pair in pairs})


def _make_lattice(num_nodes: int, *, heavy_hex: bool) -> list[tuple[int, int]]:
    """Return the edges between the `num_nodes` sites nearest to a lattice's corner, in breadth-first order."""

    def is_site(row: int, column: int) -> bool:
        # Adjacent heavy-hex rows are connected at every fourth column, with alternating offsets.
        return min(row, column) >= 0 and not (heavy_hex and row % 2 and column % 4 != (row - 1) % 4)

    sites, edges = [(0, 0)], set[tuple[int, int]]()
    for node, (row, column) in enumerate(sites):
        for lattice_site in ((row, column + 1), (row + 1, column), (row, column - 1), (row - 1, column)):
            if is_site(*lattice_site) and lattice_site not in sites and len(sites) < num_nodes:
                sites.append(lattice_site)
            if lattice_site in sites[:node]:
                edges.add((sites.index(lattice_site), node))
    return sorted(edges)
