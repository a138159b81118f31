"""Runs a server, and terminates it when the parent process exits for any reason."""

import os
import signal
import subprocess
import sys

from qcross.runtime.channel import Channel

POLL_SECONDS = 0.2


def main(descriptor: str, *command: str) -> None:
    parent = Channel.open_to_parent(int(descriptor))
    server = subprocess.Popen(command, stdout=sys.stderr)
    # The parent sends no message, so the channel becomes readable only at EOF.
    while server.poll() is None and not parent.poll(POLL_SECONDS):
        pass
    # This process is the leader of a process group, which also contains the server's child processes.
    os.killpg(os.getpid(), signal.SIGKILL)
