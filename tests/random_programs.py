"""Platform-independent program constraints, and random programs that satisfy them."""

from random import Random

from hypothesis import strategies

from bloqs import GATES
from qcross.cases import ProgramConstraints, plugins
from qcross.generators.swarm.config import PRIMARY_FEATURE_WEIGHTS, SECONDARY_FEATURE_PROBABILITIES
from qcross.program.features import get_gate_features

COMMON_GATES = (
    "gphase barrier delay unitary diagonal permutation pauli pauli_rotation prepare initialize kraus reset"
)
FEATURES = frozenset(
    {*PRIMARY_FEATURE_WEIGHTS, *SECONDARY_FEATURE_PROBABILITIES, "jump"}
) | get_gate_features(*GATES, COMMON_GATES)
BIT_CONSTRAINTS = ProgramConstraints(FEATURES - {"earlier-record"}, 6)
KEY_CONSTRAINTS = ProgramConstraints(
    FEATURES - {"loose-bit", "unwritten-bit", "partial-measure"} | {"key"}, 6
)
NARROW_GENERATORS = [
    name
    for name, generator in plugins.load_generators().items()
    if generator.weight and not generator.is_device_scale
]


def generate_programs(generator, constraints, seed_count):
    """Return the programs of the first `seed_count` seeds that satisfy `constraints`."""
    programs = (
        plugins.load_generators()[generator].generate_program(Random(seed), constraints)
        for seed in range(seed_count)
    )
    return [program for program in programs if program and constraints.is_satisfied_by(program)]


swarm_programs = strategies.builds(
    lambda seed, constraints: plugins.load_generators()["swarm"].generate_program(Random(seed), constraints),
    strategies.integers(0, 1 << 30),
    strategies.sampled_from([BIT_CONSTRAINTS, KEY_CONSTRAINTS]),
)
