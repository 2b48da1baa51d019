"""A repeated option adds up, or is refused."""

import pytest
import typer.main

import basketry as bk
from basketry.cli import app
from tests.cli.test_command import basketry
from tests.support import baskets_of

COMMANDS = typer.main.get_command(app).commands
LINES = "Order,Product,Price,Country\n1,tea,1,FR\n1,jam,9,FR\n2,tea,1,DE\n3,rice,1,IT\n3,jam,9,IT\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_of_one_value_is_refused_twice(name):
    for option in COMMANDS[name].params:
        if option.param_type_name == "option" and not option.multiple:
            words = [option.opts[-1]] if option.is_flag else [option.opts[-1], "1"]
            with pytest.raises(bk.OptionError, match=f"{option.opts[0]} .*only once"):
                app([name, "x.csv", *words, *words])


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("--min-count=1 --min-count 2", "--min-count"),
        ("-o a.csv --output b.csv", "--output"),
        ("--header --no-header", "--header or --no-header"),
        ("--quantity Price --no-quantity", "--quantity or --no-quantity"),
    ],
)
def test_however_it_is_spelled(words, named):
    done = basketry("rules", "x.csv", *words.split())
    assert (done.returncode, done.stderr.partition(".")[0]) == (1, f"Error: Give {named} only once")


def test_a_value_that_looks_like_a_flag_is_no_repeat(file):
    done = basketry(
        "itemsets", file("a,--count\na\n"), "--min-count", 1, "--count", "--exclude", "--count"
    )
    assert done.stdout == "1\n"


def test_a_line_must_meet_every_condition(file):
    path, where = file(LINES), ["Country = 'FR' OR Country = 'IT' -- not DE", "Price < 5"]
    assert baskets_of(bk.load(path, where=where)) == [{"tea"}, {"rice"}]
    done = basketry(
        "itemsets", path, "--min-count", 1, "--count", "--where", where[0], "--where", where[1]
    )
    assert done.stdout == "2\n"
    assert "Dropped 3 lines" in done.stderr
    with pytest.raises(bk.OptionError, match="not one expression"):
        bk.load(path, where=["Price < 5) OR (Price > 5", "Price < 5"])


@pytest.mark.parametrize("bins", [["width", "depth"], ["x=2", "X=3"]])
def test_numbers_are_cut_in_one_way(bins):
    with pytest.raises(bk.OptionError, match="two ways"):
        bk.load({"x": [1, 2, 3]}, layout="table", bins=bins)
