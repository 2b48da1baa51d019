"""What every public function that takes options has in common."""

import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, Unpack, cast, get_args

from basketry.errors import OptionError
from basketry.options.declaration import OPTIONS
from basketry.options.methods import Resources
from basketry.options.reading import LoadOptions
from basketry.runtime.context import using

Function = TypeVar("Function", bound=Callable[..., Any])

_OTHER_NAMES = {
    "max_len": "Use max_size.",
    "min_len": "Use min_size.",
    "min_threshold": "Use min_confidence or min_lift.",
    "top": "To keep the first rows of a result, use its head(n).",
    "sep": "Use separator.",
}


def verb(function: Function, hints: Mapping[str, str] = _OTHER_NAMES) -> Function:
    """For a function that ends in `**options: Unpack[SomeOptions]`.

    It then refuses any other option, with its hint if there is one, and runs within the call's
    `threads` and `max_memory`. `help()` shows its options one by one, with their help.
    """
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    (options,) = get_args(rest.annotation)
    known = {*options.__annotations__, *(parameter.name for parameter in own)}

    @functools.wraps(function)
    def call(*args: Any, **given: Any) -> Any:
        for name, value in given.items():
            if name not in known and value is not None:
                raise OptionError(
                    f"There is no option {name!r} here. {hints.get(name, '')}".strip()
                )
        resources = Resources.of(given)
        with using(threads=resources.threads, budget=resources.max_memory):
            return function(*args, **given)

    # Only `load` spells out the options of loading. Other verbs keep them as `**options`.
    loading = LoadOptions.__annotations__.keys()
    folded = loading <= known and function.__name__ != "load"
    shown = {
        n: kind for n, kind in options.__annotations__.items() if not (folded and n in loading)
    }
    spelled_out = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=_default(name), annotation=kind)
        for name, kind in shown.items()
    ]
    kept = [rest.replace(annotation=Unpack[LoadOptions])] if folded else []
    vars(call)["__signature__"] = signature.replace(parameters=[*own, *spelled_out, *kept])
    call.__doc__ = _with_help(inspect.cleandoc(function.__doc__ or ""), list(shown))
    return cast(Function, call)


def _default(name: str) -> object:
    return None if OPTIONS[name].default == () else OPTIONS[name].default


def _with_help(text: str, names: list[str]) -> str:
    """The docstring, with the help of each option that it does not explain in its own way."""
    entries = [
        textwrap.fill(
            f"{name}: {OPTIONS[name].help}", 96, initial_indent=" " * 4, subsequent_indent=" " * 8
        )
        for name in names
        if not re.search(rf"(?m)^ +{name}:", text)
    ]
    heading = "\n\nArgs:" if entries and "Args:" not in text else ""
    before, mark, examples = text.partition("\n\nExamples:")
    return "\n".join([before + heading, *entries]) + mark + examples
