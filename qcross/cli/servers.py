import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from inspect import Parameter
from typing import Annotated

from typer import Option

from qcross.cases import plugins

_START_HELP = "Start the servers that have no URL from PATH, on free loopback ports."
StartServersOption = Annotated[bool, Option("--start-servers", help=_START_HELP)]


def add_service_options[Command: Callable[..., None]](command: Command) -> Command:
    """Replace the `**service_urls` parameter of `command` with one option per service."""
    signature = inspect.signature(command)
    parameters = list(signature.parameters.values())[:-1]
    for name in plugins.list_service_names():
        option = Option(None, f"--{name}", metavar="URL", help=f"Use the {name} server at this URL.")
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=option, annotation=str | None))
    vars(command)["__signature__"] = signature.replace(parameters=parameters)
    return command


@contextmanager
def open_services(urls: Mapping[str, str | None], *, start: bool) -> Iterator[dict[str, str]]:
    """Yield the validated `urls`. If `start`, also run the other services until the context exits."""
    from qcross.execution.servers import start_server, validate_url

    platforms = plugins.load_platforms().values()
    services = {name: service for platform in platforms for name, service in platform.services.items()}
    addresses = {key: validate_url(key, services[key], url) for key, url in urls.items() if url is not None}
    with ExitStack() as stack:
        for name, service in services.items():
            if start and name not in addresses:
                addresses[name] = stack.enter_context(start_server(name, service))
        yield addresses
