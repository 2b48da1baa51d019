"""Cuts the text of one SQL expression into nested tokens.

Polars never sees the text itself, only these tokens with spaces between them. So no comment or
unusual quoting can hide a query from the checks here. A query could read any file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<space> \s+ | --[^\n]* | /\*.*?\*/ )
    | '(?:[^']|'')*+' | "(?:[^"]|"")*+"
    | `(?P<backticked> [^`]* )`
    | (?: [0-9]+\.?[0-9]* | \.[0-9]+ ) (?: [eE][+-]?[0-9]+ )? (?a:\w*)
    | (?P<word> (?:\w|[^\x00-\x7f\s]) (?:[\w$\#@]|[^\x00-\x7f\s])* )
    | <=> | [<>!=]= | <> | :: | \|\| | // | !?~~?\*? | \^@ | ->>? | \#>>? | [-+*/%=<>&|^.,()\[\]]
    | (?P<stray> . )""",
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_CLOSERS = {"(": ")", "[": "]", "CASE": "END"}
_CALLS_WITH_FROM = "EXTRACT", "OVERLAY", "SUBSTR", "SUBSTRING", "TRIM"
_DEEPEST = 50


class SqlError(Exception):
    """What is wrong with an expression. A message puts the expression's text before it."""


@dataclass
class Group:
    """What stands in brackets, or between CASE and END."""

    opener: str
    nodes: "list[Node]" = field(default_factory=list)


Node = str | Group


def parse(sql: str) -> list[Node]:
    open_groups = [whole := Group("")]
    for token in _tokens(sql):
        group, word = open_groups[-1], token.upper()
        if word == "SELECT" or (word == "FROM" and not _may_have_from(open_groups)):
            raise SqlError(
                "holds a query, but must be about one line alone. Filter or join the data first. "
                f"If {token} is a column's name, put it in double quotes."
            )
        if word in _CLOSERS:
            open_groups.append(Group(word))
            group.nodes.append(open_groups[-1])
        elif word == _CLOSERS.get(group.opener):
            open_groups.pop()
        elif word in (")", "]") or (word == "," and group is whole):
            raise SqlError(f"is not one expression: it has a {token!r} too many.")
        else:
            group.nodes.append(token)
        if len(open_groups) > _DEEPEST:
            raise SqlError(f"has brackets more than {_DEEPEST} deep.")
    if len(open_groups) > 1:
        raise SqlError(f"is not one expression: it lacks a {_CLOSERS[open_groups[-1].opener]!r}.")
    return whole.nodes


def _tokens(sql: str) -> Iterator[str]:
    for match in _TOKEN.finditer(sql.encode(errors="replace").decode()):
        if match["stray"]:
            raise SqlError(
                f"is not one expression: it has a stray {match[0]!r}. Text goes in single quotes, "
                "and a column's name in double quotes."
            )
        if match["backticked"] is not None:
            yield quoted(match["backticked"])
        elif match["word"] and not _WORD.fullmatch(match[0]):
            yield quoted(match[0])
        elif not match["space"]:
            yield match[0]


def _may_have_from(open_groups: list[Group]) -> bool:
    """As in `a IS DISTINCT FROM b` and `EXTRACT(year FROM day)`. Any other FROM is a query's."""
    before = [keyword(node) for node in open_groups[-1].nodes[-3:]]
    if before[-2:] == ["IS", "DISTINCT"] or before == ["IS", "NOT", "DISTINCT"]:
        return True
    call = open_groups[-2].nodes[-2:] if len(open_groups) > 1 else []
    return bool(call) and keyword(call[0]) in _CALLS_WITH_FROM


def keyword(node: Node) -> str:
    """A token in capitals, or what opens a group."""
    return node.opener if isinstance(node, Group) else node.upper()


def is_word(node: Node) -> bool:
    return isinstance(node, str) and bool(_WORD.fullmatch(node))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_of(nodes: list[Node]) -> str:
    return " ".join(
        n if isinstance(n, str) else f"{n.opener} {text_of(n.nodes)} {_CLOSERS[n.opener]}"
        for n in nodes
    )


def names(nodes: list[Node], call: str = "") -> Iterator[str]:
    """The names that stand where a column may. Words such as AND are among them."""
    padded = ["", *nodes, ""]
    for before, node, after in zip(padded, nodes, padded[2:], strict=False):
        if isinstance(node, Group):
            yield from names(node.nodes, keyword(before))
        elif keyword(before) in ("AS", "::", "."):  # A type, or a field.
            continue
        elif node.startswith('"'):
            yield node[1:-1].replace('""', '"')
        elif is_word(node) and not (
            keyword(after).startswith(("(", "'"))  # As in YEAR(day) and DATE '2024-02-01'.
            or (call, keyword(after)) == ("EXTRACT", "FROM")
        ):
            yield node
