"""Interprets a script's calls to pytket."""

import re
from typing import Any

from qcross.platforms.pytket.runtime.importer import copy_circuit
from qcross.runtime.capture.calls import InterceptedCall
from qcross.runtime.capture.hooks import Hooks

_STUB_PASSES = ("get_compiled_circuit", "get_compiled_circuits", "apply")
_STUB_EXECUTIONS = ("process_circuit", "process_circuits", "run_circuit", "run_circuits")
_STUB_PARAMETERS = dict.fromkeys(_STUB_EXECUTIONS, ("circuits", "n_shots", "valid_check"))
_INEXACT_PASSES = re.compile(r"CustomPass\w*|RoundAngles")


def skip_pass(call: InterceptedCall) -> Any:
    if call.name == "get_compiled_circuit" and call.circuits:
        return call.circuits[0].copy()
    if call.name == "get_compiled_circuits":
        return [circuit.copy() for circuit in call.circuits]
    arguments = (*call.args, *call.kwargs.values())
    call.circuits += [unit.circuit for unit in arguments if type(unit).__name__ == "CompilationUnit"]
    if not call.is_stub and hasattr(call.args[0], "get_preconditions"):
        try:
            description = str(call.args[0].to_dict())
        except RuntimeError as error:  # A pass that holds a Python function cannot be serialized.
            description = str(error)
        if match := _INEXACT_PASSES.search(description):
            call.reject_setting(f"the pass {match[0]}, which may change the outcome")
    return False  # These passes work in place, and return whether they changed the circuit.


def read_execution(call: InterceptedCall) -> None:
    if "expectation" in call.name:
        call.arguments.clear()
        call.reject_setting("the observable of an expectation value, since a script prints counts")
    elif not call.is_stub:
        call.reject_setting(f"the backend {type(call.receiver).__name__}, which may have a noise model")
    call.pop_argument("circuits", "n_shots", "valid_check", "seed")
    for circuit in call.circuits:
        call.add_run(circuit, {})


HOOKS = Hooks(
    copy_circuit, skip_pass, read_execution, stub_passes=_STUB_PASSES, stub_parameters=_STUB_PARAMETERS
)
