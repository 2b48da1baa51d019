"""How the work is done: with what resources, by which algorithm, and with which tests."""

from dataclasses import dataclass
from typing import Literal, get_args

from basketry.options.declaration import Settings, Topic, Value, option
from basketry.options.values import BYTES, COUNT, FLAG, RATIO, choice, count, fraction, text

Algorithm = Literal["auto", "apriori", "fpgrowth", "brute", "partition", "sampling"]
Strategy = Literal["auto", "data", "task"]
Correction = Literal["bonferroni", "bh"]


@dataclass(frozen=True)
class Resources(Settings):
    TOPIC = Topic.RESOURCES

    max_memory: int | None = option(
        BYTES,
        'The most for a result, and for the baskets of a file: bytes, or text such as "2GB". The '
        "default is half of what this process may use.",
    )
    threads: int | None = option(COUNT, "How many to use. The default is one for each core.")


@dataclass(frozen=True)
class Method(Settings):
    TOPIC = Topic.METHOD

    algorithm: Algorithm = option(
        choice(get_args(Algorithm)),
        '"auto", which is the fastest, and mines a file in pieces if it does not fit; "apriori", '
        '"fpgrowth" or "brute"; or in pieces, "partition" or "sampling".',
        "auto",
    )


@dataclass(frozen=True)
class Cluster(Settings):
    TOPIC = Topic.METHOD

    strategy: Strategy = option(
        choice(get_args(Strategy)),
        '"data" leaves the baskets in place, and suits many baskets with few itemsets. "task" '
        'shuffles them, and has no limit on the result. "auto" chooses, and mines small '
        "baskets on the driver.",
        "auto",
    )
    partitions: int | None = option(
        COUNT, 'Into how many groups to deal the items ("task") or the baskets ("data").'
    )


@dataclass(frozen=True)
class Testing(Settings):
    TOPIC = Topic.FIND

    alpha: float = option(fraction("(0, 1)"), "The share of false discoveries to expect.", 0.05)
    min_customers: int = option(COUNT, "With customers, the fewest that a finding may rest on.", 5)
    method: Correction = option(
        choice(get_args(Correction)),
        '"bonferroni", or "bh" for Benjamini and Hochberg\'s.',
        "bonferroni",
    )


@dataclass(frozen=True)
class Variety(Settings):
    TOPIC = Topic.FIND

    across: str | None = option(
        text("LEVEL"),
        'Leave out what joins variants of one product: "family", or a level of the hierarchy.',
    )


@dataclass(frozen=True)
class Offer(Settings):
    TOPIC = Topic.OFFER

    discount: float = option(fraction("(0, 1)"), "The share off a whole bundle's price.", 0.1)
    margin: float = option(
        fraction("(0, 1]"), "The share of a price that is profit. At 1, revenue is what counts.", 1
    )


@dataclass(frozen=True)
class Suggesting(Settings):
    TOPIC = Topic.SUGGEST

    in_order: bool = option(
        FLAG, "Suggest the next page of a session, from the order of a web log or sequences.", False
    )
    min_score: float | None = option(
        RATIO, "Only companions with at least this score. One under 5 may well be chance."
    )


@dataclass(frozen=True)
class Publishing(Settings):
    TOPIC = Topic.OUTPUT

    database: str | None = option(
        Value(placeholder="URI"), "A URI, or a SQLite or DuckDB file, to write to."
    )
    table: str | None = option(
        text("NAME"), "The table of `database` whose rows to replace, all at once."
    )


@dataclass(frozen=True)
class Trials(Settings):
    TOPIC = Topic.TEST

    k: int = option(
        COUNT,
        "How many items to suggest for each cart.",
        5,
        topic=Topic.SUGGEST,
        short_flag="-k",
    )
    test_share: float | None = option(
        fraction("(0, 1)"), "Without `test`, the share of baskets to hold out. The default is 0.2."
    )
    max_trials: int = option(COUNT, "Test no more baskets than this, drawn at random.", 20_000)
    seed: int = option(count(0), "Decides which baskets are held out, and what is hidden.", 0)
