"""Runs one transpiler pass, after the passes that it requires."""

from math import pi
from typing import Any

from qiskit import QuantumCircuit, synthesis
from qiskit.circuit import library
from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap, Layout, PassManager, Target, passes


def run_pass(circuit: QuantumCircuit, component: str, keywords: dict[str, Any]) -> QuantumCircuit:
    return PassManager([getattr(passes, component)(**keywords)]).run(circuit)


def run_basis_pass(
    circuit: QuantumCircuit, component: str, basis_gates: list[str], keywords: dict[str, Any]
) -> QuantumCircuit:
    if component == "UnitarySynthesis":
        task = passes.UnitarySynthesis(basis_gates, **keywords)
    elif component == "BasisTranslator":
        task = passes.BasisTranslator(SessionEquivalenceLibrary, basis_gates)
    else:
        task = getattr(passes, component)(
            equivalence_library=SessionEquivalenceLibrary, basis_gates=basis_gates, **keywords
        )
    return PassManager([task]).run(circuit)


def run_plugin(circuit: QuantumCircuit, plugin: str, method: str, keywords: dict[str, Any]) -> QuantumCircuit:
    config = passes.HLSConfig(**{plugin: [method]})
    return PassManager([passes.HighLevelSynthesis(config, **keywords)]).run(circuit)


def filter_identities(circuit: QuantumCircuit) -> QuantumCircuit:
    return PassManager([passes.FilterOpNodes(lambda node: node.name != "id")]).run(circuit)


def cancel_inverse_pairs(circuit: QuantumCircuit) -> QuantumCircuit:
    gates = [library.HGate(), library.CXGate(), library.SwapGate()]
    gates += [(library.TGate(), library.TdgGate()), (library.RXGate(pi / 2), library.RXGate(-pi / 2))]
    return PassManager([passes.InverseCancellation(gates)]).run(circuit)


def consolidate_blocks(circuit: QuantumCircuit, collector: str, keywords: dict[str, Any]) -> QuantumCircuit:
    if collector == "CollectMultiQBlocks(max_block_size=3)":
        analysis = passes.CollectMultiQBlocks(max_block_size=3)
    else:
        analysis = getattr(passes, collector.removesuffix("()"))()
    return PassManager([analysis, passes.ConsolidateBlocks(**keywords)]).run(circuit)


def optimize_peepholes(circuit: QuantumCircuit, basis: list[str], qubit_count: int) -> QuantumCircuit:
    target = Target.from_configuration(basis, qubit_count)
    return PassManager([passes.TwoQubitPeepholeOptimization(target)]).run(circuit)


def match_templates(circuit: QuantumCircuit, template_names: list[str]) -> QuantumCircuit:
    templates = [getattr(library, name)() for name in template_names]
    return PassManager([passes.TemplateOptimization(templates)]).run(circuit)


def approximate_from_table(circuit: QuantumCircuit) -> QuantumCircuit:
    table = synthesis.generate_basic_approximations(["h", "t", "tdg"], 7)
    return PassManager([passes.SolovayKitaev(3, table)]).run(circuit)


def map_to_graph(
    circuit: QuantumCircuit,
    component: str,
    edges: list[tuple[int, int]],
    keywords: dict[str, Any],
    seed: int = 0,
    chooser: str = "TrivialLayout",
) -> tuple[QuantumCircuit, CouplingMap]:
    coupling_map = CouplingMap(edges)
    coupling_map.make_symmetric()
    if component == "SabreLayout":
        tasks = [passes.SabreLayout(coupling_map, seed=seed, swap_trials=2, layout_trials=2)]
    else:
        tasks = [getattr(passes, chooser)(coupling_map), passes.FullAncillaAllocation(coupling_map)]
        tasks += [passes.EnlargeWithAncilla(), passes.ApplyLayout()]
    if component == "SabreSwap":
        tasks.append(passes.SabreSwap(coupling_map, seed=seed, trials=2, **keywords))
    elif component.endswith("Swap"):
        tasks.append(getattr(passes, component)(coupling_map))
    circuit = PassManager(tasks).run(circuit)
    return circuit, coupling_map


def transform_layout(circuit: QuantumCircuit, qubit_count: int, shifted_qubits: list[int]) -> QuantumCircuit:
    initial_layout = Layout.generate_trivial_layout(*circuit.qregs)
    final_layout = Layout.from_intlist(shifted_qubits, *circuit.qregs)
    coupling_map = CouplingMap.from_line(qubit_count)
    task = passes.LayoutTransformation(coupling_map, initial_layout, final_layout, seed=1)
    return PassManager([task]).run(circuit)


def orient_gates(circuit: QuantumCircuit, qubit_count: int) -> tuple[QuantumCircuit, CouplingMap]:
    coupling_map = CouplingMap([(j, low_qubit) for j in range(max(qubit_count, 2)) for low_qubit in range(j)])
    circuit = PassManager([passes.GateDirection(coupling_map)]).run(circuit)
    return circuit, coupling_map


def pad_schedule(
    circuit: QuantumCircuit, component: str, schedule: str, keywords: dict[str, Any], pulses: int = 0
) -> QuantumCircuit:
    target = GenericBackendV2(max(circuit.num_qubits, 2), seed=1).target
    analysis = getattr(passes, f"{schedule}ScheduleAnalysis")(target=target)
    task = getattr(passes, component)(
        target=target, **({"dd_sequence": [library.XGate()] * pulses} if pulses else {}), **keywords
    )
    return PassManager([analysis, task]).run(circuit)
