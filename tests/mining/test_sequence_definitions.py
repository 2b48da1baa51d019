"""Sequential patterns and rules against their definitions, on random sequences."""

import os
import random

import pytest

import basketry as bk
from basketry.mining.sequences import workers
from tests import naive_sequences as naive
from tests.naive_sequences import found_patterns, found_rules, loaded, random_sequences

SEEDS = range(int(os.environ.get("BASKETRY_SEEDS", "24")))
KINDS = {"a": "x", "b": "x", "c": "y"}


@pytest.fixture(autouse=True)
def workspaces_that_must_grow(monkeypatch):
    monkeypatch.setattr(workers, "_FIRST_SIZE", 2)
    monkeypatch.setattr(workers, "_FIRST_DEPTH", 2)


def some(dice, chance, **choices):
    return {name: dice.choice(own) for name, own in choices.items() if dice.random() < chance}


def items_of(sequences):
    items = sorted({item for sequence in sequences for _, own in sequence for item in own})
    return [[item] for item in items] + [items[:2], items[-2:]]


def limits(dice, sequences):
    items = items_of(sequences)
    wanted = some(dice, 0.2, containing=items, starts_with=items, ends_with=items)
    return {"min_count": dice.randint(1, 3)} | wanted | sizes(dice)


def sizes(dice):
    return some(dice, 0.25, min_size=[2, 3], max_size=[3, 4])


def gaps(dice):
    far = [2, 3, "3d", "5d"]
    chosen = some(dice, 0.5, min_gap=[2, "2d", "3d"], max_gap=far, max_span=[*far, "8d"])
    return chosen or {dice.choice(["max_gap", "max_span"]): dice.choice([1, "1d"])}


def with_categories(sequences):
    return [[(t, own | {KINDS[i] for i in own if i in KINDS}) for t, own in s] for s in sequences]


def has_no_category_of_its_own(items):
    return not any(KINDS.get(item) in items for item in items)


@pytest.mark.parametrize("variant", ["all", "gaps", "closed", "maximal"])
def test_patterns(variant):
    for seed in SEEDS:
        dice = random.Random(f"{variant} {seed}")
        sequences = random_sequences(dice)
        options = limits(dice, sequences)
        options |= {"all": {}, "gaps": gaps(dice)}.get(variant, {"kind": variant})
        data, expected = loaded(sequences), naive.patterns(sequences, **options)
        found = bk.sequences(data, **options, threads=1)
        assert found_patterns(found) == expected, (seed, options)
        assert list(bk.sequences(data, **options, threads=3)) == list(found)
        assert bk.count_sequences(data, **options) == len(expected)
        if not seed % 4:
            best = sorted(expected, key=lambda p: (-expected[p], naive.size(p), p))[:5]
            assert list(found_patterns(bk.sequences(data, **options, top=5))) == best


def test_gaps_in_long_sequences_of_few_items():
    for seed in SEEDS:
        dice = random.Random(seed)
        sequences, options = random_sequences(dice, "ab", 9, 1), gaps(dice)
        found = bk.sequences(loaded(sequences), min_count=2, **options)
        assert found_patterns(found) == naive.patterns(sequences, 2, **options), (seed, options)


def test_rules():
    for seed in SEEDS:
        dice = random.Random(seed)
        sequences = random_sequences(dice, "abcde")
        items = items_of(sequences)
        options = {"min_count": dice.randint(1, 2)} | some(
            dice,
            0.25,
            min_confidence=[0.5, 2 / 3, 1],
            min_lift=[0.5, 1],
            max_antecedent=[1, 2],
            max_consequent=[2],
            antecedent=items,
            consequent=items,
        )
        options |= sizes(dice)
        data = loaded(sequences)
        found = bk.sequential_rules(data, **options, threads=1)
        assert found_rules(found) == naive.rules(sequences, **options), (seed, options)
        assert found_rules(again := bk.sequential_rules(data, **options, threads=3)) == found_rules(
            found
        )
        assert list(found_rules(again)) == list(found_rules(found))
        by = ["support", "confidence", "lift", "leverage"][seed % 4]
        best = bk.sequential_rules(data, **options, top=4, by=by)
        assert list(found_rules(best)) == list(found_rules(found.sort(by, limit=4))), (seed, by)


def test_an_item_and_its_category_share_no_element_or_side():
    for seed in SEEDS[::3]:
        dice = random.Random(seed)
        sequences = [*random_sequences(dice, longest=3, widest=2), [(0, frozenset("abc"))]]
        data, whole = loaded(sequences, hierarchy=KINDS), with_categories(sequences)
        options = {"min_count": 2, "allowed": has_no_category_of_its_own}
        for kind in (None, "closed", "maximal"):
            found = bk.sequences(data, min_count=2, kind=kind)
            assert found_patterns(found) == naive.patterns(whole, kind=kind, **options), seed
        assert found_rules(bk.sequential_rules(data, min_count=2)) == naive.rules(whole, **options)


def test_recounting():
    for seed in SEEDS[::2]:
        dice = random.Random(seed)
        data, others = loaded(random_sequences(dice)), random_sequences(dice, "bcde")
        options = gaps(dice) if seed % 4 else {}
        found = bk.sequences(data, min_count=1, min_size=2, **options)[::3]
        counts = naive.counts_of(others, **options)
        again = bk.recount(found, loaded(others))
        assert found_patterns(again) == {p: counts[p] for p in found_patterns(found)}, seed
        rules = bk.sequential_rules(data, min_count=1)[::2]
        expected = {rule: naive.rule_counts(others, *rule) for rule in found_rules(rules)}
        assert found_rules(bk.recount(rules, loaded(others))) == expected, seed
        assert again.n == len(others)
