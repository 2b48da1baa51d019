"""The pages of `--help`. What a newcomer needs comes first, and the rest is only named."""

import textwrap
from collections.abc import Sequence
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from basketry.options.declaration import Topic

GROUPS = {
    "Start here": "examples inspect discover report",
    "Questions about a shop": "compare item-changes substitutes next-visit bundles",
    "Recommendations": "related recommend evaluate",
    "Everything that meets your thresholds": "rules itemsets sequences sequential-rules",
    "Learning how it works": "explain trace lattice",
    "Installing": "compile",
}
SELDOM_NEEDED = Topic.DETAILS, Topic.NUMBERS, Topic.EVENTS, Topic.METHOD, Topic.RESOURCES
"""The options of these topics are explained only by `--help-all`."""

_WIDEST_NAME = 22


class HelpfulGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return " ".join(GROUPS.values()).split()

    def format_help(self, ctx: Any, formatter: Any) -> None:
        page = _opening(self, ctx, "COMMAND [FILE...] [OPTIONS]")
        _write_examples(page, "To try it", self.epilog)
        for heading, names in GROUPS.items():
            rows = [(name, self.commands[name].help or "") for name in names.split()]
            _write_section(page, heading, rows, max(map(len, self.commands)))
        page.write_paragraph()
        page.write_text("`basketry COMMAND --help` gives a command's options, with examples.")
        page.write_text("`basketry --version` shows the version.")
        _print(page)


class HelpfulCommand(TyperCommand):
    """Its epilog holds its examples, one to a paragraph."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.print_help(ctx, SELDOM_NEEDED)

    def print_help(self, ctx: Any, only_named: Sequence[Topic]) -> None:
        arguments: list[Any] = [p for p in self.params if p.param_type_name == "argument"]
        options: list[Any] = [p for p in self.params if p.param_type_name == "option"]
        usage = [*map(_spelling, arguments), *(["[OPTIONS]"] if options else [])]
        page = _opening(self, ctx, " ".join(usage))
        needs_files = "examples/" in (self.epilog or "")
        on_what = ", on the files that `basketry examples` writes" if needs_files else ""
        _write_examples(page, f"Examples{on_what}", self.epilog)
        _write_section(page, "Arguments", [(_spelling(p), p.help) for p in arguments])
        topics = {topic: [p for p in options if p.rich_help_panel == topic] for topic in Topic}
        for topic, own in topics.items():
            if topic not in only_named:
                _write_section(page, topic, [(_spelling(p), p.help) for p in own])
        if named := [topic for topic in only_named if topics[topic]]:
            with page.section("Further options, which --help-all explains"):
                for topic in named:
                    flags = " ".join(option.opts[0] for option in topics[topic])
                    _write_unbroken(page, f"{topic}: {flags}")
        _print(page)


def show_all_help(ctx: typer.Context, asked: bool) -> None:
    if asked and isinstance(ctx.command, HelpfulCommand):
        ctx.command.print_help(ctx, only_named=())
        raise typer.Exit


def _opening(command: Any, ctx: Any, usage: str) -> Any:
    page = ctx.make_formatter()
    page.write_usage(ctx.command_path, usage)
    page.write_paragraph()
    page.write_text(command.help)
    return page


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = parameter.metavar + ("..." if parameter.nargs < 0 else "")
        return str(name) if parameter.required else f"[{name}]"
    flags = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {parameter.metavar}"


def _write_examples(page: Any, heading: str, examples: str | None) -> None:
    """They are never wrapped, so that they can be copied."""
    with page.section(heading):
        for example in (examples or "").split("\n\n"):
            page.write(f"  {example}\n")


def _write_section(
    page: Any, heading: str, rows: list[tuple[str, str]], width: int = _WIDEST_NAME
) -> None:
    if rows:
        with page.section(heading):
            for name, text in rows:
                if len(name) > width:
                    page.write(f"  {name}\n")
                start = f"  {name if len(name) <= width else '':{width}}  "
                _write_unbroken(page, text, start, " " * len(start))


def _write_unbroken(page: Any, text: str, start: str = "  ", indent: str = "    ") -> None:
    """The page's own wrapping would break a flag at its hyphens."""
    wrapper = textwrap.TextWrapper(page.width, start, indent, break_on_hyphens=False)
    page.write(wrapper.fill(text) + "\n")


def _print(page: Any) -> None:
    """Typer expects help to be printed, not returned, when a command is given no arguments."""
    typer.echo(page.getvalue(), nl=False)
