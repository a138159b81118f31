"""The conformance suite for platforms, which requires pytest. See docs/writing-a-platform.md."""

import pytest

from qcross.contract.catalog import CatalogTests
from qcross.contract.declarations import DeclarationTests
from qcross.contract.integration import IntegrationTests
from qcross.contract.pipelines import PipelineTests, list_pipeline_names
from qcross.contract.semantics import SemanticsTests, list_unitary_gates


class PlatformContract(CatalogTests, DeclarationTests, SemanticsTests, PipelineTests, IntegrationTests):
    """Subclass it in a test module, and set `name` to the platform's entry point name."""

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        for parameter, list_values in (("gate", list_unitary_gates), ("pipeline_name", list_pipeline_names)):
            if parameter in metafunc.fixturenames:
                metafunc.parametrize(parameter, list_values(self.name))
