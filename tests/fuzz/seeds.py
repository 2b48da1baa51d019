"""Sound inputs for the fuzzer to start from, and the words of each syntax."""

from pathlib import Path

import basketry as bk

_ROOT = Path(__file__).parents[2]


def _texts(pattern):
    return [path.read_text("utf-8", "replace") for path in sorted(_ROOT.glob(pattern))]


ORDERS = """Order,Product,Name,Qty,Price,Day
1,tea,Green tea,1,2.50,31/01/2024
1,jam,"Jam, red",2,"1,200.5",31/01/2024
2,tea,Green tea,-1,3,01/02/2024 10:30
3,007,Scone,1,0.8,02/02/2024
3,tea,Green tea,3,2.75,02/02/2024
"""
SALES = """Order,Product,Name,Quantity,Price,CustomerID,Time,Store
1,tea,Green tea,1,2.50,17,2024-01-31 10:00,Ely
1,jam,Red jam,2,1200.5,17,2024-01-31 10:00,Ely
2,tea,Green tea,3,3,Guest,2024-02-01 10:30,Rye
2,tea,Green tea,-1,3,,2024-02-01 10:31,
3,007,Scone,1,0.8,17,2024-12-30 09:00,Ely
3,tea,Green tea,3,2.75,17,2024-12-30 09:00,Ely
4,jam,Red jam,1,4,21,2025-01-02 18:00,Rye
"""
AMOUNT_SQL = ["Quantity * Price", "ROUND(Price / 3, 2) - 1", "COALESCE(Price, 0) % Quantity"]
GROUP_SQL = ["Store = 'Ely'", "CASE WHEN Time < '2024-06-01' THEN 'a' END", "UPPER(Store) || 1"]
SQL_WORDS = [
    *("Price", "Time", '"Order"', "NULL", " AND ", " IN (1)", " LIKE '%'", "--", "/*", " / 0"),
    *("::int", "::date", "::text", "ABS", "DATE", "POWER", "SUBSTR", "YEAR", "[1]"),
    "INTERVAL '1 day'",
]
TABLE = """id;age;smoker;income;town;w
1;23;yes;1.200,5;Ely;1
2;39;no;?;Rye;2
3;39;no;980;Ely;1
4;61;NA;15%;None;3
Total;162;;;;7
"""
EVENTS = [
    "time,host,event,size\n"
    + "".join(f"{time.format(at)},h{at % 2},{'abc'[at % 3]},{at}\n" for at in range(1, 8))
    for time in (
        "2024-01-31 10:0{}:00",
        "2024-01-31T10:0{}:00.5+01:00",
        "31/01/2024 1:0{} PM",
        "1700000{}00",
        "1700000{}00.25",
    )
]
HIERARCHIES = [
    "item,parent\ntea,drink\njam,spread\ndrink,food\nspread,food\n",
    "Product,Aisle,Department,Price\ntea,hot,drink,1.5\njam,Other,food,2.5\nscone,Other,cake,1\n",
    "tea,hot,drink\njam,,food\nscone,scone,food\n",
    bk.examples.categories().write_csv(),
]
ANY_LAYOUT = [
    *_texts("tests/fixtures/files/*.csv"),
    *_texts("src/basketry/examples/files/shop.csv"),
    ORDERS,
    TABLE,
    "1 2 3\n2 3 \n1 4 5 6\n",
    "# Sales\nTID\tItem 1\tItem 2\nT1\ttea\tjam\nT2\tjam\t\nT3\tscone\ttea\n",
    "| tea | jam |\n|-----|-----|\n| 1 | 0 |\n| 1 | 1 |\n",
    "tea,jam,Total\nr1,1,0,1\nr2,2,1,3\nr3,0,1,1\n",
    "id,items\n1,\"['tea', 'jam']\"\n2,\"['tea']\"\n3,[]\n",
    "1,tea,jam\n2,tea\n3,scone,jam\n",
    "Order,Product\n1,tea|jam\n2,tea\n",
    '["tea", "jam"]\n["tea"]\n',
    '{"order": 1, "items": ["tea", "jam"]}\n{"order": 2, "items": []}\n',
]
CELL_WORDS = ["Order", "Product", "Qty", "item", "parent", "line", "rest", "tea", "age=39", "sep=;"]

_ARFF_HEADER = """% A shop
@relation shop
@attribute tea {t}
@attribute 'red jam' {no, yes}
@attribute size {small, 'very, large', "it\\'s"}
@attribute count numeric
@ATTRIBUTE remark string
@attribute day date "yyyy-MM-dd"
@data
"""
ARFF = [
    _ARFF_HEADER + "t,yes,small,2,'a b',2024-01-31\n?,no,'very, large',0,x,?\n% End\n",
    _ARFF_HEADER + "{0 t, 1 yes, 3 2.5}\n{}\n{2 'very, large', 4 \"a\"}\nt,no,small,1,?,?\n",
    "@attribute a {0,1}\n@attribute b real\n@data\n1,1.5\n0,2\n{0 1}\n",
    "@attribute a {0 1} % A flag\n@attribute b real\n@data\n1 1.5 {2}\n{0 1},{3} % Late\n",
]
ARFF_WORDS = ["@data", "@attribute", "@attribute x ", "numeric", "{}", "{0 t}", ",{2}", "tea"]

SPMF = [
    "# A shop\n1 2\n% More\n1\n2 3\n",
    "@CONVERTED_FROM_TEXT\n@ITEM=1=tea\n1 2\n@ITEM=3=jam\n1 3\n2\n",
    "1 2:30:10 20\n1:1.5:1.5\n1 2 3:30:10 20 -4:1\n",
    "@ITEM=1=tea\n1 2:3:1 2\n2 3:9:4 5\n",
    "1 -1 2 3 -1 -2\n2 -1 -2\n",
    "@ITEM=-1=|\n@ITEM=2=jam\n1 2 -1 1 -1 -2\n2 -1 2 -1 1 3 -1 -2\n",
]
SPMF_WORDS = ["@ITEM=", "@ITEM=2=", ":", " -1", " -2", "#", "1e99", "7"]

LOGS = [
    "#Fields: date time c-ip cs-uri-stem cs-uri-query sc-status\n"
    "2024-01-31 10:00:00 192.0.2.1 /tea a=1 200\n2024-01-31 10:00:09 192.0.2.1 /jam - 304\n",
    "".join(_texts("src/basketry/examples/files/access.log")[0].splitlines(keepends=True)[:12]),
    '192.0.2.1 - ann [02/Mar/2026:09:00:51 +0100] "GET /users/ann/caf%c3%a9?q=1#a HTTP/1.1" 200 5\n'
    'shop.example:80 192.0.2.2, 192.0.2.3 - a b [02/Mar/2026:09:01:00 -0700] "GET /\\xe9" 304 -\n'
    '2001:db8::1 - - [02/Mar/2026:10:00:00 +0000] "GET ftp://a:b@shop.example/192.0.2.1 HTTP/2"'
    ' 200 1 "-" "A \\"B\\""\n'
    '192.0.2.4 - "" [03/Mar/2026:09:00:51 +0000] "POST /a;jsessionid=1 HTTP/1.0" 401 0 "" "bot"\n',
]
URLS = ["/caf%c3%a9/a%2Fb?q=%25%34%31", "/\\xe8\\x8c\\xb6%ff%00", "https://a:b@shop.example/%20"]
LOG_WORDS = ['] "', " - ", " HTTP/", "%ff", "%2", "\\x", "%ed%a0%80", "/robots.txt", "60", "9999"]

# As another program would write it.
PMML = """<PMML version="4.1" xmlns="http://www.dmg.org/PMML-4_1">
<AssociationModel functionName="associationRules" numberOfTransactions="10">
<Item id="t" value="tea" field="a"/><Item id="j" value="jam" field="b" category="red"/>
<Itemset id="1" support="0.5"><ItemRef itemRef="t"/></Itemset>
<Itemset id="2"><ItemRef itemRef="j"/></Itemset>
<AssociationRule antecedent="1" consequent="2" support="0.3" confidence="0.6" lift="1.5"/>
<AssociationRule antecedent="2" consequent="1" support="0.3" confidence="0.75" affinity="0.5"/>
</AssociationModel></PMML>"""
SAVED_WORDS = ["[]", "[[", '"tea"', "count", "n", "amount", "p_value", "max_gap", "items", "NaN"]
CELL_KINDS = ["s", "n", "b", "e", "d", "str", "inlineStr", "hidden", "A0", "ZZ9", "A1:B3", "#N/A"]

RULES = ["tea, jam => scone", '{"salt, coarse"} -> {12" pan}', "tea → jam", "{tea,jam}"]
DURATIONS = ["90s", "1h 30m", "1.5 days", ".5", "2 weeks 3ms"]
SIZES = ["2GB", "1.5 GiB", "512k", "1000"]
BINS = ["4", "width", "depth", "18,30.5,60", "x=1,2", "x=3", "-inf,0,inf"]
INTERVALS = ["age=30..45", "age>=60", "a=b=[-1.5..2e+20)", "shirt @ 40", "shirt @ <18", "x<=-inf"]
LISTS = ["['tea', 'it\\'s']", '["a, b", "c"]', "{tea,red jam}", "[]", "[1, 2]"]
AMOUNTS = ["1", "2.5", "-1,234.5", "1.234,5", "(12)", "€ 3", "1e-3", "7%", "1 000", "0.123456789"]
DATES = [
    "2024-01-31",
    "31/01/24 1:05 PM",
    "Jan 31, 2024",
    "20240131",
    "2024-01-31T10:00:00.5+01:00",
]
DATE_FORMATS = ["%d/%m/%Y", "%Y-%m-%dT%H:%M:%S%.f%z", "%d/%m/%y %I:%M %p", "%Y%m%d", "%s"]
SYNTAX_WORDS = [
    *("->", "⇒", "e", "E", "ms", "w", "kib", "T", "Z", "PM", "24:00", "23:59:60", "+99:99"),
    *("0000", "9999", "%Y", "%M", "%z", "%Z", "%f", "%Q"),
]
