"""Import of a user's circuit, from any platform, as a Program with named qubits."""

import cmath
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

from qcross.errors import BadInput
from qcross.oracles.parameters import Values, assign_values, sample_values, validate_angles
from qcross.platforms import Platform
from qcross.program import Body, Formula, Instruction, InvalidProgram, Operation, Program, Symbol, walk
from qcross.program.codec import from_data
from qcross.program.editing import edit_body, edit_program
from qcross.program.instructions import get_qubits
from qcross.program.observables import Observable
from qcross.reference import Layout
from qcross.runtime.errors import InvalidCircuitError, describe_type
from qcross.testing import sdks

__tracebackhide__ = True

type QubitName = Hashable
"""A qubit's index, or the SDK's qubit object if it has no index."""
type QubitLayout = Mapping[QubitName, tuple[QubitName, QubitName]]
"""Maps each logical qubit to its initial and final physical qubits."""


@dataclass(frozen=True)
class ImportedCircuit:
    program: Program
    wires: Mapping[QubitName, int]
    """Maps the circuit's physical qubits, in order, to the wires of `program`."""
    platform: Platform | None = None
    layout: QubitLayout | None = None
    parameters: tuple[str, ...] = ()
    import_program: Callable[[Values], Program] | None = None
    """Imports the SDK's circuit at other parameter values, since an importer may evaluate a formula."""
    has_observables: bool = False
    """The circuit requests a result that `program` does not define."""
    split_observables: Callable[[], tuple[Program, list[Observable]]] | None = None
    """Returns the program without the results that the circuit requests at its end, and those results."""
    observables: Sequence[Observable] = ()
    """The results that are requested after `program`."""
    unsupported_feature: str | None = None
    """A feature that affects the result but is missing from `program`, which then must not be simulated."""
    zero_qubits: Sequence[QubitName] = ()
    """The qubits, among `wires`, that the circuit declares to start at zero."""
    discarded_qubits: Sequence[QubitName] = ()
    call_function: "Callable[[Values], ImportedCircuit] | None" = None
    """If the user passed a function such as a QNode, imports the circuit that it builds for other arguments."""

    def bind_values(self, values: Values) -> "ImportedCircuit":
        """Return the circuit bound to `values`. Raise BadInput if they are outside a formula's domain."""
        if not self.parameters:
            return self
        if self.call_function:
            return replace(self.call_function(values), layout=self.layout)
        program = self.import_program(values) if self.import_program else assign_values(self.program, values)
        try:
            validate_angles(program.operations)
        except InvalidProgram as error:
            raise InvalidCircuitError(f"The circuit is not valid: {error}") from None
        return replace(self, program=program)

    def find_source_qubits(self, physical_qubits: Sequence[QubitName], end: int) -> set[QubitName]:
        """Return the logical qubits that start (`end` 0) or end (`end` 1) on one of `physical_qubits`."""
        layout = self.layout or {name: (name, name) for name in self.wires}
        return {name for name, endpoints in layout.items() if endpoints[end] in physical_qubits}

    def with_program(self, program: Program) -> "ImportedCircuit":
        """Return a copy that holds `program` on the same qubits, detached from the SDK's circuit."""
        parameters = tuple(symbol.name for symbol in program.symbols)
        return ImportedCircuit(program, self.wires, self.platform, self.layout, parameters)

    @property
    def qubits(self) -> list[QubitName]:
        """The logical qubits: the keys of `layout` if there is one, and otherwise of `wires`."""
        return list(self.wires if self.layout is None else self.layout)

    def get_qubit_name(self, qubit: Any) -> QubitName:
        return sdks.load_adapter(self.platform).get_qubit_name(qubit) if self.platform else qubit

    def resolve_qubit(self, qubit: Any) -> QubitName:
        """Return the name of `qubit`. Raise BadInput if the circuit does not have it."""
        if not isinstance(qubit, Hashable) or (name := self.get_qubit_name(qubit)) not in self.qubits:
            labels = format_qubits(self.qubits) or "none"
            raise BadInput(f"The circuit has no qubit {qubit!r}. It has {labels}.")
        return name

    def get_wire_labels(self) -> list[str]:
        names = {wire: name for name, wire in self.wires.items()}
        return [format_qubit(names.get(wire, wire)) for wire in range(self.program.num_qubits)]

    def order_by_significance(self, names: list[QubitName], little_endian: bool | None) -> list[QubitName]:
        """Return `names` with the most significant qubit first. `little_endian` defaults to the platform's."""
        platform_default = self.platform and self.platform.little_endian
        is_reversed = platform_default if little_endian is None else little_endian
        return names[::-1] if is_reversed else names


def sample_bindings(*circuits: ImportedCircuit) -> Iterator[tuple[Values, Sequence[ImportedCircuit]]]:
    """Yield `circuits` bound to each test assignment of their free parameters, or once if there are none."""
    names = {name for circuit in circuits for name in circuit.parameters}
    if not names:
        yield {}, circuits
        return
    errors: list[BadInput] = []

    def is_in_domain(values: Values) -> bool:
        try:
            for circuit in circuits:
                circuit.bind_values(values)
        except BadInput as error:
            errors.append(error)
            return False
        return True

    is_empty = True
    for values in sample_values(names, is_in_domain):
        is_empty = False
        yield values, [circuit.bind_values(values) for circuit in circuits]
    if is_empty:
        raise BadInput(f"No tested value of {', '.join(sorted(names))} is in the domain. {errors[0]}")


def format_values(values: Values) -> str:
    """Return a sentence, with a leading space, that lists `values`, or "" if there are none."""
    assignments = ", ".join(f"{name} = {value:.6g}" for name, value in values.items())
    return f" The parameters are {assignments}." if values else ""


def format_qubit(name: QubitName) -> str:
    return f"q{name}" if isinstance(name, int) else str(name)


def format_qubits(names: list[QubitName]) -> str:
    labels = list(map(format_qubit, names))
    return ", ".join(labels) if len(labels) <= 12 else f"{', '.join(labels[:11])} and more"


def remove_directives(body: Body) -> Body:
    """Return `body` without barriers and delays, which may act on otherwise idle qubits."""
    names = ("barrier", "delay")
    return edit_body(body, lambda node: () if isinstance(node, Operation) and node.name in names else (node,))


def import_circuit(
    value: Any, *, counterpart: Any = None, layout: Any = None, allow_unbound: bool = False
) -> ImportedCircuit:
    """Import `value`, a circuit or a (circuit, layout) tuple, for comparison with `counterpart`."""
    circuit, *layout_maps = value if isinstance(value, tuple) and len(value) in (2, 3) else (value,)
    if isinstance(circuit, Program):
        program = _normalize_numbers(circuit)
        for symbol in program.symbols:
            if not allow_unbound and not symbol.has_value:
                raise BadInput(f"The parameter {symbol.name} has no value. Bind it first.")
        wires: dict[QubitName, int] = {wire: wire for wire in range(circuit.num_qubits)}
        result = ImportedCircuit(program, wires).with_program(program)
    else:
        result = _import_sdk_circuit(circuit, counterpart, allow_unbound)
    for node in walk(result.program.operations):
        if type(node) is Operation and not isinstance(node.data, str) and not cmath.isfinite(sum(node.data)):
            raise InvalidCircuitError(f"The circuit is not valid: {node.name} data is not finite.")
    if layout is False:
        return replace(result, layout=None)
    if layout is not None:
        layout_maps = list(layout) if isinstance(layout, tuple) else [layout]
    return replace(result, layout=_parse_layout(result, layout_maps)) if layout_maps else result


def _normalize_numbers(program: Program) -> Program:
    """Convert NumPy scalars in `program` to built-in numbers, and reject non-numeric angles."""

    def normalize_node(node: Instruction) -> list[Instruction]:
        if not isinstance(node, Operation):
            return [node]
        if not all(isinstance(angle, Real | Symbol | Formula) for angle in node.params):
            raise InvalidCircuitError(f"The angles of {node.name} must be real numbers, not {node.params}.")
        angles = (angle if isinstance(angle, Symbol | Formula) else float(angle) for angle in node.params)
        return [replace(node, qubits=tuple(map(int, node.qubits)), params=tuple(angles))]

    return edit_program(program, normalize_node)


def _import_sdk_circuit(circuit: Any, counterpart: Any, allow_unbound: bool) -> ImportedCircuit:
    platform = sdks.find_type_platform(type(circuit.func if isinstance(circuit, partial) else circuit))
    if platform and (parameters := sdks.load_adapter(platform).get_function_parameters(circuit)) is not None:
        return _import_function(platform, circuit, parameters, allow_unbound)
    if platform is None or not isinstance(circuit, (adapter := sdks.load_adapter(platform)).circuit_type):
        platform_names = ", ".join(platform.display_name for platform in sdks.get_platforms().values())
        expected_types = f"a qcross.Program or a circuit of {platform_names}"
        raise InvalidCircuitError(f"Expected {expected_types}, but got {describe_type(circuit)}.")

    names: dict[str, None] = {}

    def collect_name(name: str) -> float:
        if not allow_unbound:
            raise BadInput(f"The parameter {name} has no value. Bind it first.")
        names[name] = None
        return 0.5

    def import_program(values: Values) -> Program:
        return _import_program(platform, circuit, values.__getitem__)

    def can_import(values: Values) -> bool:
        try:
            import_program(values)
        except BadInput:
            return False
        return True

    def split_observables() -> tuple[Program, list[Observable]]:
        remainder, observables = adapter.split_observables(circuit)
        return _import_program(platform, remainder, collect_name), observables

    try:
        program = _import_program(platform, circuit, collect_name)
    except BadInput:
        if not names or (values := next(sample_values(names, can_import), None)) is None:
            raise
        program = import_program(values)
    counterpart = counterpart if isinstance(counterpart, adapter.circuit_type) else None
    wires = resolve_wires(program, adapter.get_qubit_indices(circuit, counterpart))
    sdk_layout = adapter.get_layout(circuit)
    return ImportedCircuit(
        program,
        wires,
        platform,
        dict(enumerate(zip(*sdk_layout, strict=True))) if sdk_layout else None,
        tuple(names),
        import_program,
        adapter.has_observables(circuit),
        split_observables,
        (),
        adapter.find_unsupported_feature(circuit),
        *adapter.get_boundary_qubits(circuit),
    )


def resolve_wires(program: Program, indices: Mapping[QubitName, int] | None) -> Mapping[QubitName, int]:
    """Return `indices`, the result of `Adapter.get_qubit_indices`, or the used wires if it is None."""
    return {wire: wire for wire in sorted(get_qubits(program.operations))} if indices is None else indices


def _import_function(
    platform: Platform, function: Any, parameters: Sequence[str], allow_unbound: bool
) -> ImportedCircuit:
    """Import the circuit that `function` builds. Each of its `parameters` is a free, real parameter."""
    hint = " Pass its arguments with functools.partial."
    if parameters and not allow_unbound:
        raise BadInput(f"The parameter {parameters[0]} has no value.{hint}")

    def call_function(values: Values) -> ImportedCircuit:
        arguments = {name: values[name] for name in parameters}
        try:
            circuit = sdks.load_adapter(platform).build_circuit(function, arguments)
        except BadInput:
            raise
        except Exception as error:
            context = f"{format_values(arguments)}{hint}" if parameters else ""
            raise BadInput(f"The function that builds the circuit raised {error!r}.{context}") from error
        return _import_sdk_circuit(circuit, None, allow_unbound=False)

    circuit = call_function(dict.fromkeys(parameters, 0.5))
    return replace(circuit, parameters=tuple(parameters), call_function=call_function)


def _import_program(platform: Platform, circuit: Any, get_value: Callable[[str], float]) -> Program:
    try:
        variables = {"circuit": circuit} | sdks.load_adapter(platform).get_variables(circuit, get_value)
        return from_data(sdks.load_importer(platform)(variables))
    except (InvalidProgram, InvalidCircuitError) as error:
        raise InvalidCircuitError(f"The circuit is not valid: {error}") from None
    except BadInput:
        raise
    except Exception as error:
        raise BadInput(f"QCross cannot import this {platform.display_name} circuit: {error!r}.") from error


def _parse_layout(circuit: ImportedCircuit, layout_maps: list[Any]) -> QubitLayout:
    layout: dict[Any, tuple[Any, Any]]
    match layout_maps:
        case [Layout(initial, final)] if len(initial) == len(final):
            layout = dict(enumerate(zip(initial, final, strict=True)))
        case [Mapping() as initial_map]:
            layout = {
                qubit: (physical_qubit, physical_qubit) for qubit, physical_qubit in initial_map.items()
            }
        case [Mapping() as initial_map, Mapping() as swap_map]:
            layout = {qubit: (start, swap_map.get(start, start)) for qubit, start in initial_map.items()}
        case _:
            raise InvalidCircuitError(
                "layout must be Layout(initial, final), a dict from logical to physical qubits, "
                f"or that and a dict from initial to final physical qubits, not {', '.join(map(repr, layout_maps))}."
            )
    get_name = circuit.get_qubit_name
    return {get_name(qubit): (get_name(start), get_name(end)) for qubit, (start, end) in layout.items()}
