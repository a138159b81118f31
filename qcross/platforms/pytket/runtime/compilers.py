"""Calls of pytket's placement and routing passes."""

from typing import Any

from pytket import mapping, passes, placement
from pytket.architecture import Architecture
from pytket.circuit import Circuit, UnitID
from pytket.predicates import CompilationUnit

from qcross.platforms.pytket.runtime.passes import meets_preconditions


def run_mapping_pass(
    circuit: Circuit, component: str, edges: list[tuple[int, int]], options: dict[str, Any]
) -> tuple[Circuit, passes.BasePass, list[UnitID], list[UnitID]]:
    device = Architecture(edges)
    if "placer" in options:
        placer = getattr(placement, options["placer"])(device)
    if component == "FullMappingPass":
        methods = [mapping.LexiLabellingMethod(), mapping.LexiRouteRoutingMethod(options["lookahead"])]
        if options["reorder"]:
            methods.insert(1, mapping.MultiGateReorderRoutingMethod())
        compiler = passes.FullMappingPass(device, placer, methods)
    elif component == "DefaultMappingPass":
        compiler = passes.DefaultMappingPass(device, delay_measures=options["delay"])
    elif component == "CXMappingPass":
        compiler = passes.CXMappingPass(device, placer, directed_cx=options["directed"], delay_measures=False)
    elif component == "AASRouting":
        synthesis = getattr(passes.CNotSynthType, options["synthesis"])
        compiler = passes.AASRouting(device, lookahead=options["lookahead"], cnotsynthtype=synthesis)
    else:
        compiler = getattr(passes, component)(placer if "placer" in options else device)
    assert meets_preconditions(circuit, compiler), "the input violates a precondition"
    compilation_unit = CompilationUnit(circuit)
    compiler.apply(compilation_unit)
    initial_layout = [compilation_unit.initial_map[qubit] for qubit in circuit.qubits]
    final_layout = [compilation_unit.final_map[qubit] for qubit in circuit.qubits]
    circuit = compilation_unit.circuit
    return circuit, compiler, initial_layout, final_layout
