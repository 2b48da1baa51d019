"""The verbs: check the options, load, and mine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from typing import Any, Literal, Unpack, cast, get_args

from basketry import memory
from basketry.errors import OptionError
from basketry.feedback import first_few, notice, plural
from basketry.kernels.crew import Crew
from basketry.mining.counting import absent_items, matched, recounted
from basketry.mining.given import Given
from basketry.mining.mine import Job
from basketry.mining.thresholds import Items, Kind, Ranking, Thresholds
from basketry.mining.top import DEFAULT_TOP, default_floor
from basketry.model.patterns import Itemsets, Mined, Rules
from basketry.model.result import Result
from basketry.model.transactions import Transactions
from basketry.options import choice
from basketry.readers.loading import transactions
from basketry.readers.options import LoadOptions, Reading
from basketry.scale.job import METHODS
from basketry.scale.planning import job_for

Algorithm = Literal["auto", "apriori", "fpgrowth", "brute", "partition", "sampling"]


def load(
    source: Any,
    *,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> Transactions:
    """Read baskets from files, a frame, a matrix or an iterable of baskets.

    What was chosen, dropped or merged on the way is reported, and kept in `.notes`.

    Args:
        layout: "baskets" (a basket to a row), "long" (order lines) or "onehot" (a column to an
            item), which are worked out where the data leaves no doubt. Or "table" (a column to an
            attribute), "events", "weblog", "text" or "links".
        basket: The column, or columns, that say which basket a row belongs to.
        item: The column of items, or of lists of items.
        label: A column of names for the items. Each item gets its commonest one.
        weight: A column, or one number for each basket: how many copies of it there are.
        columns: Which columns hold items, where several do. The default is all the others.
        item_separator: What separates items that share a cell.
        item_names: The names of a matrix's columns.
        where: A SQL condition that lines must meet, such as "Quantity > 0".
        exclude: Items to leave out.
        max_basket_size: Drop baskets with more items than this.
        separator: What separates cells in a text file. " " stands for any spaces and tabs.
        header: Whether a file has a row of column names.
        encoding: Of a text file. The default is UTF-8.
        decimal: "." or ",", where a number such as 1,234 can be read both ways.
        date_format: Such as "%d/%m/%Y", where a date can be read both ways.
        sheet: The name of a workbook's sheet.
        categorical: A table's columns whose numbers are codes, and not to be cut.
        missing: What marks a gap in a table, in place of "?", "NA" and the like.
        value: A column of numbers, such as prices. Each item then also counts within ranges.
        intervals: How many base intervals or bins numbers are cut into. The default is 10.
        max_support: The largest share of a column that merged intervals hold. The default is 0.4.
        bins: In place of merged intervals: "width", "depth", a number of equal widths, or a list
            of edges. Or a mapping from columns to those.
        hierarchy: A file, frame or mapping that puts items into categories.
        level: Keep only one level of the hierarchy: its name, or the number of steps up.
        time: The column that says when each event happened.
        per: The column, or columns, such as a host, whose events are kept apart.
        window: How far back the events on a rule's left lie, such as "10m".
        horizon: How far ahead those on its right lie.
        step: Make a basket at regular steps, rather than at each event.
        client: What makes a web log's visitor: "address" or "user".
        idle: The pause that ends a web session. The default is 30 minutes.
        keep: The kinds of request that a web log's cleaning is to keep.
        stop_words: Words to leave out of documents, in place of the usual English ones.
        max_memory: Refuse files whose baskets would take more. The default is as for `itemsets`.
        threads: How many to use. The default is one for each core.
    """
    data, notes = load_quietly(source, threads, options, max_memory)
    for note in notes:
        notice(note)
    return data


def load_if_given(
    result: Result[Any], data: Any, threads: int | None, options: LoadOptions
) -> Transactions | None:
    """For a function whose `data` is optional, and whose options are for reading that."""
    if data is None and options:
        raise OptionError(f"{next(iter(options))}= does not apply here, or only with data=.")
    return None if data is None else load_like(result, data, threads, options)


def load_like(
    result: Result[Any], data: Any, threads: int | None, options: LoadOptions
) -> Transactions:
    """Load baskets to count a result in. If that came from a table, these are one too."""
    if (table := result.lists.table).columns and not isinstance(data, Transactions):
        given = cast(
            LoadOptions, {name: value for name, value in options.items() if value is not None}
        )
        options = {
            "layout": "table",
            "columns": [*table.columns],
            "missing": table.missing,
            **given,
        }
    return load(data, threads=threads, **options)


def load_quietly(
    source: Any, threads: int | None, options: LoadOptions, max_memory: int | str | None = None
) -> tuple[Transactions, list[str]]:
    """The baskets, and the notes that this loading added."""
    with Crew(threads) as crew:
        reading = Reading.of(options, memory.budget(max_memory), crew.threads)
        data = transactions(source, reading, crew)
    return data, list(reading.notes)


def count_itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items | None = None,
    top: int | None = None,
    kind: Kind | None = None,
    algorithm: Algorithm | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> int:
    """The exact number of itemsets that `itemsets` would give. The default search stores none."""
    with _job(locals()) as job:
        return job.count_itemsets()


def itemsets(
    data: Any,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    containing: Items | None = None,
    top: int | None = None,
    kind: Kind | None = None,
    algorithm: Algorithm | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    **options: Unpack[LoadOptions],
) -> Itemsets:
    """Every set of items that is in enough baskets. All thresholds are inclusive.

    Args:
        data: Whatever `load` takes, or what it returned. `load`'s options apply too.
        min_support: The least fraction of baskets, in (0, 1]. Give this or `min_count`.
        min_count: The least number of baskets.
        min_size: The fewest items in a set.
        max_size: The most items in a set.
        containing: Items that every set must have.
        top: Only this many of the commonest sets. No minimum is then needed.
        kind: "all"; "closed" for the sets that have no superset with the same count; or
            "maximal" for those that have no frequent superset. Size limits apply afterwards.
        algorithm: "auto", which is the fastest, and mines a file in pieces if it does not fit;
            "apriori", "fpgrowth" or "brute"; or in pieces, "partition" or "sampling".
        max_memory: The most for the result, and for the baskets of a file. Bytes, or text such as
            "2GB". The default is half of what this process may use.
        threads: How many to use. The default is one for each core.
    """
    with _job(locals()) as job:
        return job.itemsets()


def rules(
    source: Any = None,
    /,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float | None = None,
    min_lift: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = None,
    antecedent: Items | None = None,
    consequent: Items | None = None,
    containing: Items | None = None,
    top: int | None = None,
    by: Ranking | None = None,
    kind: Kind | None = None,
    algorithm: Algorithm | None = None,
    max_memory: int | str | None = None,
    threads: int | None = None,
    data: Any = None,
    **options: Unpack[LoadOptions],
) -> Rules:
    """Every split of a frequent itemset into "antecedent ⇒ consequent" that meets the thresholds.

    It takes the options of `itemsets`, where support, count and size are those of both sides
    together, and these:

    Args:
        source: Baskets, as for `itemsets`. Or itemsets, which are then the ones that are split.
        min_confidence: The least share of the antecedent's baskets that hold the consequent too.
        min_lift: The least ratio of that share to the consequent's share of all baskets.
        max_antecedent: The most items on the left.
        max_consequent: The most items on the right.
        antecedent: The items that may be on the left.
        consequent: The items that may be on the right.
        top: Only this many of the best rules. With neither this nor a minimum support or count,
            the best 100, with each mirrored pair once.
        by: What `top` ranks by: "leverage", which is the default, "support", "confidence" or
            "lift". The last two get a `min_count` if you give no minimum.
        data: With itemsets that lack some of their subsets, the baskets to count those in.
    """
    with _rule_job(locals()) as job:
        return job.rules()


def count_rules(source: Any, /, **options: Any) -> int:
    """The exact number of rules that `rules` would give. Only the itemsets need to fit."""
    with _rule_job({"source": source, **options}) as job:
        return job.count_rules()


def recount(
    result: Mined, data: Any, *, threads: int | None = None, **options: Unpack[LoadOptions]
) -> Mined:
    """The same rules or itemsets, row for row, with their counts and measures in other baskets.

    No threshold applies, so a count may be zero. The result's own intervals and hierarchy apply.
    """
    if not isinstance(result, Itemsets | Rules):
        raise OptionError("recount takes rules or itemsets, and then the baskets to count them in.")
    baskets = load_like(result, data, threads, options)
    with Crew(threads) as crew:
        baskets, codes = matched(baskets, result.lists.table, crew)
        counted = recounted(result, baskets, crew)
    lacking = absent_items(result, baskets, codes)
    if len(lacking):
        notice(
            f"These baskets never hold {plural(len(lacking), 'item')} of the {result.NOUN}s: "
            f"{first_few(map(repr, lacking), len(lacking))}. For categories or ranges, pass "
            "hierarchy= or value=."
        )
    return counted


def arguments_of(call: dict[str, Any]) -> tuple[Thresholds, dict[str, Any]]:
    """A verb's thresholds, and those of its other arguments that are set."""
    given = {name: value for name, value in call.items() if value is not None}
    options = given.pop("options", {})
    names = given.keys() & {field.name for field in fields(Thresholds)}
    return Thresholds(**{name: given.pop(name) for name in names}), {**given, **options}


def with_ranking(thresholds: Thresholds, data: Transactions | None) -> Thresholds:
    """Fill in what `top` needs, and say so. Given itemsets, with no `data`, need no minimum."""
    unbounded = data is not None and not thresholds.has_minimum
    if not thresholds.top and not unbounded:
        if thresholds.by:
            raise OptionError("by= goes with top=. To order all the rules, sort them.")
        return thresholds
    by = thresholds.by or "leverage"
    if not thresholds.top:
        thresholds = replace(thresholds, top=DEFAULT_TOP, mirrored_once=by != "confidence" or None)
        once = ", each mirrored pair once" if thresholds.mirrored_once else ""
        notice(
            f"With no min_support or min_count, these are the top {DEFAULT_TOP} rules by "
            f"{by}{once}."
        )
    # A column that is rarely known gives a high support to a rule over a few rows.
    if data is not None and unbounded and (by in ("confidence", "lift") or data.table.has_gaps):
        thresholds = replace(thresholds, min_count=default_floor(len(data)))
        notice(
            f"Rare rules would top the ranking by {by}, so min_count={thresholds.min_count} "
            "applies."
        )
    return replace(thresholds, by=by)


@contextmanager
def _job(call: dict[str, Any], for_rules: bool = False) -> Iterator[Job]:
    thresholds, options = arguments_of(call)
    if thresholds.kind == "maximal" or not (thresholds.top or for_rules):
        thresholds.require_minimum()
    budget, algorithm = (
        memory.budget(options.pop("max_memory", None)),
        options.pop("algorithm", "auto"),
    )
    choice("algorithm", algorithm, get_args(Algorithm))
    if thresholds.kind and algorithm not in ("auto", *METHODS):
        notice(
            f"kind={thresholds.kind!r} has a search of its own, so algorithm={algorithm!r} is not "
            "used."
        )
        algorithm = "auto"
    source, threads = options.pop("data", None), options.pop("threads", None)
    complete = partial(with_ranking, thresholds) if for_rules else lambda _: thresholds
    with (
        Crew(threads) as crew,
        job_for(
            source, cast(LoadOptions, options), thresholds, complete, algorithm, budget, crew
        ) as job,
    ):
        yield job


@contextmanager
def _rule_job(call: dict[str, Any]) -> Iterator[Job | Given]:
    call = dict(call)
    source, data = call.pop("source"), call.pop("data", None)
    if not isinstance(source, Itemsets):
        if source is not None and data is not None:
            raise OptionError("data= goes with itemsets. These are baskets already.")
        with _job({**call, "data": data if source is None else source}, for_rules=True) as job:
            yield job
        return
    thresholds, options = arguments_of(call)
    budget, threads = memory.budget(options.pop("max_memory", None)), options.pop("threads", None)
    options = {name: value for name, value in options.items() if value is not None}
    unused = [
        *filter(options.get, ["algorithm"]),
        *["kind"] * bool(thresholds.kind),
        *(options if data is None else ()),
    ]
    if unused:
        raise OptionError(f"{unused[0]}= does not apply to itemsets that are already mined.")
    baskets = None if data is None else load_like(source, data, threads, cast(LoadOptions, options))
    with Crew(threads) as crew:
        yield Given(source, baskets, with_ranking(thresholds, None), budget, crew)
