"""The exact counts of the public data sets."""

import json

import pytest

import basketry as bk
from tests.support import public


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("row", range(12))
def test_reference_counts(row, threads):
    known = json.loads(public("reference.json").read_text())[row]
    columns = (
        {"basket": "InvoiceNo", "item": "StockCode", "quantity": False}
        if "online" in known["file"]
        else {}
    )
    data = bk.load(public(known["file"]), **columns)
    assert (len(data), len(data.items)) == (known["baskets"], known["items"])

    options = {"min_count": known["min_count"], "threads": threads}
    assert bk.count_itemsets(data, **options) == known["itemsets"]
    for algorithm in ("auto", "apriori", "fpgrowth"):
        counts = bk.itemsets(data, algorithm=algorithm, **options).to_polars("count")["count"]
        assert (len(counts), counts.sum()) == (known["itemsets"], known["sum_of_counts"])
    for kind in ("closed", "maximal"):
        assert len(bk.itemsets(data, kind=kind, **options)) == known[kind]

    options["min_confidence"] = known["min_confidence"]
    assert len(bk.rules(data, max_consequent=1, **options)) == known["rules_one_consequent"]
    if "rules" in known:
        assert len(bk.rules(data, **options)) == known["rules"]
