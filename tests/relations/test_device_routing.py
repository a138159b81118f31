from dataclasses import replace

import networkx as nx
import pytest

from qcross.cases.planner import Planner
from qcross.cases.policy import Policy
from qcross.cases.preset import Preset
from qcross.execution.executor import execute_input
from qcross.oracles.exact import check_circuit
from qcross.platforms.graphs import LATTICE_NAMES, make_connected_graph


@pytest.mark.parametrize("lattice", LATTICE_NAMES)
def test_lattice_is_connected(lattice):
    for size in range(2, 60):
        graph = nx.Graph(make_connected_graph(size, lattice))
        assert nx.is_connected(graph) and set(graph) == set(range(size))


@pytest.mark.parametrize(("lattice", "degree", "girth"), [("grid", 4, 4), ("heavy-hex", 3, 12)])
def test_lattice_has_expected_degree_and_girth(lattice, degree, girth):
    graph = nx.Graph(make_connected_graph(127, lattice))
    assert (max(node_degree for _, node_degree in graph.degree), nx.girth(graph)) == (degree, girth)


@pytest.mark.parametrize("platform", ["qiskit", "cirq"])
def test_device_routing_passes_and_detects_wrong_layout(platform, sdk_processes):
    planner = Planner(Preset(platforms=[platform], relations=["device-routing"]).resolve_names(), seed=0)
    policy = Policy(dict.fromkeys(planner.pipelines, 1.0))
    executions = [
        execute_input(planner.generate_case(index, policy).runs[0].inputs[0], sdk_processes)
        for index in range(4)
    ]
    assert all(execution.test_input.program.num_qubits >= 30 for execution in executions)
    passing_executions = [execution for execution in executions if execution.verdict is None]
    assert len(passing_executions) >= 3
    for execution in passing_executions:
        call_result = execution.call_results[-1]
        wrong_layout = replace(call_result.layout, final=call_result.layout.final[::-1])
        assert check_circuit(
            call_result.input_program,
            call_result.output_program,
            execution.contract,
            wrong_layout,
            call_result.bit_map,
        )
