"""Tests of the rules in docs/architecture.md. pyproject.toml holds the import contracts."""

import re
import subprocess
import sys
from pathlib import Path

from importlinter.cli import lint_imports

from qcross.cases import plugins

REPOSITORY_ROOT = Path(__file__).parents[1]
PLATFORMS = plugins.load_platforms()
SDK_MODULES = {module for platform in PLATFORMS.values() for module in platform.modules}


def list_loaded_modules(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_import_contracts_hold():
    assert lint_imports(str(REPOSITORY_ROOT / "pyproject.toml"), no_cache=True) == 0


def test_engine_and_generators_do_not_reference_sdks():
    """Comments count too. Quil is exempt, because it is also the name of a language."""
    names = {*PLATFORMS, *SDK_MODULES, *(key for platform in PLATFORMS.values() for key in platform.projects)}
    pattern = re.compile(rf"(?<![a-z])({'|'.join(names - {'quil'})})(?![a-z])", re.IGNORECASE)
    paths = [
        path
        for directory in ("qcross", "generators")
        for path in (REPOSITORY_ROOT / directory).rglob("*.*")
        if path.suffix in (".py", ".j2", ".js")
        and PLATFORMS.keys().isdisjoint(path.relative_to(REPOSITORY_ROOT).parts)
    ]
    assert REPOSITORY_ROOT / "qcross/platforms/steps.py" in paths
    assert {str(path): match[0] for path in paths if (match := pattern.search(path.read_text()))} == {}


def test_coordinator_and_worker_import_no_sdk():
    modules = list_loaded_modules(
        "import qcross.cli.launch, qcross.campaign.worker\nfrom qcross.cases import plugins\n"
        "plugins.load_platforms(), plugins.load_generators(), plugins.load_relations()"
    )
    assert {f"qcross.platforms.{name}" for name in PLATFORMS} <= modules
    assert not modules & SDK_MODULES


def test_help_does_not_import_slow_libraries():
    assert not list_loaded_modules("import qcross.cli") & {"numpy", "pydantic", "jinja2"}
