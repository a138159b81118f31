"""Tests of the installation and removal of managed environments."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from package_index import create_package_index
from packaging.requirements import Requirement as ParsedRequirement
from support import run_qcross, run_qcross_json

from qcross.cases import plugins
from qcross.errors import BadInput, InstallError
from qcross.execution.environments import managed, uv
from qcross.platforms.environment import Environment, Requirement

PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
ENVIRONMENT = Environment(
    "sample", ("3.99", PYTHON_VERSION), (Requirement("sample>=1", "sample"),), ("sample==1",)
)


@pytest.fixture(autouse=True, name="local_index")
def provide_local_index(tmp_path, monkeypatch):
    for name, value in create_package_index(tmp_path, "sample", ["1", "2"]).items():
        monkeypatch.setenv(name, value)


def list_cache_entries():
    return sorted(path.name for path in managed.get_cache_directory().iterdir() if path.suffix != ".lock")


def get_package_version(interpreter):
    return subprocess.check_output(
        [interpreter, "-c", "import sample; print(sample.version)"], text=True
    ).strip()


def test_concurrent_installations_build_the_pinned_release_once():
    messages = []
    with ThreadPoolExecutor(3) as executor:
        interpreters = set(
            executor.map(lambda _: managed.install_environment(ENVIRONMENT, messages.append), range(3))
        )
    assert [get_package_version(interpreter) for interpreter in interpreters] == ["1"]
    assert sum(message.startswith("Installing sample") for message in messages) == 1
    assert list_cache_entries() == [managed.get_directory(ENVIRONMENT).name]


def test_changed_pins_create_environment_and_remove_deletes_both():
    old_interpreter = managed.install_environment(ENVIRONMENT)
    assert get_package_version(managed.install_environment(replace(ENVIRONMENT, pins=("sample==2",)))) == "2"
    assert get_package_version(old_interpreter) == "1"
    with subprocess.Popen([old_interpreter, "-c", "print(); input()"], stdin=-1, stdout=-1) as process:
        process.stdout.readline()
        with pytest.raises(BadInput, match=f"Process {process.pid} is running"):
            managed.remove_environments("sample", print)
        process.communicate(b"\n")
    assert len(managed.remove_environments("sample", print)) == 2
    assert list_cache_entries() == []


def test_failed_installation_leaves_cache_empty():
    with pytest.raises(InstallError, match="sample==3"):
        managed.install_environment(replace(ENVIRONMENT, pins=("sample==3",)))
    assert list_cache_entries() == []


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_installation_is_not_used(signal_number):
    script = f"""
import os, time
from qcross.execution.environments import managed
from qcross.platforms.environment import Environment, Requirement
build = managed._build_environment
managed._build_environment = lambda *args: (build(*args), os.kill(os.getpid(), {signal_number}), time.sleep(60))
managed.install_environment({ENVIRONMENT!r})
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == -signal_number
    assert managed.find_managed_interpreter(ENVIRONMENT) is None
    assert get_package_version(managed.install_environment(ENVIRONMENT)) == "1"
    assert list_cache_entries() == [managed.get_directory(ENVIRONMENT).name]


def test_environment_whose_python_was_removed_is_rebuilt():
    interpreter = Path(managed.install_environment(ENVIRONMENT))
    interpreter.unlink()
    interpreter.symlink_to("removed")
    assert get_package_version(managed.install_environment(ENVIRONMENT)) == "1"


def test_missing_python_error_includes_version():
    with pytest.raises(InstallError, match=r"Install Python 3\.99"):
        managed.install_environment(replace(ENVIRONMENT, python_versions=("3.99", "3.98")))


def test_index_configured_only_for_pip_is_used(tmp_path, monkeypatch):
    (package_directory := tmp_path / "simple" / "sample").mkdir(parents=True)
    wheel = Path(shutil.copy(tmp_path / "sample-1-py3-none-any.whl", package_directory))
    (package_directory / "index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    (tmp_path / "pip.conf").write_text(f"[global]\nindex-url = {package_directory.parent.as_uri()}\n")
    (tmp_path / "uv.toml").write_text("offline = true\n")
    for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert get_package_version(managed.install_environment(ENVIRONMENT)) == "1"


def test_uv_has_a_timeout(monkeypatch):
    monkeypatch.setattr(uv, "TIMEOUT_SECONDS", 0.5)
    with pytest.raises(InstallError, match=r"did not finish in 0\.5 seconds"):
        uv.run_uv("run", "--no-project", "--python", sys.executable, "sleep", "3")


@pytest.fixture(name="run_options")
def provide_run_options(tmp_path):
    """Arguments for running QCross where PyQuil is absent, and the index has only an empty package of that name."""
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules.update(pyquil=None)")
    variables = create_package_index(tmp_path, "pyquil", ["4.22.0"])
    return {"cwd": tmp_path, "env": os.environ | variables | {"PYTHONPATH": str(tmp_path)}}


def test_env_commands_install_list_and_remove(run_options):
    def get_statuses():
        return {row["platform"]: row["status"] for row in run_qcross_json("env", "list", **run_options)}

    assert get_statuses().items() >= {("pyquil", "missing"), ("cirq", "own")}
    assert "Installing pyquil" in run_qcross("env", "install", "PyQuil", **run_options).stderr
    assert get_statuses()["pyquil"] == "managed"
    assert "Removed" in run_qcross("env", "remove", "pyquil", **run_options).stdout
    assert get_statuses()["pyquil"] == "missing"
    result = run_qcross("env", "install", "pyqil", **run_options)
    assert (result.returncode, "Did you mean 'pyquil'?" in result.stderr) == (2, True)


def test_offline_run_rejects_missing_preset_platform(run_options):
    result = run_qcross("campaign", "--config", "thesis", "--offline", **run_options)
    assert result.returncode == 2 and "qcross env install pyquil" in result.stderr
    assert not managed.get_cache_directory().exists() and not (run_options["cwd"] / "results").exists()


@pytest.mark.parametrize("name", plugins.load_platforms())
def test_pins_equal_the_constraints_file(name):
    def parse_pins(lines):
        requirements = map(ParsedRequirement, lines)
        marker_values = {"python_version": "3.12", "python_full_version": "3.12.0"}
        return {
            (pin.name, str(pin.specifier))
            for pin in requirements
            if not pin.marker or pin.marker.evaluate(marker_values)
        }

    environment = plugins.load_platforms()[name].environment
    constraints = (Path(__file__).parents[2] / "constraints.txt").read_text().splitlines()[1:]
    pins = parse_pins(environment.pins)
    assert pins <= parse_pins(constraints)
    assert {requirement.package for requirement in environment.requirements} <= dict(pins).keys()
