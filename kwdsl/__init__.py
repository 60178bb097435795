"""A rules language for board wargames, and a referee that explains its rulings.

The names in `__all__` are the whole public interface; docs/python.md describes them. They are imported from `public`
on first use, so that the command has control, and can handle Ctrl-C, before anything slow is imported.
"""

from importlib import import_module as _import_module

TYPE_CHECKING = False  # Importing `typing` would take most of the time before the command has control.

if TYPE_CHECKING:
    from .public import *  # noqa: F403
    from .public import __all__ as __all__
else:

    def __getattr__(name: str) -> object:
        public = _import_module("kwdsl.public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'kwdsl' has no attribute {name!r}")
        return getattr(public, name)

    def __dir__() -> list[str]:
        return _import_module("kwdsl.public").__all__
