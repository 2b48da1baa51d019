import basketry as bk
from tests import naive
from tests.support import TEA_ROOM


def test_inspect(file):
    lines = [f"{order},{item},1" for order in range(50) for item in ("tea", "jam")]
    lines += ["50,Tea,3", "50,Tea,-2", "50,NULL,1", *(f"big,item {at},1" for at in range(30))]
    found = bk.inspect(file("\n".join(["Order,Product,Qty", *lines])))
    assert (found.baskets, found.items, found.negative_quantities) == (52, 34, 1)
    assert (found.sizes["median"], found.sizes["largest"]) == (2, 30)
    assert found.commonest["item"][:2].to_list() == ["jam", "tea"]
    assert found.giants.rows() == [("big", 30)]
    assert (found.case_variants, found.placeholders) == ([["Tea", "tea"]], ["NULL"])
    assert found.itemsets.select("min_count", "itemsets").rows()[-2:] == [(2, 3), (1, None)]
    assert "over 10,000,000" in repr(found)


def test_inspect_counts_with_weights():
    found = bk.inspect(TEA_ROOM, weight=[1, 1, 7, 1])
    assert (found.baskets, found.sizes["median"], found.sizes["mean"]) == (10, 1, 1.4)
    for _, count, itemsets in found.itemsets.rows():
        assert itemsets == len(naive.frequent(TEA_ROOM + [{"tea"}] * 6, count))


def test_inspect_nothing():
    assert repr(bk.inspect([])).startswith("0 baskets, 0 items")
