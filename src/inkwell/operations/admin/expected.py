"""A change may name the state that it expects, so that it overwrites nothing that its sender has not seen."""

from inkwell.domain.errors import Conflict


class Outdated(Conflict):
    pass


def require_expected(expected: object, *, found: object, wanted: object, otherwise: str) -> None:
    """None expects nothing. Finding what is wanted is no conflict, so a change is safe to repeat."""
    if expected is not None and found not in (expected, wanted):
        raise Outdated(otherwise)
