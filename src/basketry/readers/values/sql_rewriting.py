"""Rewrites a SQL expression where Polars would not give what its writer means.

- Beside a date with no time of day, a timestamp counts as its date.
- A zoned timestamp's date and time of day are those of its own zone, not of UTC.
- Integers have 128 bits and powers are floats, so that arithmetic does not wrap around.
"""

import re
from collections.abc import Collection

import polars as pl

from basketry.readers.values.sql_tokens import Group, Node, is_word, keyword, text_of

_DAY = re.compile(r"[( ]*'\d{4}-\d\d-\d\d'[ )]*")
_COMPARISONS = {"=", "==", "!=", "<>", "<", "<=", ">", ">=", "<=>"}
_COMPARISONS |= {"IS DISTINCT FROM", "IS NOT DISTINCT FROM"}
_CONNECTIVES = {",", "AND", "OR", "XOR", "NOT", "WHEN", "THEN", "ELSE", "AS"}
_KEYWORDS = _CONNECTIVES | {"BETWEEN", "IN", "IS", "FROM", "FOR", "DISTINCT", "LIKE", "ILIKE"}
_OPERATORS = _COMPARISONS | _KEYWORDS
_CLOCK_TYPES = "DATE", "TIME", "TIMESTAMP", "DATETIME"


class Rewriter:
    def __init__(self, schema: pl.Schema) -> None:
        self._schema = schema

    def rewritten(self, nodes: list[Node]) -> list[Node]:
        """The innermost brackets first, since the types of the parts decide."""
        nodes = [
            Group(node.opener, self.rewritten(node.nodes)) if isinstance(node, Group) else node
            for node in nodes
        ]
        return [node for clause in _clauses(self._terms(nodes)) for node in self._clause(clause)]

    def _terms(self, nodes: list[Node]) -> list[Node]:
        """Each call, CASE and `x::type` becomes one token."""
        terms: list[Node] = []
        for node, after in zip(nodes, [*nodes[1:], ","], strict=False):
            name = keyword(terms[-1]) if terms else ""
            if isinstance(node, Group) and node.opener == "CASE":
                terms.append(self._widened(text_of([node])))
            elif isinstance(node, Group) and node.opener == "(" and _is_name(name):
                call = self._call(name, node.nodes)
                terms[-1] = call if _is_name(after) else self._widened(call)  # As in f(x) OVER.
            elif name == "::" and len(terms) > 1 and not _continues_a_type(after):
                # The operand may be more than a token, as in DATE '2024-02-01'::text.
                if len(terms) > 2 and (_is_name(terms[-3]) or terms[-3] in (".", "::")):
                    terms.append(node)
                else:
                    terms[-2:] = [self._widened(self._call("CAST", [terms[-2], "AS", node]))]
            else:
                terms.append(node)
        return terms

    def _call(self, name: str, arguments: list[Node]) -> str:
        first, *others = map(text_of, _split(arguments, {","}))
        if name == "DATE" and not others:
            return f"CAST ( {self._local(first)} AS DATE )"
        if name in ("POW", "POWER"):
            return f"{name} ( CAST ( {first} AS DOUBLE ) , {' , '.join(others)} )"
        if name in ("CAST", "TRY_CAST") and arguments and keyword(arguments[-1]) in _CLOCK_TYPES:
            arguments = [self._local(text_of(arguments[:-2])), *arguments[-2:]]
        return f"{name} ( {text_of(arguments)} )"

    def _widened(self, term: str) -> str:
        return f"CAST ( {term} AS HUGEINT )" if _type_of(term, self._schema).is_integer() else term

    def _local(self, term: str) -> str:
        zone = getattr(_type_of(term, self._schema), "time_zone", None)
        return f"( ( {term} ) AT TIME ZONE '{zone}' )" if zone else term

    def _clause(self, clause: list[Node]) -> list[Node]:
        """A comparison with a date in it is written anew."""
        signature = " ".join(word for word in map(keyword, clause) if word in _OPERATORS)
        parts = [part for part in _split(clause, _OPERATORS) if part]
        sides = list(map(text_of, parts))
        negation = "NOT " if signature.startswith("NOT ") else ""
        match signature.removeprefix("NOT "), parts:
            case "BETWEEN AND", [_, _, _] if self._has_timestamp(sides):
                low = self._compare(sides[0], ">=", sides[1])
                high = self._compare(sides[0], "<=", sides[2])
                return [f"( {negation}( {low} AND {high} ) )"]
            case "IN", [_, [Group("(", listed)]] if self._has_timestamp(sides[:1]):
                return [f"( {negation}( {self._among(sides[0], listed)} ) )"]
            case _, [_, _] if signature in _COMPARISONS and self._has_timestamp(sides):
                return [self._compare(sides[0], signature, sides[1])]
        return clause

    def _has_timestamp(self, terms: list[str]) -> bool:
        return any(_type_of(term, self._schema) == pl.Datetime for term in terms)

    def _compare(self, left: str, operator: str, right: str) -> str:
        if _is_day(right):
            left = self._day_of(left)
        elif _is_day(left):
            right = self._day_of(right)
        return f"{left} {operator} {right}"

    def _among(self, term: str, listed: list[Node]) -> str:
        choices: dict[str, list[str]] = {}
        day = self._day_of(term)
        for choice in map(text_of, _split(listed, {","})):
            if _DAY.fullmatch(choice):
                choices.setdefault(day, []).append(f"CAST ( {choice} AS DATE )")
            else:
                choices.setdefault(day if _is_day(choice) else term, []).append(choice)
        return " OR ".join(f"{left} IN ( {' , '.join(right)} )" for left, right in choices.items())

    def _day_of(self, term: str) -> str:
        return f"CAST ( {self._local(term)} AS DATE )" if self._has_timestamp([term]) else term


def _type_of(term: str, schema: pl.Schema) -> pl.DataType:
    """Null if the term is invalid. The error is raised later, for the whole expression."""
    try:
        query = pl.LazyFrame(schema=schema).sql(f"SELECT ( {term} ) FROM self")
        return next(iter(query.collect_schema().dtypes()), pl.Null())
    except pl.exceptions.PolarsError:
        return pl.Null()


def _is_day(term: str) -> bool:
    """Whether it is a date that is the same on every line, such as DATE '2024-02-01'."""
    return bool(_DAY.fullmatch(term)) or _type_of(term, pl.Schema()) == pl.Date


def _is_name(node: Node) -> bool:
    return is_word(node) and keyword(node) not in _KEYWORDS


def _continues_a_type(node: Node) -> bool:
    """As in DOUBLE PRECISION and DECIMAL(9, 2)."""
    return isinstance(node, Group) or _is_name(node)


def _clauses(nodes: list[Node]) -> list[list[Node]]:
    """The connectives, and what stands between them."""
    clauses: list[list[Node]] = [[]]
    for node in nodes:
        word, so_far = keyword(node), clauses[-1]
        # These two may also be parts of a comparison: a NOT BETWEEN b AND c.
        inside = (word == "NOT" and so_far) or (word == "AND" and _awaits_and(so_far))
        if word in _CONNECTIVES and not inside:
            clauses += [[node], []]
        else:
            so_far.append(node)
    return clauses


def _awaits_and(clause: list[Node]) -> bool:
    words = [keyword(node) for node in clause]
    return words.count("BETWEEN") > words.count("AND")


def _split(nodes: list[Node], separators: Collection[str]) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if keyword(node) in separators:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts
