"""Runs the conformance suite on every built-in platform."""

import pytest

from qcross.cases import plugins
from qcross.contract import PlatformContract


class BuiltinPlatformContract(PlatformContract):
    @pytest.fixture(name="sdk_processes")
    def provide_sdk_processes(self, sdk_processes):
        """The session's pool, whose processes have already started."""
        return sdk_processes


class TestCirq(BuiltinPlatformContract):
    name = "cirq"


class TestPennyLane(BuiltinPlatformContract):
    name = "pennylane"


class TestPyQuil(BuiltinPlatformContract):
    name = "pyquil"

    @pytest.mark.pyquil_in_process
    def test_testing_library_accepts_circuits(self, platform):
        super().test_testing_library_accepts_circuits(platform)


class TestPytket(BuiltinPlatformContract):
    name = "pytket"


class TestQiskit(BuiltinPlatformContract):
    name = "qiskit"


def test_every_platform_has_contract_class():
    assert {subclass.name for subclass in BuiltinPlatformContract.__subclasses__()} == set(
        plugins.load_platforms()
    )
