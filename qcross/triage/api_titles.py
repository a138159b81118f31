"""The titles of API findings. No id depends on them."""

import re

from qcross.platforms import Platform
from qcross.records.report_titles import shorten_title
from qcross.runtime.protocol import SdkError
from qcross.triage.default_phrases import DEFAULT_PHRASES
from qcross.triage.error_phrases import describe_error, list_public_functions, summarize_message


def format_api_title(platform: Platform, component: str, message: str, error: SdkError | None) -> str:
    """Return the title of an API failure: either `error`, or a check's description `message` of `component`."""
    if error:
        return f"{component} {describe_error(error)}{summarize_message(error)}"
    title = f"{component}: {message}"
    for pattern, replacement in (*platform.phrases.rewrites, *DEFAULT_PHRASES.rewrites):
        title = re.sub(pattern, replacement, title)
    title = shorten_title(title.replace(": ", " ", 1))
    return re.sub(r"^an? ", lambda match: match[0].capitalize(), title)


def format_api_reproducer_title(
    platform: Platform, component: str, message: str, error: SdkError | None, entry_name: str
) -> str:
    """Like `format_api_title`, but name the public function that was called, and the input's class `entry_name`."""
    functions = list_public_functions(error) if error else []
    title = format_api_title(platform, functions[0] if functions else component, message, error)
    class_name = entry_name.rpartition(".")[2]
    summary, separator, error_text = title.partition(": ")
    # "X by Y" names the responsible pass, which may differ from the entry that the check started from.
    is_named = class_name in title or class_name.lower() in title.replace(".", "").split()
    if class_name[:1].isupper() and not is_named and " by " not in component:
        if " a template" in summary:
            summary = summary.replace(" a template", f" {class_name}")
        elif " for " in summary:
            summary += f" ({class_name})"
        else:
            summary += f" for {class_name}"
    elif functions and functions[-1] != functions[0]:
        summary += f" in {functions[-1]}"
    return f"{summary}{separator}{error_text}"
