"""Tests of `./run` on a minimal project, with the real uv and pip and a package index in a local directory."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

BASE_PYTHON = Path(sys._base_executable).resolve()
PYTHON_VERSION = f"3.{sys.version_info.minor}"
UTILITIES = (
    "cat",
    "cksum",
    "cut",
    "dirname",
    "grep",
    "head",
    "ls",
    "mkdir",
    "mv",
    "rm",
    "sed",
    "tail",
    "touch",
)
PYPROJECT_TOML = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "sample"
version = "1"
optional-dependencies = { dev = ["dependency"] }
"""
BACKEND_SOURCE = """
import os, shutil, signal, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    if "INTERRUPT_BUILD" in os.environ:
        os.killpg(0, signal.SIGKILL)
    path = shutil.copy("sample-1-py3-none-any.whl", wheel_directory)
    with zipfile.ZipFile(path, "a") as wheel:
        wheel.writestr("sample.pth", os.getcwd())
    return os.path.basename(path)
"""


def write_wheel(directory, name, version, files, metadata=""):
    directory.mkdir(parents=True, exist_ok=True)
    dist_info = f"{name}-{version}.dist-info"
    files = files | {
        f"{dist_info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}",
        f"{dist_info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{dist_info}/RECORD": "",
    }
    with zipfile.ZipFile(directory / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for filename, content in files.items():
            zip_info = zipfile.ZipInfo(filename)
            zip_info.external_attr = 0o100755 << 16
            wheel.writestr(zip_info, content)


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


class Project:
    """A checkout with its own home directory, package index and PATH, which has one Python and a logging uv."""

    def __init__(self, directory):
        self.home, self.bin, self.root = directory, directory / "bin", directory / "my checkout"
        self.uv_log = directory / "uv.log"
        uv_wrapper = f'echo "$*" >>"$HOME/uv.log"; exec {shlex.quote(find_uv_bin())} "$@"'
        write_script(self.bin / "uv", uv_wrapper)
        for name in UTILITIES:
            (self.bin / name).symlink_to(shutil.which(name))
        (self.bin / "python3").symlink_to(BASE_PYTHON)

        index = directory / "index"
        write_wheel(index / "pip", "pip", 1, {})
        write_wheel(index / "uv", "uv", 1, {"uv-1.data/scripts/uv": f"#!/bin/sh\n{uv_wrapper}\n"})
        write_wheel(index / "uv", "uv", 2, {})
        for version in (1, 2):
            # The sizes differ, because Python validates cached bytecode by size and whole seconds alone.
            source = f"version = {version}" + "\n" * version
            write_wheel(index / "dependency", "dependency", version, {"dependency.py": source})
        for package in index.iterdir():
            links = [f'<a href="{wheel.name}">{wheel.name}</a>' for wheel in package.iterdir()]
            (package / "index.html").write_text("\n".join(links))
        self.index_url = index.as_uri()

        write_wheel(
            self.root, "sample", 1, {}, 'Provides-Extra: dev\nRequires-Dist: dependency; extra == "dev"\n'
        )
        shutil.copy(Path(__file__).parents[1] / "run", self.root)
        (self.root / "pyproject.toml").write_text(PYPROJECT_TOML)
        (self.root / "constraints.txt").write_text("dependency==1\nuv==1\n")
        (self.root / ".python-version").write_text(f"{PYTHON_VERSION}\n")
        (self.root / "backend.py").write_text(BACKEND_SOURCE)
        (self.root / "sample.py").touch()

    @property
    def venv(self):
        return self.root / ".venv"

    def start_command(self, *arguments, **variables):
        environment = {
            "HOME": self.home,
            "PATH": self.bin,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": self.index_url,
            "UV_NO_CONFIG": "1",
            "UV_OFFLINE": "1",
        } | variables
        return subprocess.Popen(
            [self.root / "run", *arguments],
            cwd=self.home,
            env={name: str(value) for name, value in environment.items() if value is not None},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run_command(self, *arguments, expected_status=0, **variables):
        """Return stdout if `expected_status` is 0, and stderr otherwise."""
        process = self.start_command(*arguments, **variables)
        stdout, stderr = process.communicate(timeout=120)
        assert process.returncode == expected_status, stderr
        return stderr if expected_status else stdout.strip()

    def evaluate_expression(self, expression="dependency.version", **variables):
        code = f"import dependency, os, sample, sys; print({expression})"
        return self.run_command("python", "-c", code, **variables)

    def count_installations(self):
        return self.uv_log.read_text().count("pip install")

    def add_interpreter(self, path, version):
        """Write a mock that reports `version` to the script's probe, and otherwise is the real interpreter."""
        description = shlex.quote(f"{version} {path}")
        real_command = f'exec {shlex.quote(str(BASE_PYTHON))} "$@"'
        write_script(path, f'case "$*" in *version_info*) echo {description} ;; *) {real_command} ;; esac')


@pytest.fixture(name="project")
def provide_project(tmp_path):
    return Project(tmp_path.resolve())


def test_run_script_reinstalls_only_when_constraints_change(project):
    assert project.evaluate_expression("sys.prefix, os.getcwd(), dependency.version") == (
        f"{project.venv} {project.home} 1"
    )
    project.uv_log.unlink()
    assert (
        project.evaluate_expression(PYTHON=PYTHON_VERSION)
        == project.evaluate_expression(PYTHON="python3")
        == "1"
    )
    assert (
        project.run_command("python", "-c", "import sys; sys.exit(sys.argv[1])", "a  *", expected_status=1)
        == "a  *\n"
    )
    assert not project.uv_log.exists()

    (project.venv / "bin/user-tool").touch()
    (project.root / "constraints.txt").write_text("dependency==2\n")
    assert project.evaluate_expression() == "2"
    assert (project.venv / "bin/user-tool").exists()


@pytest.mark.parametrize(("value", "is_compiled"), [("1", True), (None, False)])
def test_bytecode_is_compiled_only_if_python_will_not_cache_it(project, value, is_compiled):
    project.run_command("ls", PYTHONDONTWRITEBYTECODE=value)
    assert any(project.venv.rglob("dependency.*.pyc")) == is_compiled


@pytest.mark.parametrize(
    ("versions", "requested", "expected"),
    [
        (["3.12.1", "3.13.0", "3.14.2", "3.15.1"], None, "3.14.2"),
        (["3.12.1", "3.13.0", "3.15.1"], None, "3.13.0"),
        (["3.12.1", "3.15.1"], None, "3.12.1"),
        (["3.17.0"], None, "3.17.0"),
        (["3.12.1", "3.14.2"], "3.12", "3.12.1"),
        (["3.12.1", "3.14.2"], "python3.12", "3.12.1"),
        (["3.12.10", "3.12.1"], "3.12.1", "3.12.1"),
    ],
)
def test_run_script_selects_pyenv_version_with_inactive_shim(project, versions, requested, expected):
    (project.root / ".python-version").write_text("3.14\r\n")
    for name in ("python3", "python3.12", "python3.14"):
        write_script(project.bin / name, "exit 127")
    for version in versions:
        project.add_interpreter(project.home / f".pyenv/versions/{version}/bin/python", version)
    write_script(project.bin / "uv", 'test "$2" = --version')  # The installation itself fails.
    assert f"on Python {expected}." in project.run_command("ls", expected_status=2, PYTHON=requested)


@pytest.mark.parametrize(
    ("requested", "message"),
    [
        (None, "No supported Python was found"),
        ("3.11", "PYTHON=3.11 matches no installed, supported Python"),
        ("python3", "PYTHON=python3 is not a working, supported interpreter"),
        ("ls", "PYTHON=ls is not a working, supported interpreter"),
        ("absent", "PYTHON=absent was not found"),
    ],
)
def test_unsupported_interpreter_fails_without_side_effects(project, requested, message):
    as_python_311 = "import sys; sys.version_info = (3, 11, 7); exec(sys.argv[-1])"
    write_script(project.bin / "python3", shlex.join([str(BASE_PYTHON), "-c", as_python_311]) + ' "$@"')
    stderr = project.run_command("ls", expected_status=2, PYTHON=requested)
    assert message in stderr and f"Install Python {PYTHON_VERSION}" in stderr
    assert not project.venv.exists()


def test_run_script_installs_pinned_uv_from_pip_index(project):
    (project.bin / "uv").unlink()
    configuration = project.home / "pip.conf"
    configuration.write_text(
        f"[install]\nindex-url = {project.index_url}\n[global]\nindex-url = {project.index_url}/absent\n"
    )
    expression = "dependency.version, 'UV_DEFAULT_INDEX' in os.environ"
    assert (
        project.evaluate_expression(expression, PIP_INDEX_URL=None, PIP_CONFIG_FILE=configuration)
        == "1 False"
    )
    assert project.count_installations() == 1


@pytest.mark.parametrize("variable", ["UV_DEFAULT_INDEX", "UV_INDEX_URL"])
def test_uv_index_overrides_pip_index(project, variable):
    variables = {variable: project.index_url, "PIP_INDEX_URL": f"{project.index_url}/absent"}
    assert project.evaluate_expression(**variables) == "1"


def create_python_311_environment(project):
    (project.venv / "lib/python3.11/site-packages").mkdir(parents=True)
    write_script(project.venv / "bin/python", "exit 1")
    (project.venv / "pyvenv.cfg").write_text("version = 3.11.7\n")
    (project.venv / "installed").write_text("1234 5678\n")


def use_another_interpreter(project):
    project.add_interpreter(project.home / "other-python", sys.version.split()[0])
    project.run_command("ls", PYTHON=project.home / "other-python")


def fail_installation(project):
    stderr = project.run_command("ls", expected_status=2, PIP_INDEX_URL=f"{project.index_url}/absent")
    assert "The next run starts it again" in stderr


def interrupt_installation(project):
    project.run_command("ls", expected_status=-signal.SIGKILL, INTERRUPT_BUILD=1)


def move_checkout(project):
    project.run_command("ls")
    project.root = project.root.rename(project.home / "moved")


def remove_base_interpreter(project):
    project.run_command("ls")
    (project.venv / "bin/python").unlink()
    (project.venv / "bin/python").symlink_to(project.home / "removed-python")


@pytest.mark.parametrize(
    "invalidate_environment",
    [
        create_python_311_environment,
        use_another_interpreter,
        fail_installation,
        interrupt_installation,
        move_checkout,
        remove_base_interpreter,
    ],
)
def test_invalid_environment_is_rebuilt(project, invalidate_environment):
    invalidate_environment(project)
    for name in ("bin/stale", "lib/stale", "notes.txt"):
        (project.venv / name).touch()
    assert project.evaluate_expression("sample.__file__", PYTHON=BASE_PYTHON) == str(
        project.root / "sample.py"
    )
    assert [path.name for path in (project.venv / "lib").iterdir()] == [f"python{PYTHON_VERSION}"]
    assert not (project.venv / "bin/stale").exists()
    assert (project.venv / "notes.txt").exists()


def test_venv_must_be_empty_or_a_virtual_environment(project):
    directory = project.home / "data"
    write_script(directory / "bin/tool", "")
    assert "is not a virtual environment" in project.run_command("ls", expected_status=2, VENV="data")
    assert sorted(path.name for path in directory.rglob("*")) == ["bin", "tool"]
    shutil.rmtree(directory / "bin")
    assert project.evaluate_expression("sys.prefix", VENV="data") == str(directory)


def test_concurrent_runs_install_once(project):
    processes = [project.start_command("python", "-c", "import dependency, sample") for _ in range(3)]
    outputs = [process.communicate(timeout=120) for process in processes]
    assert [process.returncode for process in processes] == [0, 0, 0], outputs
    assert project.count_installations() == 1


def test_command_does_not_inherit_lock(project):
    code = (
        "import fcntl, os, sys; fcntl.flock(os.open(sys.prefix, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    )
    assert project.run_command("python", "-c", f"{code}; print('locked')") == "locked"


def test_user_created_environment_is_backed_up(project):
    subprocess.run([BASE_PYTHON, "-m", "venv", "--without-pip", project.home / "mine"], check=True)
    (project.home / "mine/bin/user-tool").touch()
    assert project.evaluate_expression(VENV="mine") == "1"
    assert len(list(project.home.glob("mine/previous.*/bin/user-tool"))) == 1
