"""Results that are too large, and those that only look so."""

import math
import re
import sys

import pytest

import basketry as bk
from basketry.mining import rule_generation, search
from basketry.options.declaration import checked
from basketry.runtime import memory
from tests.support import ALGORITHMS, public, python, random_baskets


def twins(size):
    return [range(size)] * 2


def test_counts_never_wrap_around():
    assert bk.count_itemsets(twins(100), min_count=2) == 2**100 - 1
    assert bk.count_itemsets(twins(100), min_count=2, min_size=50, max_size=50) == math.comb(
        100, 50
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS[:3])
def test_a_refusal_gives_the_size_and_the_cause(algorithm):
    with pytest.raises(
        bk.TooLargeError, match=r"(1,099,511,627,775|more than .*) itemsets.*#1 \(40 items\), #2"
    ):
        bk.itemsets(twins(40), min_count=2, max_memory="10MB", algorithm=algorithm)


def test_a_size_too_long_to_print():
    with pytest.raises(bk.TooLargeError, match=r"more than 10\^"):
        bk.itemsets(twins(20_000), min_count=2, max_memory="1MB")


@pytest.mark.parametrize("verb", [bk.itemsets, bk.rules])
def test_every_suggestion_fits_and_gives_what_it_says(verb):
    baskets = random_baskets(1, 500, 60, 7) + twins(30)
    with pytest.raises(bk.TooLargeError) as refusal:
        verb(baskets, min_count=2, max_memory="20MB")
    ways = re.findall(r"(\w+)=(\d+) (?:gives|leaves) ([\d,]+)", str(refusal.value))
    assert [name for name, _, _ in ways] == ["max_basket_size", "min_count", "max_size"]
    for name, value, rows in ways:
        assert (
            f"{len(verb(baskets, max_memory='20MB', **{'min_count': 2, name: int(value)})):,}"
            == rows
        )


def test_ordinary_baskets_are_not_blamed():
    with pytest.raises(bk.TooLargeError) as refusal:
        bk.itemsets(random_baskets(1, 2000, 40, 20, noise=0.1), min_count=2, max_memory="1MB")
    assert "giant" not in str(refusal.value)


def test_a_count_that_would_never_end_stops_at_the_budget():
    baskets = [[item for item in range(80) if item != lacking] for lacking in range(80)]
    with pytest.raises(bk.TooLargeError, match="more than"):
        bk.itemsets(baskets, min_count=1, max_memory="5MB")


def test_the_budget_is_met_to_the_byte():
    needed = 1023 * 20 + 10 * 512 * 4
    assert len(bk.itemsets(twins(10), min_count=2, max_memory=needed)) == 1023
    with pytest.raises(bk.TooLargeError):
        bk.itemsets(twins(10), min_count=2, max_memory=needed - 1)


def test_size_limits_count_towards_fitting():
    assert len(bk.itemsets(twins(40), min_count=2, min_size=38, max_memory="1MB")) == 821
    assert (
        len(bk.rules(twins(40), min_count=2, max_antecedent=1, max_consequent=1, max_memory="1MB"))
        == 1560
    )


def test_a_result_too_large_to_note_while_counting_is_the_same(monkeypatch):
    data = bk.load(random_baskets(1, 3000, 30, 20, noise=0.3, patterns=2))
    options = {"min_count": 12, "min_confidence": 0.9, "max_consequent": 1}
    expected = bk.rules(data, **options)
    assert len(expected.lists) > 500_000
    monkeypatch.setattr(search, "_HOPEFUL_STEPS", 1)
    monkeypatch.setattr(rule_generation, "_HOPEFUL_RULES", 0)
    assert bk.rules(data, **options).to_polars().equals(expected.to_polars())


def test_a_frame_that_would_not_fit_is_refused():
    with pytest.raises(bk.TooLargeError, match=r"\.write\(\)"):
        bk.itemsets(twins(12), min_count=2).to_polars(max_memory="10kB")


@pytest.mark.parametrize(
    ("text", "size"),
    [("2GB", 2 * 10**9), (" 1.5 mb", 1_500_000), ("1GiB", 2**30), ("500", 500), (7, 7)],
)
def test_sizes_as_text(text, size):
    assert checked("max_memory", text) == size


def test_container_limits(tmp_path):
    files = {
        "proc/self/cgroup": "4:memory:/job\n0::/outer/inner\n",
        "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "300\n",
        "sys/fs/cgroup/outer/inner/memory.max": "max\n",
        "sys/fs/cgroup/outer/memory.max": "200\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory._container_limits(tmp_path) == [300, 200]


def under_a_cap(call):
    script = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9, 4 * 10**9))
import basketry as bk
try:
    print(len({call}))
except bk.TooLargeError as error:
    print(error)
"""
    if sys.platform != "linux":
        pytest.skip("only Linux enforces the cap")
    done = python("-c", script, env={"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize(
    ("call", "outcome"),
    [
        ("bk.itemsets([range(40)] * 2, min_count=2)", "itemsets.* the 2.0 GB of max_memory"),
        ("bk.itemsets([range(22)] * 2, min_count=2)", "^4194303$"),
        ("bk.rules([range(22)] * 2, min_count=2)", "more than .* rules, too many"),
        ("bk.rules([[-1, own] for own in range(100_000)], min_count=1)", "^200000$"),
    ],
)
def test_under_a_cap_of_4_gb(call, outcome):
    assert re.search(outcome, under_a_cap(call))


def test_few_of_many_splits_under_the_cap():
    path = public("chess.dat.gz")
    options = {"min_count": 1600, "min_confidence": 1, "max_consequent": 1}
    assert under_a_cap(f"bk.rules({str(path)!r}, **{options})") == str(
        bk.count_rules(path, **options)
    )


def test_apriori_says_when_only_its_lower_levels_are_too_large():
    with pytest.raises(bk.TooLargeError, match="Leave algorithm= out"):
        bk.itemsets(twins(40), min_count=2, min_size=39, algorithm="apriori")


@pytest.mark.parametrize("verb", [bk.itemsets, bk.rules])
def test_a_top_beyond_all_reason(verb):
    options = {"top": 99_999_999_999, "min_count": 1, "max_memory": "10MB"}
    assert len(verb([list("abcd")], **options)) == len(verb([list("abcd")], min_count=1))
    with pytest.raises(bk.TooLargeError):
        verb([list(range(45))], **options)
    with pytest.raises(bk.TooLargeError):
        verb([list(range(start, start + 16)) for start in range(0, 320, 16)], **options)
