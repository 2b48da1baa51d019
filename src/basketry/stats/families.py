"""Families: variants of one product, such as a teacup's colours, whose rules are no news.

`docs/explanations/families.md` gives the method.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import polars as pl

from basketry.errors import OptionError
from basketry.model.derived_items import NO_CATEGORY
from basketry.model.patterns import Rules
from basketry.model.transactions import Transactions
from basketry.options.methods import Testing
from basketry.options.thresholds import Thresholds
from basketry.runtime.arrays import Array
from basketry.stats.associations import DEFAULTS, Associations
from basketry.stats.money import is_far_dearer
from basketry.stats.words import common_name, words_in

_TELLING = 2
"""A likeness counts if it makes an association this many times as likely."""
_NEAR, _FEWEST_NEAR = 3, 20
"""Codes this close in their order are neighbours. It takes so many such ties to mean anything."""
_COHESION = 1 / 3
"""Two families are one if the ties between them have this share of the strength of those within."""
_STRONG = 0.1
"""The least strength of a tie between items with no words, and of all the ties of a word."""
_NAMING = 20  # So many of a family's commonest members give it its name.


@dataclass(frozen=True)
class Families:
    members: pl.DataFrame
    """Each `item` with each `family` that it is in, and its `name`. The closest come first."""

    def shared(self, one: Array, other: Array) -> pl.Series:
        """For each pair of item codes, the name of the closest family that has both, or null."""
        pairs = pl.DataFrame({"item": one, "other": other}).cast(pl.UInt32).with_row_index()
        others = self.members.select("family", other="item")
        both = pairs.join(self.members, "item").join(others, ["other", "family"])
        closest = both.group_by("index").agg(pl.col("name").min_by("family"))
        return pairs.join(closest, "index", "left", maintain_order="left")["name"]

    def of_rules(self, rules: Rules) -> pl.Series:
        """The family that each rule's one consequent shares with an antecedent, or null."""
        lefts, rights = (rules.select_lists(side).copy() for side in rules.sides)
        rows = np.repeat(np.arange(len(rules)), lefts.sizes())
        names = pl.DataFrame({"row": rows, "name": self.shared(lefts.codes, rights.codes[rows])})
        return names.group_by("row", maintain_order=True).agg(pl.min("name"))["name"]


def families_of(
    data: Transactions, across: str = "family", tested: Callable[[], Associations] | None = None
) -> Families:
    """The categories at the level that `across` names, or else the families of variants.

    A caller that has the baskets `tested` with the default options anyway can share that work.
    """
    if data.categories and (across != "family" or data.table.rollup is None):
        return _categories(data, data.categories(1 if across == "family" else across))
    if across != "family":
        raise OptionError(f"across={across!r} needs hierarchy=. Without one, use across='family'.")
    pairs = Thresholds.of(DEFAULTS | {"max_size": 2})
    found = tested() if tested else Associations.of(data, pairs, Testing(), chooses_limits=True)
    return _variants(data, _ties(found.only_pairs().rules(), found.prices))


def _categories(data: Transactions, categories: pl.DataFrame) -> Families:
    if data.table.rollup is not None:  # The items are categories of a lower level.
        lower = data.table.rollup.cast(pl.String).rename({"ancestor": "lower"})
        categories = categories.join(lower, "item").select("ancestor", item="lower")
    key, name = pl.col("key").cast(pl.String), pl.col("ancestor")
    items = data.table.rows().select(key=pl.coalesce("subject", key)).with_row_index("code")
    own = categories.select(key=name, ancestor=name)  # A category is in its own family.
    members = items.join(pl.concat([categories.select(key="item", ancestor=name), own]), "key")
    members = members.filter(name != NO_CATEGORY).unique()
    return Families(members.select(item="code", family=name.rank("dense"), name=name))


def _ties(pairs: Rules, prices: Array | None) -> pl.DataFrame:
    """Each `item` and `other` that sell together and may be variants, the strongest first."""
    one, other = (pairs.select_lists(side).copy().codes for side in pairs.sides)
    both, left, right = pairs.counts.values()
    strength = (both - pairs.values["expected_count"]) / np.sqrt(left * right.astype(float))
    ties = pl.DataFrame({"item": one, "other": other, "strength": strength})
    if prices is not None:  # A phone and its case share a word too.
        cheaper, dearer = np.sort([prices[one], prices[other]], axis=0)
        ties = ties.filter(~is_far_dearer(dearer, cheaper))
    return ties.sort(-pl.col("strength"), "item", "other")


def _variants(data: Transactions, ties: pl.DataFrame) -> Families:
    table = data.table
    names = table.keys.cast(pl.String)
    is_code = names.str.contains(r"\d").to_numpy()
    names = names if table.labels is None else table.labels.fill_null(names)
    words = words_in(names)
    # A word that nearly all items have, such as "SKU", tells none of them from another.
    words = words.filter(pl.len().over("word") <= max(5, 0.8 * len(table)))
    telling, one, other = _telling(words, ties), *(ties[n].to_numpy() for n in ("item", "other"))
    by_word = Families(telling.select("item", family=pl.col("word").rank("dense"), name="word"))
    near = _neighbours(one, other, is_code)
    is_bare = np.bincount(words["item"].to_numpy(), minlength=len(table)) == 0
    alike = by_word.shared(one, other).is_not_null().to_numpy() | near
    strong = is_bare[one] & is_bare[other] & (ties["strength"].to_numpy() >= _STRONG)
    # Two items that merely sell together may be bread and butter.
    known = {*one[alike].tolist(), *other[alike].tolist()}
    sets = [own for own in _clusters(ties.filter(alike | strong)) if own[2:] or own[0] in known]
    sets.sort(key=lambda own: -data.item_counts[own].sum())
    # Then come the looser families: neighbours, and all items that have one word.
    numbers = {item: number for number, own in enumerate(sets) for item in own}
    pairs = np.column_stack([one, other])[near].tolist()
    sets += [[a, b] for a, b in pairs if numbers.get(a, -1) != numbers.get(b, -2)]
    by_rarity = telling.group_by("word").agg(pl.col("item").sort(), pl.len()).sort("len", "word")
    sets += by_rarity["item"].to_list()
    return _named(sets, names.to_list(), words, data.item_counts)


def _telling(words: pl.DataFrame, ties: pl.DataFrame) -> pl.DataFrame:
    """The words that go with selling together, as "teacup" does, but not "and" or "red"."""
    ends = pl.concat([ties["item"], ties["other"]]).value_counts(name="ties")
    others, degree = words.rename({"item": "other"}), pl.col("ties").cast(pl.Float64)
    sharing = ties.join(words, "item").join(others, ["other", "word"]).group_by("word")
    within = sharing.agg(pl.sum("strength"), within=pl.len()).filter(pl.col("strength") >= _STRONG)
    # Chance is what the same items would have if each kept its number of ties, at random.
    chance = (degree.sum() ** 2 - (degree**2).sum()) / (4 * ties.height)
    possible = pl.len() * (pl.len() - 1.0) / 2
    by_word = words.join(ends, "item", "left").group_by("word")
    enough = by_word.agg(enough=pl.min_horizontal(_TELLING * chance, possible / 2))
    return words.join(
        enough.join(within, "word").filter(pl.col("within") >= pl.col("enough")), "word", "semi"
    )


def _neighbours(one: Array, other: Array, is_code: Array) -> Array:
    """By tie: whether its codes are neighbours, where variants were given codes in turn."""
    distances = np.abs(one.astype(np.int64) - other)
    near: Array = (distances <= _NEAR) & is_code[one] & is_code[other]
    # Where codes follow popularity, those a little further apart sell together about as often.
    further = np.count_nonzero((distances > 3 * _NEAR) & (distances <= 4 * _NEAR))
    near &= near.sum() >= max(_FEWEST_NEAR, _TELLING * int(further))
    return near


def _clusters(ties: pl.DataFrame) -> list[list[int]]:
    """Merge along the ties, the strongest first, by their average (*average linkage*)."""
    between = defaultdict[int, Counter[int]](Counter)  # Sums of strengths, by two clusters.
    for one, other, strength in ties.iter_rows():
        between[one][other] = between[other][one] = strength
    members, cluster = {item: [item] for item in between}, {item: item for item in between}

    def cohesion(own: int) -> float:
        return between[own][own] / max(1, len(members[own]) * (len(members[own]) - 1) / 2)

    for one, other, _ in ties.iter_rows():
        if (kept := cluster[one]) == (gone := cluster[other]):
            continue
        if len(members[gone]) > len(members[kept]):
            kept, gone = gone, kept
        mean = between[kept][gone] / (len(members[kept]) * len(members[gone]))
        if mean >= _COHESION * max(cohesion(kept), cohesion(gone)):
            for third, strength in between.pop(gone).items():
                if third != gone:
                    del between[third][gone]
                third = kept if third == gone else third
                between[kept][third] = between[third][kept] = between[kept][third] + strength
            cluster |= dict.fromkeys(members[gone], kept)
            members[kept] += members.pop(gone)
    return [own for own in members.values() if len(own) > 1]


def _named(sets: list[list[int]], names: list[str], words: pl.DataFrame, counts: Array) -> Families:
    count_of = counts.tolist().__getitem__
    leaders = [sorted(own, key=count_of, reverse=True)[:_NAMING] for own in sets]
    words_of = defaultdict[int, dict[str, str]](dict)
    for item, spelled, word in words.filter(pl.col("item").is_in([*chain(*leaders)])).iter_rows():
        words_of[item][word] = spelled
    # An output may name only the items in its rows, so a family does not go by a member.
    nameless = (f"Family {number}" for number in count(1))
    titles = [
        common_name([names[item] for item in own], [words_of[item] for item in own])
        or next(nameless)
        for own in leaders
    ]
    schema = pl.Schema({"item": pl.List(pl.UInt32), "name": pl.String()})
    families = pl.DataFrame([sets, titles], schema, orient="col").with_row_index("family")
    return Families(families.explode("item", empty_as_null=False))
