"""The declarations, the types, `help()` and the command agree on the options."""

import inspect
import threading
from dataclasses import FrozenInstanceError
from typing import get_args, is_typeddict

import polars as pl
import pytest
import typer.main

import basketry as bk
from basketry.cli import app
from basketry.options import verbs
from basketry.options.declaration import OPTIONS
from basketry.options.reading import Format, Layout, LoadOptions, Reading
from basketry.readers.pipeline import LAYOUTS
from basketry.runtime import threads
from tests.support import TEA_ROOM, random_baskets

COMMANDS = typer.main.get_command(app).commands
ONLY_IN_THE_COMMAND = {
    *("output", "sort", "measure", "head", "count", "rules", "test", "data"),
    *("cart", "carts", "carts_layout", "carts_basket", "carts_item", "why", "save"),
}


def test_every_option_is_both_declared_and_typed():
    typed = {
        n for group in vars(verbs).values() if is_typeddict(group) for n in group.__annotations__
    }
    assert typed == OPTIONS.keys() - ONLY_IN_THE_COMMAND
    assert LoadOptions.__annotations__.keys() == Reading.__dataclass_fields__.keys() - {"TOPIC"}


def test_options_apply_to_layouts_and_formats_that_exist():
    assert set(LAYOUTS) == {None, *get_args(Layout)}
    for option in OPTIONS.values():
        assert set(option.layouts or ()) <= set(get_args(Layout))
        assert set(option.formats or ()) <= set(get_args(Format))


@pytest.mark.parametrize(
    "name",
    [
        "discover",
        "rules",
        "itemsets",
        "inspect",
        "explain",
        "trace",
        "lattice",
        "evaluate",
        "related",
    ],
)
def test_a_command_has_the_options_of_its_verb(name):
    flags = {parameter.name for parameter in COMMANDS[name].params} & OPTIONS.keys()
    options = {*inspect.signature(getattr(bk, name)).parameters, *LoadOptions.__annotations__}
    assert flags - ONLY_IN_THE_COMMAND == options & OPTIONS.keys() - {
        "item_names",
        *ONLY_IN_THE_COMMAND,
    }


def test_help_shows_each_option_with_its_type_default_and_meaning():
    alpha = inspect.signature(bk.discover).parameters["alpha"]
    assert (alpha.annotation, alpha.default) == (float | None, 0.05)
    assert f"min_count: {OPTIONS['min_count'].help}" in bk.rules.__doc__
    assert "sheet" in inspect.signature(bk.load).parameters


def test_settings_cannot_change():
    exclude = ["tea"]
    reading = Reading.of({"exclude": exclude})
    exclude.append("jam")
    assert reading.exclude == ("tea",)
    with pytest.raises(FrozenInstanceError):
        reading.exclude = ()


@pytest.mark.parametrize(
    "call",
    [
        lambda data: bk.rules(data, top=50_000, min_count=2, threads=1),
        lambda data: bk.discover(data, threads=1),
        lambda data: bk.evaluate(data, threads=1),
        lambda data: bk.Recommender(data, threads=1).recommend_all(data),
        lambda data: bk.productive(bk.rules(data, min_count=2, threads=1), threads=1),
    ],
)
def test_every_step_keeps_to_the_threads(call, monkeypatch):
    sizes, init = set(), threads.ThreadPool.__init__

    def watched(pool, size):
        sizes.add(size)
        init(pool, size)

    monkeypatch.setattr(threads.ThreadPool, "__init__", watched)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(4), raising=False)
    call(random_baskets(0, 500, 40, 7))
    assert sizes == {1}


def test_calls_on_other_threads_keep_their_own_budgets():
    both_inside, outcomes = threading.Barrier(2), {}

    def baskets():
        both_inside.wait()
        yield list(range(14))

    def mine(max_memory):
        try:
            outcomes[max_memory] = len(bk.itemsets(baskets(), min_count=1, max_memory=max_memory))
        except bk.TooLargeError:
            outcomes[max_memory] = "refused"

    callers = [threading.Thread(target=mine, args=[size]) for size in ("1kB", "1GB")]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    assert outcomes == {"1kB": "refused", "1GB": 2**14 - 1}


@pytest.mark.parametrize("verb", [bk.discover, bk.evaluate, bk.Recommender, bk.inspect])
def test_every_verb_loads_within_the_budget(file, verb, monkeypatch):
    path = file("tea,jam\n" * 100)
    monkeypatch.setattr("basketry.readers.encode.assemble.CELL_BYTES", 10**6)
    verb(path, max_memory="1GB")
    with pytest.raises(bk.TooLargeError, match="will not fit in 100"):
        verb(path, max_memory="100MB")


def test_a_lazy_frame_that_does_not_fit_is_read_again_in_pieces(monkeypatch, caplog):
    frame = pl.LazyFrame({"items": list(map(sorted, TEA_ROOM * 100))})
    expected = sorted(bk.itemsets(frame, min_count=100))
    monkeypatch.setattr("basketry.readers.encode.assemble.CELL_BYTES", 10**6)
    assert sorted(bk.itemsets(frame, min_count=100, max_memory="100MB")) == expected
    assert "mined in pieces" in caplog.text
