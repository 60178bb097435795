"""The other sites whose pages may make calls and frame the table."""

import re
from collections.abc import Iterable

from kwdsl import UsageError

_ORIGIN = re.compile(r"(https?)://([a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")
_USUAL_PORTS = {"http": 80, "https": 443}


def origins_of(typed: Iterable[str]) -> tuple[str, ...]:
    """Each as a browser writes it in the `Origin` header. Raises `UsageError`."""
    return tuple(dict.fromkeys(map(_origin, [typed] if isinstance(typed, str) else typed)))


def _origin(typed: str) -> str:
    found = _ORIGIN.fullmatch(typed.strip().lower())
    if found is None or int(found[3] or 0) > 65535:
        if "*" in typed:
            advice = "Name each site, with no `*`"
        elif typed.lower().startswith(("null", "file:")):
            advice = "A page that is opened from a file has none. Serve it, and give its address"
        else:
            advice = "Give a scheme, a host in ASCII and any port, with no path"
        raise UsageError(f"{typed!r} is not an origin. {advice}, as in https://example.org or http://localhost:5173.")
    scheme, host, port = found.groups()
    return (
        f"{scheme}://{host}" if port is None or int(port) == _USUAL_PORTS[scheme] else f"{scheme}://{host}:{int(port)}"
    )
