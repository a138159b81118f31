"""Starting the servers of services, and checking that they respond."""

import re
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from qcross.cases import Call, plugins
from qcross.errors import BadInput
from qcross.execution.processes import kill_process_group, start_process
from qcross.execution.sdk_process import SdkProcessPool
from qcross.platforms import Platform
from qcross.platforms.invocations import make_code
from qcross.platforms.services import Service, redact_urls
from qcross.program import Program
from qcross.runtime.protocol import Request, SdkError

LOOPBACK_HOST = "127.0.0.1"
START_TIMEOUT_SECONDS = 60
PROBE_TIMEOUT_SECONDS = 30


def validate_url(name: str, service: Service, text: str) -> str:
    """Return `text` as a normalized URL. It must have a port, so that no client connects to a default one."""
    try:
        url = urlsplit(text.strip())
        is_valid = url.scheme in service.schemes and url.hostname and url.port and "@" not in url.netloc
    except ValueError:
        is_valid = False
    if not is_valid:
        raise BadInput(f"--{name} takes a URL of the form {service.schemes[0]}://HOST:PORT, not {text!r}.")
    return url.geturl().rstrip("/")


@contextmanager
def start_server(name: str, service: Service) -> Iterator[str]:
    """Run the command of `service` from PATH on a free loopback port, and yield its URL."""
    with socket.create_server((LOOPBACK_HOST, 0)) as listener:
        port = listener.getsockname()[1]
    command = service.command.format(host=LOOPBACK_HOST, port=port).split()
    url = f"{service.schemes[0]}://{LOOPBACK_HOST}:{port}"
    if shutil.which(command[0]) is None:
        raise BadInput(f"{command[0]} was not found on PATH. Install it, or pass --{name} URL.")
    with tempfile.TemporaryFile() as log:
        supervisor, channel = start_process(sys.executable, "supervisor", command, variables={}, log=log)
        try:
            end_time = time.monotonic() + START_TIMEOUT_SECONDS
            while _get_connection_error(url):
                if supervisor.poll() is not None or time.monotonic() > end_time:
                    log.seek(0)
                    last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                    raise BadInput(f"`{' '.join(command)}` failed to start: {last_line or 'no output'}")
                time.sleep(0.1)
            yield url
        finally:
            kill_process_group(supervisor)
            channel.close()


def get_server_versions(sdk_processes: SdkProcessPool, names: Iterable[str] | None = None) -> dict[str, str]:
    """Return the versions of the servers in `names`, by default all enabled. Raise BadInput if one is unreachable."""
    platforms = {
        name: platform for platform in plugins.load_platforms().values() for name in platform.services
    }
    service_names = sdk_processes.services if names is None else names
    return {
        name: version
        for name in service_names
        if (version := _probe_version(platforms[name], name, sdk_processes))
    }


def normalize_server_error(call: Call, error: SdkError, sdk_processes: SdkProcessPool) -> SdkError:
    """Return `error` without URLs or the client's prefix. Raise BadInput if the server does not respond."""
    name = call.step.service
    _probe_version(call.platform, name, sdk_processes)
    message = redact_urls(error.message, sdk_processes.services)
    prefix_match = re.match(call.platform.services[name].error_prefix_pattern, message)
    if prefix_match:
        return SdkError(error.type, message[prefix_match.end() :])
    return replace(error, message=message)


def _probe_version(platform: Platform, name: str, sdk_processes: SdkProcessPool) -> str | None:
    """Return the server's version, or None if the SDK release has no client for it, so that its steps are skipped."""
    sdk_process, url = sdk_processes[platform.name], sdk_processes.services[name]
    probe = platform.services[name].probe
    # A client may block indefinitely on a closed port, so the port is checked first.
    reason = _get_connection_error(url)
    if reason is None:
        if probe.get_unavailable_reason(sdk_process.versions[platform.main_project.package]):
            return None
        request = Request(make_code(platform, probe, Program(0, ()), {}), "text")
        reply = sdk_process.run(request, PROBE_TIMEOUT_SECONDS)
        if not (error := reply.error or reply.harness_error):
            return str(reply.value).strip()
        reason = error.message or f"no response in {PROBE_TIMEOUT_SECONDS} seconds"
    raise BadInput(f"{name} does not respond at {url}: {reason}. This is not recorded as a finding.")


def _get_connection_error(url: str) -> str | None:
    url_parts = urlsplit(url)
    try:
        socket.create_connection((url_parts.hostname, url_parts.port or 0), PROBE_TIMEOUT_SECONDS).close()
    except OSError as error:
        return error.strerror or str(error)
    return None
