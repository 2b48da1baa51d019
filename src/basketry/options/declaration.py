"""How an option is declared: as a field of an immutable group of settings."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self

from basketry.errors import OptionError


class Topic(StrEnum):
    """The headings of the command's help, in their order."""

    SUGGEST = "What to suggest"
    FIND = "What to find"
    OFFER = "The offer"
    TEST = "What to test on"
    INPUT = "Input"
    WHO = "Who, when and how much"
    OUTPUT = "Output"
    DETAILS = "Details of the input"
    NUMBERS = "Tables, numbers and hierarchies"
    EVENTS = "Events, web logs and documents"
    METHOD = "How to find it"
    RESOURCES = "Resources"


@dataclass(frozen=True, eq=False)
class Value:
    """A kind of value that options take."""

    check: Callable[[str, Any], Any] = lambda name, value: value
    """From an option's name and a user's value to the value that the code uses."""
    placeholder: str | None = None
    """What stands for it in the command's help."""
    parsed_as: Any = str
    """The type that the command gives it. None if only Python can give one."""
    can_be_off: bool = False
    """Whether it may be False, which the command spells as `--no-name`."""


@dataclass(frozen=True)
class Option:
    value: Value
    help: str
    default: Any = None
    topic: Topic | None = None
    """Its heading in the command's help, if that is not the `TOPIC` of its settings."""
    short_flag: str | None = None
    layouts: Collection[str] | None = None
    """The layouts that it applies to, if not all."""
    formats: Collection[str] | None = None
    """The formats that it applies to, if not all."""
    in_pieces: bool = True
    """Whether it works on a part of the baskets at a time."""


OPTIONS: dict[str, Option] = {}
"""Every option, by name."""


def option(value: Value, help: str, default: Any = None, **more: Any) -> Any:
    """A field of `Settings`. The arguments are those of `Option`."""
    return field(default=default, metadata={Option: Option(value, help, default, **more)})


@dataclass(frozen=True)
class Settings:
    """Options that belong together. Users' values come in through `of`, which checks them."""

    TOPIC: ClassVar[Topic]

    def __init_subclass__(cls) -> None:
        for name, member in vars(cls).items():
            if declared := getattr(member, "metadata", {}).get(Option):
                OPTIONS[name] = replace(declared, topic=declared.topic or cls.TOPIC)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        """From those of a call's options that belong here. None stands for one not given."""
        own = cls.__dataclass_fields__
        given = {name: value for name, value in options.items() if name in own}
        is_plain = _PLAIN.issuperset(map(type, given.values()))
        settings: Self = (_remembered if is_plain else _settings)(cls, **given)
        return settings

    @classmethod
    def others(cls, options: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a call's options that do not belong here."""
        return {n: value for n, value in options.items() if n not in cls.__dataclass_fields__}

    def given(self) -> dict[str, Any]:
        """The options that are set."""
        return dict(self._given)

    @cached_property
    def _given(self) -> dict[str, Any]:
        values = ((member, getattr(self, member.name)) for member in fields(self))
        return {member.name: value for member, value in values if value is not member.default}

    def refuse(self, what: str, *names: str) -> None:
        """An option that cannot act is an error, never ignored."""
        if unfit := sorted(self.given().keys() & names):
            raise OptionError(f"{unfit[0]}= does not apply to {what}.")


def _settings(kind: type[Settings], /, **given: Any) -> Any:
    return kind(**{n: checked(n, value) for n, value in given.items() if value is not None})


_remembered: Callable[..., Any] = lru_cache(typed=True)(_settings)
"""A loop gives the same options again and again. Only `_PLAIN` values cannot change meanwhile."""
_PLAIN = frozenset([type(None), bool, int, float, str])


def checked(name: str, value: Any) -> Any:
    return OPTIONS[name].value.check(name, value)
