import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.options.thresholds import Thresholds
from basketry.stats.restated_columns import without_restated

ROWS = 2000


def table():
    dice = np.random.default_rng(1)
    grade, celsius = dice.integers(0, 6, ROWS), dice.normal(15, 8, ROWS).round(1)
    return pl.DataFrame(
        {
            "grade": np.array(list("cafbed"))[grade],
            "celsius": celsius,
            "passed": dice.random(ROWS) < 0.2 + 0.12 * grade,
            "noise": dice.random(ROWS),
        }
    )


def passed_over(frame, **options):
    data = bk.load(frame, layout="table", columns=frame.columns, **options)
    left = without_restated(data, Thresholds()).table.rows()["subject"]
    return set(data.table.rows()["subject"]) - set(left)


def rarely(every):
    return pl.int_range(pl.len()) % every == 0


GRADE, CELSIUS = pl.col("grade"), pl.col("celsius")


@pytest.mark.parametrize(
    ("extra", "restates"),
    [
        (GRADE.str.to_uppercase(), True),
        (GRADE.replace_strict(list("abcdef"), [3, 1, 4, 5, 9, 2]), True),
        (pl.when(rarely(300)).then(pl.lit("a")).otherwise(GRADE), True),
        (pl.when(~rarely(300)).then(GRADE), True),
        ((CELSIUS * 1.8 + 32).round(), True),
        (-CELSIUS.exp(), True),
        (pl.col("passed").not_(), True),
        (pl.when(rarely(20)).then(pl.lit("a")).otherwise(GRADE), False),
        (pl.when(rarely(2)).then(GRADE), False),
        (GRADE < "c", False),
        (CELSIUS + 8 * pl.col("noise"), False),
        (pl.col("noise").shuffle(seed=1), False),
        (pl.col("noise").cast(pl.String) + "x", False),
        (pl.lit("same"), False),
    ],
)
def test_what_restates_a_column(extra, restates):
    assert passed_over(table().with_columns(extra=extra)) == ({"extra"} if restates else set())


def test_chance_and_repeated_rows_restate_nothing():
    dice = np.random.default_rng(2)
    flags = pl.DataFrame(dice.random((60, 80)) < dice.uniform(0.01, 0.5, 80))
    assert not passed_over(flags.cast(pl.String))
    assert not passed_over(pl.concat([pl.DataFrame(dice.random((50, 4)))] * 30))


def test_a_weight_is_that_many_rows():
    frame = pl.DataFrame({"a": list("xyzx"), "b": list("pqrq")})
    assert passed_over(frame, weight=[500, 500, 500, 1]) == {"b"}
    assert not passed_over(frame, weight=[500] * 4)


def test_discover_says_so_once_and_keeps_a_column_that_is_asked_for(caplog):
    def columns(**options):
        rules = bk.discover(frame, layout="table", max_size=2, **options)
        return {item.split("=")[0] for rule in rules for item in rule.antecedent + rule.consequent}

    frame = table().with_columns(mark=GRADE.str.to_uppercase())
    assert columns() == {"grade", "passed"}
    assert caplog.text.count("'mark' (it restates 'grade')") == 1
    assert columns(exclude="grade") == columns(consequent="mark") == {"mark", "passed"}
    assert columns(antecedent="grade", consequent="mark") == {"grade", "mark"}
