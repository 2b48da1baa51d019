"""What the one page says for each kind of result. Its sentences are in `page/kinds/`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from basketry.views.chart import Chart
from basketry.views.expectation import changes_chart, next_visit_chart, substitutes_chart
from basketry.views.lettering import visible
from basketry.views.paths import paths_chart
from basketry.views.shortlist import Shortlist


class Kind(NamedTuple):
    """Its texts speak of baskets, and are reworded for the result's unit."""

    template: str
    question: str
    """The page's heading, unless the user gives one."""
    noun: str
    """What a row is called."""
    joiner: str
    """What stands between two sides, or between two steps of a pattern."""
    panel: Mapping[str, str]
    """The lists in an item's panel: the side that the item is on ("" for any), and a heading."""
    line: tuple[str, ...]
    """A row's figures in that panel. A phrase is left out if the result lacks its columns."""
    chart: Callable[..., Chart] | None = None
    """Its own plot, from the result, a number of rows and a width."""
    why_absent: str = "Its links are too weak, as is usual for an item that goes with everything."
    """What to say of a common item that is in no row."""


_SHARE, _CUSTOMERS = "{count} of {antecedent_count} baskets ({confidence})", "{customers} customers"

RULES = Kind(
    template="rules",
    question="What goes together?",
    noun="rule",
    joiner="⇒",
    panel={"antecedent": "What follows from it", "consequent": "What leads to it"},
    line=(_SHARE, "{lift} times the usual rate", _CUSTOMERS, "extra amount {excess_amount}"),
)
EVENTS = RULES._replace(question="What follows what?")
SEQUENTIAL_RULES = RULES._replace(
    template="sequential_rules",
    question="What comes later?",
    joiner="→",
    panel={"antecedent": "What comes after it", "consequent": "What comes before it"},
)
NEXT_VISIT = SEQUENTIAL_RULES._replace(
    template="next_visit",
    question="What do customers come back for?",
    panel={"antecedent": "On the visit after", "consequent": "On the visit before"},
    line=(_SHARE, "{expected_count} expected", _CUSTOMERS),
    chart=next_visit_chart,
)
CHANGES = RULES._replace(
    template="changes",
    question="What changed?",
    noun="change",
    panel={"": "What changed around it"},
    line=("{change} in {group}", _SHARE, "against {other_confidence}", "worth {amount_changed}"),
    chart=changes_chart,
)
SUBSTITUTES = Kind(
    template="substitutes",
    question="Which products replace each other?",
    noun="pair",
    joiner="or",
    panel={"": "What is bought in its place"},
    line=("baskets with both: {count}", "{expected_count} expected", f"{_CUSTOMERS} buy both"),
    chart=substitutes_chart,
    why_absent="No other item is with it clearly less often than expected.",
)
NEGATIVE_RULES = SUBSTITUTES._replace(
    question="Which items seldom meet?", joiner="but seldom", panel={"": "What it seldom meets"}
)
ITEMSETS = Kind(
    template="itemsets",
    question="Which items are often together?",
    noun="itemset",
    joiner="",
    panel={"": "Itemsets with it"},
    line=("{count} baskets ({support})", "worth {amount}"),
    why_absent="No itemset with it meets the settings at the top of this page.",
)
AMOUNTS = ITEMSETS._replace(question="Which items bring in the most together?")
BUNDLES = ITEMSETS._replace(
    template="bundles",
    question="Which items could be sold as a bundle?",
    noun="bundle",
    panel={"": "Bundles with it"},
    line=(*ITEMSETS.line, "price {bundle_price}", "break even {break_even}"),
)
SEQUENCES = ITEMSETS._replace(
    template="sequences",
    question="Which paths are the commonest?",
    noun="pattern",
    joiner="→",
    panel={"": "Patterns with it"},
    chart=paths_chart,
)


def kind_of(shortlist: Shortlist) -> Kind:
    """It goes by the columns, since those are all that a CSV file or a workbook keeps."""
    result = shortlist.result
    if result.values.keys() >= {"bundle_price", "one_short", "break_even"}:
        return BUNDLES
    if not shortlist.of_rules:
        return (
            SEQUENCES if result.in_sequences else AMOUNTS if shortlist.by == "amount" else ITEMSETS
        )
    if "change" in result.values:
        return CHANGES
    if "shortfall" in result.values:
        return SUBSTITUTES if "customers" in result.values else NEGATIVE_RULES
    if "excess_visits" in result.values:
        return NEXT_VISIT
    if result.in_sequences or shortlist.of_events:
        return SEQUENTIAL_RULES if result.in_sequences else EVENTS
    if len(result) > 1 and len(targets := shortlist.items_on("consequent")) == 1:
        return RULES._replace(question=f"What leads to {visible(shortlist.names[targets[0]])}?")
    return RULES
