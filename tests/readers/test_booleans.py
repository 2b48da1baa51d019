"""To Python, True is the integer 1. It must never pass for that item."""

import numpy as np
import pandas as pd
import pytest

import basketry as bk


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ([[1, True]], {}),
        ([[1, 2], [None, False]], {}),
        ([[1, 2]] * 5000 + [[1, True]], {}),
        (iter([(1, True)]), {}),
        ([[1, True]], {"layout": "sequences"}),
        (np.array([[1, True], [2, 3]], object), {}),
        (pd.Series([[1, True], [2]]), {}),
        (pd.DataFrame({"items": [[1, True], [2]]}), {}),
    ],
)
def test_it_is_refused_among_integer_items(source, options):
    with pytest.raises(bk.DataError, match=r"not (True|False)"):
        bk.load(source, **options)


@pytest.mark.parametrize("option", ["containing", "antecedent", "consequent"])
def test_it_names_no_item(option):
    with pytest.raises(bk.OptionError, match="not True or False"):
        bk.rules([[1, 2], [1]], min_count=1, **{option: [2, True]})
