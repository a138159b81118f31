"""Tests of the examples in docs/extending.md and docs/writing-a-platform.md, installed as a third-party package."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support import run_qcross_json, run_standalone_script

DOCS = Path(__file__).parents[1] / "docs"
PRESET_TOML = """
platforms = ["my-qiskit"]
relations = ["double-flip", "single-pass"]
generators = { ladders = 1 }
sampled_share = 0.1
adaptive = false
"""
CONVERTER_TEST = """
from qcross.contract import PlatformContract

class TestConverter(PlatformContract):
    name = "qiskit-to-pytket"
"""


def read_examples(page, heading):
    """Return the text of each file in the section of `page` that starts with `heading`, by path."""
    section = re.search(
        rf"^{heading}\n.*?(?=^{heading.split()[0]} [A-Z]|\Z)", (DOCS / page).read_text(), re.S | re.M
    )
    return dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", section[0], re.S))


def install_files(files, directory):
    """Write `files` with their entry points, and return the options for a subprocess that can import them."""
    groups = tomllib.loads(files["pyproject.toml"])["project"]["entry-points"]
    metadata = {
        "example-1.dist-info/METADATA": "Name: example\nVersion: 1\n",
        "example-1.dist-info/entry_points.txt": "".join(
            f"[{group}]\n{name} = {target}\n"
            for group, points in groups.items()
            for name, target in points.items()
        ),
    }
    for name, text in (files | metadata).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return {"cwd": directory, "env": os.environ | {"PYTHONPATH": str(directory)}}


def inject_fault(files, path, old_text, new_text):
    assert old_text in files[path]
    files[path] = files[path].replace(old_text, new_text)


def run_pytest(run_options, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False, **run_options)


def run_campaign(run_options, *arguments):
    summary = run_qcross_json("campaign", *arguments, "--workers", 1, "--seed", 0, **run_options)
    assert summary["harness_errors"] == 0
    return summary, run_qcross_json("findings", **run_options)


def assert_reproducer_fails(finding, directory):
    (script,) = directory.rglob(f"{finding['id']}.py")
    result = run_standalone_script(script)
    assert result.returncode == 1 and "AssertionError" in result.stderr, result.stderr


@pytest.fixture(name="pyzx_files")
def provide_pyzx_files():
    return read_examples("writing-a-platform.md", "## A text platform")


@pytest.fixture(name="converter_files")
def provide_converter_files():
    return read_examples("writing-a-platform.md", "## A converter")


def test_extensions_run_in_campaign(tmp_path):
    files = read_examples("extending.md", "# Extending QCross") | {"preset.toml": PRESET_TOML}
    summary, findings = run_campaign(
        install_files(files, tmp_path), "--config", "preset.toml", "--cases", 600
    )
    assert summary["relations"]["double-flip"]["my-qiskit"] > 0
    (finding,) = [finding for finding in findings if finding["component"] == "drop_ry"]
    assert (finding["kind"], finding["operations"]) == ("divergence", 1)


def test_text_platform_has_under_60_lines(pyzx_files):
    assert len(pyzx_files) == 6
    assert sum(text.count("\n") for text in pyzx_files.values()) < 60


def test_text_platform_passes_conformance_suite(pyzx_files, tmp_path):
    result = run_pytest(install_files(pyzx_files, tmp_path))
    assert result.returncode == 0, result.stdout


def test_text_platform_campaign_finds_only_injected_fault(pyzx_files, tmp_path):
    faulty_graph = 'pyzx.Circuit.from_qasm(circuit.to_qasm().replace("tdg", "t")).to_graph()'
    inject_fault(pyzx_files, "qcross_pyzx/runtime/calls.py", "circuit.to_graph()", faulty_graph)
    summary, findings = run_campaign(
        install_files(pyzx_files, tmp_path), "--platforms", "pyzx", "--cases", 60
    )
    assert summary["relations"]["gate-set"]["pyzx"] > 0 == summary["suspects"]
    assert [(finding["component"], finding["operations"]) for finding in findings] == [("full_reduce", 1)]
    assert_reproducer_fails(findings[0], tmp_path)


def test_conformance_suite_detects_error_shared_by_reader_and_importer(pyzx_files, tmp_path):
    swap = '.replace("sdg ", "#").replace("\\ns ", "\\nsdg ").replace("#", "s ")'
    inject_fault(pyzx_files, "qcross_pyzx/runtime/calls.py", "from_qasm(text)", f"from_qasm(text{swap})")
    inject_fault(pyzx_files, "qcross_pyzx/runtime/importer.py", "to_qasm()", f"to_qasm(){swap}")
    output = run_pytest(install_files(pyzx_files, tmp_path), "-k", "test_gate or import_correctly").stdout
    assert re.findall(r"^FAILED \S+::(\S+)", output, re.M) == [
        f"test_gate_matches_sdk_matrix[{gate}]" for gate in ("s", "sdg")
    ]


def test_converter_passes_conformance_suite(converter_files, tmp_path):
    result = run_pytest(install_files(converter_files | {"test_converter.py": CONVERTER_TEST}, tmp_path))
    assert result.returncode == 0, result.stdout


def test_converter_campaign_finds_only_injected_fault(converter_files, tmp_path):
    path = "qiskit_to_pytket/runtime/calls.py"
    inject_fault(converter_files, path, "dumps(circuit)", 'dumps(circuit).replace("cz ", "cx ")')
    run_options = install_files(converter_files, tmp_path)
    # Small angles would also find a real bug: pytket reads 4.e-11 as 4 * e - 11.
    (preset_path := tmp_path / "preset.toml").write_text("generators = { clifford = 1 }")
    options = "--config", preset_path, "--platforms", "qiskit-to-pytket", "--cases", 60
    summary, findings = run_campaign(run_options, *options)
    assert summary["suspects"] == 0
    assert [(finding["component"], finding["operations"]) for finding in findings] == [("convert", 1)]
    assert_reproducer_fails(findings[0], tmp_path)
