"""Reports where an interpreter finds an SDK, without importing the SDK."""

import importlib.metadata
import platform

from qcross.runtime.channel import Channel
from qcross.runtime.line_coverage import HAS_MONITORING, find_package_directories
from qcross.runtime.protocol import SourceTree


def main(descriptor: str, *modules: str) -> None:
    # In reverse, because the first distribution on the path shadows later ones.
    metadata = [distribution.metadata for distribution in importlib.metadata.distributions()][::-1]
    versions = {
        item["Name"].lower().replace("_", "-"): item["Version"] for item in metadata if "Name" in item
    }
    versions["python"] = platform.python_version()
    with Channel.open_to_parent(int(descriptor)) as channel:
        channel.send(SourceTree(find_package_directories(modules), versions, HAS_MONITORING))
