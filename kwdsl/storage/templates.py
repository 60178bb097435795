"""The HTML templates that are kept beside the modules that fill them in."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template

_ENVIRONMENT = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def template(package: str, name: str) -> Template:
    """It escapes every value, and refuses a name that it is not given."""
    return _ENVIRONMENT.from_string(files(package).joinpath(name).read_text(encoding="utf-8"))
