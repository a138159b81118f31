"""Services: servers that some of a platform's steps call. They are disabled unless a CLI option enables them."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from qcross.platforms.steps import Step

type ServiceUrls = Mapping[str, str]
"""The URL of each enabled service, by name."""


@dataclass(frozen=True, kw_only=True)
class Service:
    """A service has the name of the project that owns it, and of the option that takes its URL."""

    schemes: tuple[str, ...]
    """The allowed URL schemes. A server that QCross starts uses the first."""
    command: str
    """The command that starts a server, with the placeholders `{host}` and `{port}`."""
    probe: Step
    """Returns the server's version as text."""
    error_prefix_pattern: str
    """A regular expression for the prefix that the client adds to a server's error message."""


def get_url_variable(service: str) -> str:
    """Return the environment variable that holds the URL of `service`."""
    return f"{service.upper()}_URL"


def get_service_variables(service_urls: ServiceUrls) -> dict[str, str]:
    """Return a script's environment variables: the URLs, and their exemption from any proxy."""
    variables = {get_url_variable(service): url for service, url in service_urls.items()}
    # Each host is listed, because in some clients "*" does not match a numeric address.
    no_proxy = ",".join(urlsplit(url).hostname or "" for url in service_urls.values())
    return variables | {"NO_PROXY": no_proxy, "no_proxy": no_proxy} if variables else {}


def redact_urls(text: str, service_urls: ServiceUrls) -> str:
    for service, url in service_urls.items():
        text = text.replace(url, f"${get_url_variable(service)}")
    return text


def format_enable_hint(service: str) -> str:
    return f"needs --{service} URL or --start-servers"
