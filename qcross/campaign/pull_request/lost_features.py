"""Reports an API script that passes on the base, and whose value lacks the checked feature on the head."""

import re

from qcross.campaign.pull_request.script_regressions import ScriptFailure
from qcross.oracles.verdicts import FailureKind
from qcross.platforms import Platform
from qcross.platforms.inlining import copy_function
from qcross.platforms.scripts import assemble_script
from qcross.runtime.api.messages import ApiScript, CheckOutcome

_MISSING_FEATURE_PATTERN = re.compile(r"the (value|gate|operator) (has no|cannot be|is not a) (?!.*\bor\b).+")
"""The skip reasons that report the SDK's own answer. The others, such as "too wide", are limits of a check."""


def lacks_feature(script: ApiScript, outcome: CheckOutcome) -> bool:
    """Return whether a check of valid arguments was skipped because the SDK has no matrix, power or the like."""
    is_skip = outcome.status == "skip" and not script.unconfirmed_reason
    return is_skip and bool(_MISSING_FEATURE_PATTERN.fullmatch(outcome.message))


def create_feature_failure(platform: Platform, script: ApiScript, outcome: CheckOutcome) -> ScriptFailure:
    title = f"The {script.property_name} check passes on the base, but on the head {outcome.message}"
    definitions = copy_function(script.check_module, script.check_call.partition("(")[0])
    assertion = f"skip_reason = {script.check_call}\nassert skip_reason is None, skip_reason"
    return ScriptFailure(
        platform,
        script.entry_name.partition(".")[0],
        script.entry_name.rpartition(".")[2],
        title,
        assemble_script([definitions, script.setup, assertion], f"{title}."),
        failure_kind=FailureKind.POSTCONDITION,
    )
