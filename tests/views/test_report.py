import re
from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

import basketry as bk
from basketry.storage.read import read_any
from tests.support import TEA_ROOM, python, random_baskets
from tests.views.samples import NEW_RESULTS, embedded, prose, table_with_gaps, visits

SIDES = "antecedent", "consequent"


@pytest.fixture
def page(tmp_path):
    return tmp_path / "report.html"


def rules_in(page):
    table = embedded(page)
    columns = {column["name"]: column["values"] for column in table["columns"]}
    sides = (
        [tuple(table["items"][str(c)][0] for c in codes) for codes in table["sides"][side]]
        for side in SIDES
    )
    return {
        key: {name: float(values[row]) for name, values in columns.items()}
        for row, key in enumerate(zip(*sides, strict=True))
    }


def key_of(rule):
    return tuple(map(str, rule.antecedent)), tuple(map(str, rule.consequent))


def test_findings_give_their_counts(page):
    baskets = [["tea", "jam"]] * 3 + [["tea"]] * 2 + [["jam"]] + [["bun"]] * 4
    bk.report(bk.rules(baskets, min_support=0.2), page, data=baskets, title="Tea <room>")
    text = prose(page)
    assert text.startswith("Tea <room> Baskets10 Items3 Items per basket1.3 Rules2")
    assert "Minimum support 20%" in text
    assert (
        "Of the 4 baskets with jam, 3 also have tea. These baskets 75.0% All baskets 50.0%" in text
    )
    assert "That is 1.50 times the usual rate" in text
    assert "Of the 5 baskets with tea" not in text  # It is the same finding.
    assert "selection" not in text and "This file holds" not in text


@pytest.mark.parametrize("ending", ["parquet", "csv", "jsonl"])
def test_reloaded_rules_are_all_there(page, ending):
    rules = bk.rules(random_baskets(1, 100, 12, 3), min_count=2)
    rules.write(saved := page.with_suffix(f".{ending}"))
    bk.report(bk.read_rules(saved).with_measures("phi"), page)
    shown = rules_in(page)
    assert len(shown) == len(rules) and any(rule.conviction == float("inf") for rule in rules)
    for rule in rules:
        for name in ("count", "support", "confidence", "lift", "leverage", "conviction"):
            assert shown[key_of(rule)][name] == pytest.approx(getattr(rule, name))
        assert "phi" in shown[key_of(rule)]
    assert ("settings were not saved" in prose(page)) == (ending != "parquet")


def test_a_large_result_keeps_the_best_of_each_item_and_measure(page):
    rules = bk.rules(random_baskets(2, 600, 80, 8), min_count=3)
    bk.report(rules, page)
    shown = rules_in(page)
    assert f"holds 20,000 of the {len(rules):,} rules" in prose(page) and len(shown) == 20_000
    ranked = list(rules.sort("leverage", "confidence"))
    assert list(shown)[:5000] == list(map(key_of, ranked[:5000]))
    for name in ("support", "confidence", "lift"):
        highest = sorted((getattr(rule, name) for rule in ranked), reverse=True)[:500]
        assert sorted((row[name] for row in shown.values()), reverse=True)[:500] == pytest.approx(
            highest
        )
    for name, _, _, _, *tallies in embedded(page)["items"].values():
        for side, (total, unbroken) in enumerate(tallies):
            own = [rule for rule in ranked if int(name) in rule[side]]
            assert total == len(own)
            assert unbroken >= min(6, total) and all(key_of(r) in shown for r in own[:unbroken])


def test_long_names_leave_room_for_fewer_rules(page):
    baskets = [[f"{pair}{side}" + "漢" * 200 for side in "ab"] for pair in range(6000)]
    bk.report(bk.rules(baskets, min_count=1), page)
    assert page.stat().st_size < 10_000_000
    assert "of the 12,000 rules" in prose(page)


def test_findings_vary_but_may_share_a_chosen_consequent(page):
    baskets = random_baskets(1, 400, 40, 5)
    for options, most in ({}, 2), ({"consequent": [0]}, 8), ({"containing": [0]}, 8):
        bk.report(bk.rules(baskets, min_count=4, **options), page)
        findings = page.read_text("utf-8").partition('id="findings"')[2].partition("</section>")[0]
        first, *others = sorted(Counter(re.findall(r'data-link="item (\d+)"', findings)).values())[
            ::-1
        ]
        assert findings.count("<li>") == 8 and first == most and max(others) <= 2


def test_a_table_with_gaps_says_which_rows_count(page):
    table = {"job": ["vet"] * 4 + ["cook"] * 2, "pay": ["high", "high", "low", None, "low", "low"]}
    rules = bk.rules(table, layout="table", min_count=2, consequent=["pay=high"])
    bk.report(rules, page, data=table)
    text = prose(page)
    assert "Of the 3 rows with job=vet, 2 also have pay=high" in text
    assert "All rows 40.0%" in text and "Rows5 " in text
    assert "In 1 of the 6 rows, pay is unknown" in text
    assert not re.search(r"(?i)baskets?\b", text + str(embedded(page)["columns"]))


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_events_are_followed_by_others(page, ending):
    log = {"t": [0, 5, 100, 105, 200, 300], "e": ["slow", "fault"] * 2 + ["slow", "end"]}
    rules = bk.rules(
        log, layout="events", time="t", item="e", window="3s", horizon="9s", min_count=2
    )
    rules.write(saved := page.with_suffix(f".{ending}"))
    bk.report(bk.read_rules(saved), page)
    assert "Of the 3 moments with slow in the window, 2 are followed by fault." in prose(page)


def test_discoveries_among_events_know_their_own_data(page):
    starts = range(0, 20_000, 100)
    log = {
        "t": [start + delay for start in starts for delay in (0, 1, 5, 50)],
        "e": ["slow", "busy", "fault", "end"] * len(starts),
    }
    events = bk.load(log, layout="events", time="t", item="e", window="3s", horizon="9s")
    rules = bk.discover(events)
    assert len(rules) and rules.n < len(events)
    bk.report(rules, page, data=events)
    assert f"The share of {rules.n} moments" in prose(page)
    assert len(bk.significant(rules, data=events)) == len(rules)


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_saved_rules_of_a_table_with_gaps_know_their_own_data(page, ending):
    table = {"job": ["vet"] * 4 + ["cook"] * 2, "pay": ["high", "high", "low", None, "low", "low"]}
    data = bk.load(table, layout="table")
    bk.rules(data, min_count=2, consequent="pay=high").write(
        saved := page.with_suffix(f".{ending}")
    )
    bk.report(bk.read_rules(saved), page, data=data)
    assert "2 also have pay=high" in prose(page) and "1 of the 6 rows, pay is" in prose(page)


def test_reloaded_discoveries_are_not_called_a_selection(page):
    rules = bk.discover(random_baskets(1, 400, 40, 5))
    rules.write(saved := page.with_suffix(".parquet"))
    bk.report(bk.read_rules(saved), page)
    assert "Top findings" in prose(page) and "selection" not in prose(page)
    bk.report(rules.head(2), page)
    assert "only some of the rules" in prose(page)


def test_a_report_never_replaces_one_of_its_documents(page):
    page.write_text("tea jam")
    rules = bk.rules(page.parent, layout="text", min_count=1)
    with pytest.raises(bk.OptionError, match="is an input"):
        bk.report(rules, page, data=page.parent, layout="text")


def test_a_cut_result_says_so(page):
    bk.report(bk.rules(TEA_ROOM, min_count=1).head(3), page)
    assert "These rules are a selection" in prose(page)


def test_an_empty_result_gives_its_reason(page):
    empty = bk.rules(TEA_ROOM, min_count=9)
    bk.report(empty, page)
    assert "What to try Ask for less" in prose(page) and "the minimum is 9" in prose(page)
    empty.write(saved := page.with_suffix(".csv"))
    bk.report(bk.read_rules(saved), page)
    assert "What to try" in prose(page)


def test_the_same_rules_give_the_same_file(page):
    rules = bk.rules(random_baskets(3, 200, 30, 5), min_count=3)
    bk.report(rules, page)
    first = page.read_bytes()
    bk.report(rules, page)
    assert page.read_bytes() == first


def test_mistakes_leave_no_file(page):
    rules = bk.rules(TEA_ROOM, min_count=1)
    for call, message in [
        (lambda: bk.report(rules, page.with_suffix(".pdf")), "must end in .html"),
        (lambda: bk.report(rules, page / "report.html"), "there is no folder"),
        (lambda: bk.report(TEA_ROOM, page), "takes rules"),
        (lambda: bk.report(NEW_RESULTS["compare"][0](), page, data=TEA_ROOM), "does not apply"),
        (lambda: bk.report(rules, page, data=TEA_ROOM[:2]), "not counted in this data"),
        (lambda: bk.report(rules, page, data=TEA_ROOM[:1] * 4), "not counted in this data"),
        (lambda: bk.report(rules, page, basket="order"), "only with data="),
        (lambda: bk.report(rules, page, by="antecedent"), "counts and measures"),
    ]:
        with pytest.raises(bk.BasketryError, match=message):
            call()
    assert list(page.parent.iterdir()) == []


def basketry(*args, **options):
    return python("-m", "basketry", *args, **options)


@pytest.mark.parametrize("verb", [["rules", "--min-count", 2], ["discover"]])
def test_the_command_names_no_folder_and_no_basket(page, file, verb):
    lines = [
        f"order-{order},{item},{item.upper()}"
        for order in range(200)
        for item in (["tea", "jam"], ["bun", "egg"], ["tea", "ham"])[order % 3]
    ]
    data = file("\n".join(["id,code,name", *lines]))
    options = "--basket", "id", "--item", "code", "--label", "name", "--where", "id != 'order-7'"
    done = basketry(*verb, data, *options, "-o", page)
    assert "Wrote a report on" in done.stderr
    assert "Baskets199 Items5" in prose(page) and "JAM, 67 also have TEA" in prose(page)
    assert str(data.parent) not in page.read_text("utf-8")
    assert "order-7" not in page.read_text("utf-8")


def test_the_command_sorts_and_cuts(page):
    basketry(
        "rules",
        "-",
        "--min-count",
        1,
        "--sort",
        "jaccard",
        "--head",
        3,
        "-o",
        page,
        input="a,b,c\na,b\nc\n",
    )
    assert [row["jaccard"] for row in rules_in(page).values()] == [1, 1, 0.5]
    assert "strongest rules, by jaccard" in prose(page) and "a selection" in prose(page)


def test_the_command_reports_on_saved_rules(page):
    bk.rules(TEA_ROOM, min_count=1).write(saved := page.with_suffix(".parquet"))
    basketry("report", saved, "--title", "Teas", "--measure", "phi")
    assert prose(page).startswith("Teas") and all("phi" in row for row in rules_in(page).values())


def test_the_command_reports_on_other_kinds(page):
    visits().write_csv(source := page.with_name("visits.csv"))
    columns = "--basket", "id", "--item", "item", "--customer", "who", "--time", "day"
    done = basketry("sequences", source, *columns, "--min-count", 100, "--head", 40, "-o", page)
    assert "Wrote a report on 40 patterns" in done.stderr and "Which paths" in prose(page)
    NEW_RESULTS["amounts"][0]().write(saved := page.with_suffix(".csv"))
    basketry("report", saved)
    assert prose(page).startswith("Which items bring in the most together?")


@pytest.mark.parametrize("name", NEW_RESULTS)
def test_each_kind_leads_with_its_question_also_when_reloaded_or_empty(page, name):
    make, question = NEW_RESULTS[name]
    bk.report(result := make(), page)
    table = embedded(page)
    assert prose(page).startswith(question) and len(table["places"]) == len(result) > 0
    for ending in "parquet", "csv", "xlsx":
        result.write(saved := page.with_suffix(f".{ending}"))
        bk.report(read_any(saved), page)
        assert prose(page).startswith(question)
        assert embedded(page)["columns"] == table["columns"]
    bk.report(result[:0], page)
    assert prose(page).startswith(question) and "What to try" in prose(page)


def test_findings_tell_their_customers_and_money(page):
    data = bk.load(visits(), basket="id", item="item", customer="who", amount="price")
    bk.report(rules := bk.discover(data), page)
    best = rules.across_families()[0]
    assert f"It rests on {best.customers} customers" in prose(page)
    assert f"were worth at least {best.excess_amount:,.0f}" in prose(page)
    assert "False alarms at most about 1 in 20 findings" in prose(page)


def test_a_minimum_support_is_not_set_against_another_base(page):
    bk.report(bk.rules(table_with_gaps(), layout="table", min_support=0.1, consequent="pay"), page)
    assert "Minimum rows 6" in prose(page) and "Minimum support" not in prose(page)
    assert "In 20 of the 60 rows, pay is unknown" in prose(page)


def test_overlapping_intervals_are_one_finding(page):
    ages = list(range(20, 70)) * 8
    table = {"age": ages, "side": ["a", "b", "c", "d"] * 100, "old": [str(a > 50) for a in ages]}
    rules = bk.rules(table, layout="table", min_count=10, consequent="old=True")
    bk.report(rules, page)
    assert len(rules) > 8 and len(re.findall(r"age[<>]?=", prose(page))) == 1


def test_added_columns_of_any_type_are_in_the_table(page):
    rules = bk.rules([["tea", "jam"]], min_count=1).sort("leverage")
    added = {
        "margin": [1234567.891, None],
        "sku": [2**60, 1],
        "tags": [["a"], []],
        "on": [True, None],
    }
    bk.report(replace(rules, annotations=pl.DataFrame(added).to_dict()), page)
    columns = {column["title"]: column["values"] for column in embedded(page)["columns"]}
    assert [columns[name] for name in added] == [
        [1234567.891, "NaN"],
        [str(2**60), "1"],
        ['["a"]', "[]"],
        ["true", ""],
    ]
