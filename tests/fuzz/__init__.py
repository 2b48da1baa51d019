"""A fuzzer for Basketry's own parsers. Any input gives a sound result or a BasketryError."""

from random import Random

import basketry as bk
from tests.fuzz.targets import TARGETS


def make_case(target, seed, number):
    return TARGETS[target](Random(f"{seed} {number}"))


def run_case(function, *arguments):
    """Whether the input was accepted. Files are written to the current folder."""
    try:
        function(*arguments)
    except bk.BasketryError:
        return False
    return True
