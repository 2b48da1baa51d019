"""PMML's association model: ours against the standard's elements, and other programs' files."""

import re
from xml.etree import ElementTree

import polars as pl
import pytest

import basketry as bk
from basketry.storage.frames import write_frame
from basketry.storage.read import read
from tests.storage.test_workbooks import RESULTS, VISITS, assert_same, with_statistics
from tests.support import FIXTURES, TEA_ROOM, found_rules

# Of PMML 4.4: an element's children in order, and its required and optional attributes.
ELEMENTS = {
    "PMML": ("Header DataDictionary AssociationModel ", "version", ""),
    "Header": ("(Application )?", "", "copyright description"),
    "Application": ("", "name", "version"),
    "DataDictionary": ("(DataField )+", "", "numberOfFields"),
    "DataField": ("", "name optype dataType", ""),
    "AssociationModel": (
        "MiningSchema (Output )?(Item )*(Itemset )*(AssociationRule )*(Extension )*",
        "functionName numberOfTransactions minimumSupport minimumConfidence numberOfItems "
        "numberOfItemsets numberOfRules",
        "modelName algorithmName",
    ),
    "MiningSchema": ("(MiningField )+", "", ""),
    "MiningField": ("", "name", "usageType"),
    "Output": ("(OutputField )+", "", ""),
    "OutputField": ("", "name dataType", "optype feature algorithm rank"),
    "Item": ("", "id value", "mappedValue"),
    "Itemset": ("(ItemRef )*", "id", "support numberOfItems"),
    "ItemRef": ("", "itemRef", ""),
    "AssociationRule": ("", "antecedent consequent support confidence", "id lift leverage"),
    "Extension": ("", "", "extender name value"),
}
# Of 10 baskets, 5 hold tea, 4 jam, and 3 both.
OTHERS = """<?xml version="1.0"?>
<PMML version="4.1" xmlns="http://www.dmg.org/PMML-4_1">
 <Header/>
 <AssociationModel functionName="associationRules" numberOfTransactions="10" numberOfRules="1">
  <Item id="t" value="tea"/><Item id="j" value=" jam"/><Item id="u" value="unused"/>
  <Itemset id="1"><ItemRef itemRef="t"/></Itemset>
  <Itemset id="2"><ItemRef itemRef="j"/></Itemset>
  <AssociationRule antecedent="1" consequent="2" support="0.3" confidence="0.6" lift="1.5"/>
 </AssociationModel>
</PMML>"""
TEA_TO_JAM = {(("tea",), ("jam",)): (3, 5, 4)}
SUPPORTS = {'"1"><': '"1" support="0.5"><', '"2"><': '"2" support="4e-1"><'}


@pytest.fixture
def other(file):
    def with_changes(changes):
        text = OTHERS
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        return file(text, "model.xml")

    return with_changes


@pytest.mark.parametrize("name", RESULTS)
def test_it_follows_the_standard_and_loses_nothing(tmp_path, name):
    (result := RESULTS[name]()).write(path := tmp_path / "result.pmml")
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.tag = element.tag.removeprefix("{http://www.dmg.org/PMML-4_4}")
    for element in root.iter():
        children, required, optional = ELEMENTS[element.tag]
        assert re.fullmatch(children, "".join(f"{child.tag} " for child in element))
        assert {*required.split()} <= {*element.attrib} <= {*required.split(), *optional.split()}
        for share in {"support", "confidence", "minimumSupport"} & {*element.attrib}:
            assert 0 <= float(element.get(share)) <= 1
    model = root.find("AssociationModel")
    for total, tag in {"Items": "Item", "Itemsets": "Itemset", "Rules": "AssociationRule"}.items():
        assert int(model.get(f"numberOf{total}")) == len(model.findall(tag))
    assert_same(read(type(result), path), result)


def test_the_rules_need_no_extension(tmp_path):
    (rules := bk.rules(TEA_ROOM, min_count=1)).write(path := tmp_path / "rules.pmml")
    path.write_text(re.sub("<Extension.*", "", path.read_text()))
    assert bk.read_rules(path).to_polars().equals(rules.to_polars())
    assert path.read_text().count("<Itemset ") == 6


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {'lift="1.5"': 'leverage="0.1"'},
        {'lift="1.5"': 'affinity="0.5"'},
        {'lift="1.5"': "", **SUPPORTS},
        {' xmlns="http://www.dmg.org/PMML-4_1"': ""},
        {"<PMML": '<p:PMML xmlns:p="p"', "</PMML": "</p:PMML"},
        {'<ItemRef itemRef="t"/>': '<Extension name="x"><Item/></Extension><ItemRef itemRef="t"/>'},
    ],
)
def test_counts_follow_from_whatever_is_stated(other, changes, caplog):
    rules = bk.read_rules(other(changes))
    assert (found_rules(rules), rules.n, rules.columns) == (TEA_TO_JAM, 10, [*bk.Rule._fields])
    assert not caplog.text


def test_rules_with_no_antecedent_are_left_out(other, caplog):
    empty = '<Itemset id="0"/><AssociationRule antecedent="0" consequent="2" support=".4" '
    rules = bk.read_rules(other({"</AssociationM": empty + 'confidence=".4"/></AssociationM'}))
    assert found_rules(rules) == TEA_TO_JAM
    assert "Left out 1 rule" in caplog.text


def test_rounded_figures_get_a_notice(other, caplog):
    assert found_rules(bk.read_rules(other({'"1.5"': '"1.49"'}))) == TEA_TO_JAM
    assert "rounded" in caplog.text


def test_labels_and_the_columns_of_a_table(other):
    fields = {'"tea"': '"yes" field="tea" mappedValue="Tea"', '" jam"': '"yes" field="jam"'}
    (rule,) = bk.read_rules(other(fields))
    assert (rule.antecedent, rule.consequent) == (["tea=yes"], ["jam=yes"])
    assert (rule.antecedent_labels, rule.consequent_labels) == (["Tea"], ["jam=yes"])


def test_itemsets_give_rules(other):
    pair = '<Itemset id="3" support=".3"><ItemRef itemRef="t"/><ItemRef itemRef="j"/></Itemset>'
    rule = re.search("<AssociationRule.*", OTHERS)[0]
    path = other({rule: pair, 'Rules="1"': 'Rules="0"', **SUPPORTS})
    assert found_rules(bk.rules(path, antecedent="tea")) == TEA_TO_JAM
    with pytest.raises(bk.DataError, match="Use read_itemsets"):
        bk.read_rules(path)
    with pytest.raises(bk.DataError, match="a PMML model"):
        bk.load(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"</PMML>": ""}, "not well-formed"),
        ({"AssociationModel": "TreeModel"}, "no PMML document with an AssociationModel"),
        ({"</PMML>": '<AssociationModel a=""/></PMML>'}, "several association models"),
        ({'Transactions="10"': 'Transactions="0"'}, "no numberOfTransactions"),
        ({'lift="1.5"': ""}, "lift, nor the support"),
        ({'"0.6"': '"60"'}, "confidence of an AssociationRule cannot be '60'"),
        ({'"0.3"': '"0,3"'}, "support of an AssociationRule cannot be '0,3'"),
        ({'support="0.3"': ""}, "lacks its support"),
        ({'consequent="2"': 'consequent="9"'}, "Itemset with the id '9'"),
        ({'itemRef="j"': 'itemRef="x"'}, "Item with the id 'x'"),
        ({'id="u"': 'id="t"'}, "same id"),
        ({"unused": "jam"}, "called 'jam'"),
        ({"<PMML": '<!DOCTYPE PMML [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><PMML'}, "DOCTYPE"),
        ({"<PMML": '<!DOCTYPE PMML [<!ENTITY a SYSTEM "model.xml">]><PMML'}, "DOCTYPE"),
    ],
)
def test_a_bad_file(other, changes, cause):
    with pytest.raises(bk.DataError, match=cause):
        bk.read_rules(other(changes))


def test_what_it_cannot_hold(tmp_path):
    path = tmp_path / "result.pmml"
    with pytest.raises(bk.OutputError, match="span several baskets"):
        bk.sequences(VISITS, layout="sequences", min_count=1).write(path)
    with pytest.raises(bk.OutputError, match="XML cannot hold"):
        bk.itemsets([["a\x01"]], min_count=1).write(path)
    with pytest.raises(bk.OptionError, match=r"must end in one of .*\.xlsx\.$"):
        write_frame(pl.DataFrame({"item": ["tea"]}), path)
    assert not list(tmp_path.iterdir())


def test_a_file_of_format_version_3():
    """This file is never to be written again."""
    saved = bk.read_rules(FIXTURES / "saved/rules-3.pmml")
    assert found_rules(saved) == found_rules(with_statistics())
    assert saved.columns == with_statistics().columns
