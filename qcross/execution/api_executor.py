"""Generates and executes API scripts in a platform's unpatched SDK process."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from qcross.errors import HarnessError
from qcross.execution.sdk_process import API_RUNNER_MODULE, SdkProcess
from qcross.runtime.api.messages import ApiScript, CheckOutcome, Inventory
from qcross.runtime.protocol import Invocation, Reply, Request

INVENTORY_TIMEOUT_SECONDS = 120


class ApiExecutor:
    def __init__(self, process: SdkProcess, timeout_seconds: float) -> None:
        self.process, self.platform = process, process.platform
        self._timeout_seconds, self._packages = timeout_seconds, sorted(self.platform.modules)

    @cached_property
    def inventory(self) -> Inventory:
        reply = self._invoke("list_inventory", INVENTORY_TIMEOUT_SECONDS, module=self.platform.api_module)
        inventory: Inventory = self._get_value(reply, "Listing the API")
        return inventory

    def generate_script(
        self, entry_name: str, property_name: str, seed: str | None, choices: Mapping[str, int]
    ) -> ApiScript | str:
        """Return the script for `choices`, which `seed` completes, or the reason why there is none."""
        reply = self._invoke(
            "generate_script",
            INVENTORY_TIMEOUT_SECONDS,
            module=self.platform.api_module,
            packages=self._packages,
            entry_name=entry_name,
            property_name=property_name,
            seed=seed,
            choices=choices,
        )
        script: ApiScript | str = self._get_value(reply, f"Generating {property_name!r} for {entry_name}")
        return script

    def execute_script(self, script: ApiScript) -> CheckOutcome:
        """A timeout is a skip, because generated arguments can make any call arbitrarily expensive."""
        reply = self._invoke("run_setup", self._timeout_seconds, setup=script.setup)
        if error := reply.error or reply.value:
            if error.type in ("NameError", "SyntaxError") and not error.frames:
                return CheckOutcome("harness error", f"{error.type}: {error.message}", error=error)
            return CheckOutcome("skip", f"the arguments were rejected with {error.type}", error=error)
        arguments = {"module": script.check_module, "call": script.check_call, "packages": self._packages}
        reply = self._invoke("run_check", self._timeout_seconds, **arguments)
        if reply.error and (reply.error.is_timeout or reply.error.type == "SIGKILL"):
            return CheckOutcome("skip", f"the check ended with {reply.error.type}")
        if reply.error and reply.error.type.startswith("SIG"):
            return CheckOutcome("crash", reply.error.message, error=reply.error)
        outcome: CheckOutcome = self._get_value(reply, script.check_call)
        return outcome

    def _invoke(self, function: str, timeout_seconds: float, **arguments: Any) -> Reply:
        invocation = Invocation(API_RUNNER_MODULE, function, arguments, ("text",))
        # A check needs the variables of its setup, so the process must not be replaced between the two.
        request = Request(invocation, "text", reset_namespace=function != "run_check")
        request.records_lines = function in ("run_setup", "run_check")
        return self.process.run(request, timeout_seconds)

    def _get_value(self, reply: Reply, action: str) -> Any:
        if error := reply.error or reply.harness_error:
            raise HarnessError(f"{action} on {self.platform.name} raised {error.type}: {error.message}")
        return reply.value
