"""The interface between the engine and a platform. Each sub-package describes one SDK without importing it."""

from qcross.oracles.contracts import DENSITY_MATRIX, STATE, UNITARY, Contract, Options, SimulatorOutput
from qcross.platforms.environment import read_environment
from qcross.platforms.platform import Platform, Project
from qcross.platforms.services import Service
from qcross.platforms.steps import ExpectedError, Reader, Sampler, Simulator, Step, Transform, Writer

__all__ = [
    "DENSITY_MATRIX",
    "STATE",
    "UNITARY",
    "Contract",
    "ExpectedError",
    "Options",
    "Platform",
    "Project",
    "Reader",
    "Sampler",
    "Service",
    "Simulator",
    "SimulatorOutput",
    "Step",
    "Transform",
    "Writer",
    "read_environment",
]
