"""A fork server for `python -m qcross`, so that the commands of a test session share one import of the engine.

Each line of stdin is a JSON request. Each line of stdout is the exit status of the process that ran one.
"""

import gc
import json
import os
import runpy
import sys
from importlib import import_module
from pathlib import Path

PRELOADED_MODULES = ("qcross.campaign.coordinator", "qcross.translation.translator", "typer")


def run_command(arguments, working_directory, environment, output_paths):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, path in enumerate(output_paths, start=1):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    os.chdir(working_directory)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, str(Path.cwd()))
    sys.argv[1:] = arguments
    runpy.run_module("qcross", run_name="__main__", alter_sys=True)
    sys.exit()


def serve_requests():
    for name in PRELOADED_MODULES:
        import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if (pid := os.fork()) == 0:
            run_command(**json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    serve_requests()
