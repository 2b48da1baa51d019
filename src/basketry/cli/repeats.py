"""A repeated flag adds up if it takes several values. Any other is refused, for every command."""

from collections import Counter
from typing import Any

import typer
from typer.core import TyperGroup

from basketry.errors import OptionError


class RefusingRepeats(TyperGroup):
    """Typer itself would keep the last value, and say nothing."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None:
            # Other mistakes are left to the parsing proper.
            lenient = typer.Context(command, parent=ctx, resilient_parsing=True)
            *_, given = command.make_parser(lenient).parse_args(list(rest))
            _refuse_repeats([option for option in given if not option.multiple])
        return name, command, rest


def _refuse_repeats(given: list[Any]) -> None:
    flags = [option.opts[0].replace("--no-", "--", 1) for option in given]
    spellings = {own for option in given for own in (*option.opts, *option.secondary_opts)}
    for name, times in Counter(flags).items():
        if times > 1:
            off = name.replace("--", "--no-", 1)
            either = f"{name} or {off}" if off in spellings else name
            raise OptionError(f"Give {either} only once. It takes one value, and got {times}.")
