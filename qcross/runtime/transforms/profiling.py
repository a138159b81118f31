import sys
from collections.abc import Callable
from types import FrameType
from typing import Any


def record_calls(function: Callable[[Any], Any], names: set[str], circuit: Any) -> Any:
    """Return `function(circuit)`, and add each Python function that it calls to `names`, as MODULE:FUNCTION."""

    def record_event(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            names.add(f"{frame.f_globals.get('__name__')}:{frame.f_code.co_name}")

    previous_profiler = sys.getprofile()
    sys.setprofile(record_event)
    try:
        return function(circuit)
    finally:
        sys.setprofile(previous_profiler)
