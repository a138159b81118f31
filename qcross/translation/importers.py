"""Checks of a platform's text importers against QCross's parse of a user's file."""

import re
from collections.abc import Iterator
from dataclasses import replace

from qcross.cases import Call
from qcross.cases.call_sequence import make_default_call
from qcross.errors import HarnessError
from qcross.execution.executor import classify_error
from qcross.execution.sdk_process import SdkProcessPool
from qcross.formats.reading.statements import remove_comments
from qcross.oracles.exact import check_circuit, match_bits
from qcross.oracles.verdicts import Failure, FailureKind, Skip
from qcross.platforms import Contract, Platform, Reader
from qcross.program import InvalidProgram
from qcross.program.codec import from_data
from qcross.reference import Intractable
from qcross.runtime.protocol import Request
from qcross.translation.bindings import Binding
from qcross.translation.checks import IMPORTER_ROW, Check, apply_verdict
from qcross.translation.files import CircuitSource
from qcross.translation.originals import render_setup_template, skip_expected_error
from qcross.translation.width import find_active_qubits, select_qubits

_IMPORT_CONTRACT = Contract(per_gate_tolerance=1e-9)
"""Global phase is ignored, because it is unobservable."""
_HEADER_PATTERN = re.compile(r"\s*OPENQASM\s+(\d)", re.IGNORECASE)
_UNSUPPORTED_SYNTAX = {r"\binput\s+(?!float|angle)": "importers cannot bind a non-real input"}


def get_text_format(source: CircuitSource) -> str | None:
    """Return the format of `source.text`, or None if an importer may reject it: only OpenQASM 3 needs no header."""
    if source.qasm_version is None:
        return "quil" if source.text else None
    is_valid = source.qasm_version == 3 or _HEADER_PATTERN.match(remove_comments(source.text))
    return f"qasm{source.qasm_version}" if is_valid else None


def list_importers(platform: Platform, text_format: str | None) -> list[Reader]:
    """Return the readers of `text_format` and of its subsets, such as "qasm2-strict"."""
    readers = (step for step in platform.steps if isinstance(step, Reader))
    return [reader for reader in readers if reader.format.partition("-")[0] == text_format]


def check_importers(
    platform: Platform, source: CircuitSource, binding: Binding, processes: SdkProcessPool
) -> Iterator[Check]:
    for reader in list_importers(platform, get_text_format(source)):
        call = make_default_call(platform, reader.name)
        check = Check(IMPORTER_ROW, platform.name, step=call.name)
        try:
            yield apply_verdict(check, _run_importer(call, reader, source.text, binding, processes), call)
        except Intractable as error:
            yield replace(check, outcome="skipped", detail=f"reference: {error}")
        except HarnessError as error:
            yield replace(check, outcome="harness error", detail=str(error))


def _run_importer(
    call: Call, reader: Reader, text: str, binding: Binding, processes: SdkProcessPool
) -> Failure | Skip | None:
    sdk_process, expected = processes[call.platform_name], binding.program
    patterns = {} if reader.format == "quil" else {**_UNSUPPORTED_SYNTAX, **reader.unsupported_syntax}
    version = sdk_process.versions[call.platform.main_project.package]
    reason = (
        next((patterns[pattern] for pattern in patterns if re.search(pattern, remove_comments(text))), None)
        or reader.get_release_skip_reason(version, expected, call.options)
        # Only the reference limits the width, and idle qubits are removed before it runs.
        or replace(reader, max_qubits=expected.num_qubits).get_skip_reason(expected, call.options)
    )
    if reason:
        return Skip(reason)
    script = f"{call.render_source(expected)}\n{render_setup_template(call.platform, 'values.py.j2') or ''}"
    # The imported circuit must be interpreted by the same rules as QCross's parse of `text`.
    variables = {"text": text, "values": binding.values, "is_user_input": True}
    request = Request(script, "circuit", reset_namespace=True, variables=variables)
    reply = sdk_process.run(request, processes.timeout_seconds)
    if error := reply.error:
        return skip_expected_error(call, classify_error(call, error, processes))
    if read_error := reply.harness_error:
        raise HarnessError(f"Cannot read the output of {call.name}: {read_error.type}: {read_error.message}")
    if reply.invalid_circuit_message is not None:
        return Failure(FailureKind.INVALID_OUTPUT, reply.invalid_circuit_message)
    try:
        actual = from_data(reply.value)
    except InvalidProgram as validation_error:
        return Failure(FailureKind.INVALID_OUTPUT, str(validation_error))
    active_qubits = find_active_qubits(expected)
    if actual.num_qubits:
        active_qubits = sorted({*active_qubits, *find_active_qubits(actual)})
    expected, actual = select_qubits(expected, active_qubits), select_qubits(actual, active_qubits)
    bits = match_bits(expected, actual, [reader.rename_bit] if reader.rename_bit else [])
    contract = _IMPORT_CONTRACT.compose_with(reader.get_contract(expected, {}))
    return check_circuit(expected, actual, contract, None, bits)
