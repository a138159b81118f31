"""The arguments and expected results of steps that load a state into Aer."""

from collections.abc import Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from qcross.oracles.exact import reverse_qubits
from qcross.platforms import Options, SimulatorOutput
from qcross.platforms.qiskit.steps.arguments import ARGUMENT_SEEDS
from qcross.platforms.step_builders import DEFAULT_FALSE, Choices
from qcross.platforms.steps import Arguments
from qcross.program import Operation, Program
from qcross.program.editing import map_qubits
from qcross.program.gates import Matrix

OPTIONS: Choices = {
    "pick": ARGUMENT_SEEDS,
    "mid_circuit": (False, True, True),
    "entangled": (False, True, True),
}
SUBSET_OPTIONS: Choices = {"subset_size": (0, 1, 2, 2, 3, 3), "shuffled": DEFAULT_FALSE}
"""`initialize` acts on `subset_size` new qubits among the circuit's, or on all qubits if that is 0."""


class _Loading(NamedTuple):
    """The circuit runs on `prefix_qubits`, if any, before the state is loaded, and on `suffix_qubits` after."""

    instruction: str
    width: int
    prefix_qubits: list[int]
    loaded_count: int
    loaded_qubits: list[int]
    suffix_qubits: list[int]
    gates: list[tuple[str, list[float], list[int]]]
    """The name, angles and qubits of each gate of the circuit that defines the loaded state."""


def _sample_gates(
    rng: Random, width: int, instruction: str, is_entangled: bool
) -> list[tuple[str, list[float], list[int]]]:
    def sample_layer(qubits: Sequence[int]) -> list[tuple[str, list[float], list[int]]]:
        if instruction == "set_stabilizer":
            return [(name, [], [qubit]) for qubit in qubits for name in rng.sample(("h", "s", "x", "sx"), 2)]
        return [("u", [round(rng.uniform(0.3, 2.8), 1) for _ in range(3)], [qubit]) for qubit in qubits]

    gates = sample_layer(range(width))
    for _ in range(width if is_entangled and width > 1 else 0):
        pair = rng.sample(range(width), 2)
        gates += [("cx", [], pair), *sample_layer(pair[:1])]
    if is_entangled and instruction in ("set_density_matrix", "set_superop"):  # A mixed state.
        gates.append(("reset", [], [rng.randrange(width)]))
    return gates


def _sample_loading(instruction: str, program: Program, options: Options) -> _Loading:
    rng, subset_size = Random(options["pick"]), options.get("subset_size", 0)
    width = program.num_qubits + subset_size
    loaded_qubits = rng.sample(range(width), subset_size or width)
    prefix_qubits = [qubit for qubit in range(width) if not subset_size or qubit not in loaded_qubits]
    suffix_qubits = rng.sample(range(width), program.num_qubits) if subset_size else prefix_qubits
    return _Loading(
        instruction,
        width,
        prefix_qubits if options["mid_circuit"] else [],
        len(loaded_qubits),
        loaded_qubits if options.get("shuffled") else sorted(loaded_qubits),
        suffix_qubits,
        _sample_gates(rng, len(loaded_qubits), instruction, options["entangled"]),
    )


def make_arguments(instruction: str) -> Arguments:
    def get_field(name: str, program: Program, options: Options) -> object:
        return getattr(_sample_loading(instruction, program, options), name)

    return {name: partial(get_field, name) for name in _Loading._fields}


def make_output(instruction: str, output: SimulatorOutput) -> SimulatorOutput:
    """Return `output` of the whole sequence, in Qiskit's qubit order."""

    def compute_expected(program: Program, options: Options) -> Matrix:
        loading = _sample_loading(instruction, program, options)
        gates = tuple(Operation(name, tuple(qubits), tuple(angles)) for name, angles, qubits in loading.gates)
        # A state that is loaded on all qubits replaces the result of the prefix.
        has_prefix = loading.prefix_qubits and loading.loaded_count < loading.width
        operations = (
            *(map_qubits(program.operations, loading.prefix_qubits) if has_prefix else ()),
            *map_qubits(gates, loading.loaded_qubits),
            *map_qubits(program.operations, loading.suffix_qubits),
        )
        return output.compute_expected(
            reverse_qubits(Program(loading.width, operations, program.registers)), options
        )

    return SimulatorOutput(output.name, compute_expected)
