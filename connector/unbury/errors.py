"""Errors whose message is meant for the user: one line with the cause and, if known, the fix."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UnburyError(Exception):
    """The work failed. The command line exits with 1."""


class InputError(UnburyError, ValueError):
    """The call, or a file given to it, is wrong. The command line exits with 2."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with its nearest match or else all the choices."""
    choices = sorted(known)
    nearest = get_close_matches(str(name), choices, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(choices)}."
    return InputError(f"Unknown {kind} {name!r}. {hint}")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the imports of an optional feature."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UnburyError(
            f"This needs the {extra!r} extra ({error.name} is missing). "
            f'In unbury\'s folder, run: pip install ".[{extra}]"'
        ) from error
