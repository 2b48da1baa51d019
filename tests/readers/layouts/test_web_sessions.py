import gzip
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import basketry as bk
from basketry.options.reading import CLEANING, Reading
from basketry.readers.formats import weblog
from basketry.readers.formats.weblog import is_weblog
from basketry.readers.layouts.web_sessions import cleaned_requests
from basketry.readers.sources import Source
from basketry.runtime.context import using
from tests.support import baskets_of, public, python

START = datetime(2026, 3, 1, 23, tzinfo=UTC)
ANN, BOB = "192.0.2.17", "2001:db8::b0b"
BROWSER, ROBOT = "Mozilla/5.0 (X11; Linux x86_64) Firefox/130.0", "ExampleBot/2.1"


def line(
    page="/a", second=0, address=ANN, user="-", method="GET", status=200, agent=BROWSER, zone=0
):
    time = (START + timedelta(seconds=second)).astimezone(timezone(timedelta(hours=zone)))
    common = (
        f'{address} - {user} [{time:%d/%b/%Y:%H:%M:%S %z}] "{method} {page} HTTP/1.1" {status} 9'
    )
    return f'{common} "-" "{agent}"\n' if agent else f"{common}\n"


def load(path, **options):
    return bk.load(path, layout="weblog", **options)


def requests(path, threads=1, **options):
    with using(threads=threads):
        return cleaned_requests(Source.of(path), Reading.of({"layout": "weblog", **options}))


def naive_requests(text, is_asset, is_robot, client="address", idle=1800, keep=()):
    """Rows of session, time and page."""
    form = re.compile(
        r'(?P<address>\S+) \S+ (?P<user>.+?) \[(?P<time>.+?)\] "(?P<method>\S+) (?P<page>\S+) \S+" '
        r'(?P<status>\d+) \S+(?: "[^"]*" "(?P<agent>[^"]*))?'
    )
    hits = [found.groupdict("") for found in map(form.match, text.splitlines()) if found]
    polite = {(h["address"], h["agent"]) for h in hits if h["page"].split("?")[0] == "/robots.txt"}
    visits = defaultdict(list)
    for number, hit in enumerate(hits):
        path = hit["page"].split("?")[0]
        unwanted = {
            "methods": hit["method"] != "GET",
            "statuses": not re.fullmatch("2..|304", hit["status"]),
            "assets": is_asset(path),
            "robots": is_robot(hit["agent"]) or (hit["address"], hit["agent"]) in polite,
        }
        if hit[client] != "-" and all(kind in keep for kind in unwanted if unwanted[kind]):
            time = datetime.strptime(hit["time"], "%d/%b/%Y:%H:%M:%S %z")
            visits[hit[client]].append((time, number, hit["page"] if "queries" in keep else path))
    sessions = []
    for visited in visits.values():
        last = None
        for visit in sorted(visited):
            if last is None or (visit[0] - last).total_seconds() > idle:
                sessions.append([])
            sessions[-1].append(visit)
            last = visit[0]
    return [(n, t, page) for n, session in enumerate(sorted(sessions), 1) for t, _, page in session]


lines = st.builds(
    line,
    page=st.sampled_from(["/", "/a", "/a?x=1", "/b?f=c.css", "/c.PNG", "/d.js?v=2", "/robots.txt"]),
    second=st.sampled_from([0, 1, 60, 61, 1800, 1801, 3600, 3601, 5402, 90_000]),
    address=st.sampled_from([ANN, BOB, "198.51.100.3"]),
    user=st.sampled_from(["-", "ann", "Bob Example"]),
    method=st.sampled_from(["GET"] * 4 + ["POST", "HEAD"]),
    status=st.sampled_from([200, 200, 206, 304, 301, 404]),
    agent=st.sampled_from([BROWSER, BROWSER, ROBOT, None]),
    zone=st.sampled_from([0, -7, 5.5]),
)


@settings(max_examples=150)
@given(
    log=st.lists(lines | st.sampled_from(["\n", "cut sho\n"]), max_size=30),
    client=st.sampled_from(["address", "user"]),
    idle=st.sampled_from([60, 1800]),
    keep=st.lists(st.sampled_from(CLEANING), unique=True),
    block=st.sampled_from([400, 1 << 20]),
    threads=st.integers(1, 2),
)
def test_sessions_equal_the_definition(file, log, client, idle, keep, block, threads):
    text = "".join(log) + line("/last", address="203.0.113.9", user="cy")
    options = {"client": client, "idle": idle, "keep": keep}
    expected = naive_requests(
        text, lambda path: path in ("/c.PNG", "/d.js"), ROBOT.__eq__, **options
    )
    options["idle"] = f"{idle}s"
    sessions = defaultdict(set)
    for session, _, page in expected:
        sessions[session].add(page)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(weblog, "_BLOCK", block)
        assert requests(file(text), threads, **options).rows() == expected
        assert baskets_of(load(file(text), threads=threads, **options)) == list(sessions.values())


def test_public_log_has_the_sessions_of_the_definition():
    from basketry.readers.layouts.web_sessions import _ASSET, _ROBOT
    from basketry.readers.values.urls import readable

    path = public("access.log.gz")
    text = gzip.decompress(path.read_bytes()).decode()
    for keep in [], ["methods", "statuses", "assets", "robots"]:
        expected = naive_requests(
            text, re.compile(_ASSET).search, lambda a: re.search(_ROBOT, a.lower()), keep=keep
        )
        plain = [(n, time, readable(page.split("#")[0]).strip()) for n, time, page in expected]
        assert requests(path, keep=keep).rows() == plain


def test_public_log_gives_rules_of_pages_only():
    data = load(public("access.log.gz"))
    assert len(bk.rules(data, min_count=5, min_confidence=0.5)) > 20
    assert not data.items.str.contains(r"(?i)\.(png|jpe?g|gif|ico|svg|css|js)\b|\?").any()


def test_columns_and_default_idle_time(file):
    frame = requests(file(line("/c", 3601) + line("/b", 1800, zone=2) + line("/a")))
    assert frame.schema == {
        "session": pl.Int64,
        "time": pl.Datetime("us", "UTC"),
        "page": pl.String,
    }
    assert frame.select("session", "page").rows() == [(1, "/a"), (1, "/b"), (2, "/c")]


def test_each_count_is_reported(file):
    log = [
        line("/a?q=1"),
        line(method="POST", status=500),
        *[line(status=302)] * 2,
        *[line("/logo.svg", agent=ROBOT)] * 3,
        *[line(agent="curl/8.5.0")] * 4,
        "\n",
        line().replace("Mar", "Mrz"),
        line()[:50] + "\n",
        line(status="2x0"),
    ]
    path = file("".join(log))
    assert load(path).notes == (
        f"Skipped 3 malformed lines in {path}, first at line 13.",
        "Dropped 1 request with a method other than GET (keep='methods').",
        "Dropped 2 requests answered with neither 2xx nor 304 (keep='statuses').",
        "Dropped 3 requests for images, scripts and the like (keep='assets').",
        "Dropped 4 requests from robots (keep='robots').",
        "Stripped 1 query string (keep='queries').",
        "Kept 1 of 11 requests, in 1 session.",
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: "\0" * 5000 + text,
        lambda text: text.replace("\n", ' "203.0.113.5" 0.004\n'),
        lambda text: text.replace(" HTTP/1.1", ""),
        lambda text: text.replace(" - - ", " ident - "),
        lambda text: text.replace(" - - ", ' - "" '),
        lambda text: text.replace(" - - ", ", 203.0.113.1 - - "),
        lambda text: text.replace('"-"', r'"https://example.com/\"bot\"\\"'),
        lambda text: text.replace("Firefox", "CUBOT X30"),
        lambda text: text.replace("/b ", "/b;jsessionid=9F2 "),
        lambda text: re.sub("(?m)^(?=.)", "www.example.com:443 ", text),
        lambda text: re.sub("(?m)^(?=.)", lambda m: f"Mar 1 23:0{m.start()} web nginx[7]: ", text),
        lambda text: text.encode().replace(b"Firefox", b"F\xfcchse\0\0"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_logs_as_servers_and_people_save_them(file, change):
    text = line("/a") + line("/c", address=BOB) + line("/b", 5)
    data = load(file(change(text)))
    assert baskets_of(data) == [{"/a", "/b"}, {"/c"}]
    assert data.notes == ("Kept 3 of 3 requests, in 2 sessions.",)


def test_a_page_has_one_spelling(file):
    pages = [
        "/café",
        "/caf%C3%A9",
        "/caf%c3%a9#top",
        r"/caf\xc3\xa9",
        "/a%2fb%0a%e9",
        "/x y",
        "/x%20y",
    ]
    assert baskets_of(load(file("".join(map(line, pages))))) == [{"/café", "/a%2Fb%0A%E9", "/x y"}]


def test_encoding(file):
    path = file(line("/café").encode("utf-16"))
    assert baskets_of(load(path, encoding="utf-16")) == [{"/café"}]
    with pytest.raises(bk.BasketryError, match="encoding='utf-16'"):
        load(path)


def test_a_session_runs_on_through_rotated_files(file, tmp_path):
    file(line("/b", 60), "access.log")
    file("", "access.log.1")
    file(gzip.compress(line("/a").encode()), "access.log.2.gz")
    assert baskets_of(load(tmp_path / "access.log*")) == [{"/a", "/b"}]


def test_requests_for_nothing_are_no_pages(file):
    path = file(line() + line(status=408).replace("GET /a HTTP/1.1", "-") + line("?x"))
    data = load(path, keep=["methods", "statuses"])
    assert baskets_of(data) == [{"/a"}]
    assert "Dropped 2 requests for no page." in data.notes


def test_a_line_cut_anywhere_gives_no_address_away(file):
    whole, following = line("/a", user="ann"), line("/b", address=BOB, user="bob")
    cuts = [whole[:end] + after for end in range(len(whole)) for after in ("\n", following)]
    assert set(load(file("".join(cuts)), keep=CLEANING).items) == {"/a", "/b"}


def test_pages_that_name_a_client_are_masked(file):
    pages = ["/~ann/", "/annual", f"/who/at-{ANN}.html", f"/who?ip={BOB}&as=ann", "/v/1.2.3.4"]
    log = [line(user="ann"), line(address=BOB, user="annual", status=401), *map(line, pages)]
    log += [line("http://cy:secret@example.com/"), line("/ann.html")]
    log.append(line("/of/zo%C3%AB%40example.com", user=r"zo\xc3\xab@example.com"))
    assert set(load(file("".join(log)), keep="queries").items) == {
        "/a",
        "/~{user}/",
        "/{user}.html",
        "/of/{user}",
        "/annual",
        "/who/at-{address}.html",
        "/who?ip={address}&as={user}",
        "/v/1.2.3.4",
        "http://example.com/",
    }


@pytest.mark.parametrize("client", ["address", "user"])
def test_no_output_names_a_client(file, tmp_path, caplog, client):
    log = [line(f"/{n}", address=BOB, user="bobby") for n in range(40)]
    log += [line(f"/{n % 2}", 9000 * (n // 2), user="annie") for n in range(10)]
    path = file("".join(log) + f"{ANN} - annie [cut\n" + line("/annie", user="annie"))
    options = {"layout": "weblog", "client": client}
    data = bk.load(path, **options)
    bk.rules(data, min_count=2).write(tmp_path / "rules.parquet")
    shown = [
        bk.inspect(path, **options),
        bk.explain(path, "/0 => /1", **options),
        data.ids.to_list(),
        data.items.to_list(),
        caplog.text,
        pl.read_parquet_metadata(tmp_path / "rules.parquet"),
    ]
    assert "giant" in str(shown[0])
    assert not re.search(f"{ANN}|{BOB}|annie|bobby", " ".join(map(str, shown)))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("\n", {}, "the log is empty"),
        (f"{ANN},ann,/a\n", {}, "common or combined"),
        (line(agent=ROBOT), {}, "No request is left.*keep='robots'"),
        (line(), {"client": "user"}, "No request is left.*with no user"),
        (line(), {"client": "cookie"}, "client must be one of address, user"),
        (line(), {"keep": "images"}, "keep must be one of methods"),
        (line(), {"idle": "soon"}, "idle must be a length of time"),
        (line(), {"idle": "0m"}, "idle must be a length of time"),
        (line(), {"where": "status = 200"}, "where= does not apply to layout='weblog'"),
        (line(), {"separator": " "}, "separator= does not apply"),
        (line(), {"weight": [2]}, "weight= does not apply"),
    ],
)
def test_refusals(file, text, options, message):
    with pytest.raises(bk.BasketryError, match=message) as refusal:
        load(file(text), **options)
    assert ANN not in str(refusal.value)


@pytest.mark.parametrize("source", [line(), [line().strip()], [], [[ANN]], pl.DataFrame()])
def test_only_files_are_read(source):
    with pytest.raises(bk.BasketryError, match="takes a file") as refusal:
        load(source)
    assert ANN not in str(refusal.value)


def test_telling_a_log_from_other_text():
    assert is_weblog(line().encode())
    assert is_weblog(f"cut short\n{line(agent=None)}{line()}".encode())
    for other in "", "tea,jam\n", "a,b\n" * 3 + line(), line().replace("Mar", "xyz"):
        assert not is_weblog(other.encode())


def test_command_reads_standard_input():
    log = line("/a") + line("/b.css") + line()[:55] + "\\"
    options = ["--layout=weblog", "--keep=assets", "--idle=5m", "--min-count=1", "--min-size=2"]
    run = python("-m", "basketry", "itemsets", "-", *options, input=log)
    assert run.stdout.splitlines()[1].startswith('"[""/a"",""/b.css""]",1,1')
    assert "1 malformed line in standard input, first at line 3" in run.stderr


def test_a_client_is_one_from_any_port_and_is_hidden_in_any_spelling(file):
    line = '{} - ann [01/Mar/2024:10:00:00 +0000] "GET {} HTTP/1.1" 200 1\n'
    requests = [
        ("203.0.113.7:5123", "/ip/203.0.113.7"),
        ("::ffff:203.0.113.7", "/users/Ann/"),
        ("[::ffff:203.0.113.7]:80", "/w/User:ann?next=%2Fusers%2Fann"),
    ]
    path = file("".join(line.format(*request) for request in requests), "access.log")
    assert baskets_of(bk.load(path, layout="weblog", keep="queries")) == [
        {"/ip/{address}", "/users/{user}/", "/w/User:{user}?next=%2Fusers%2F{user}"}
    ]
    with pytest.raises(bk.OptionError, match="idle needs a unit"):
        bk.load(path, layout="weblog", idle=30)


def test_a_w3c_log(file):
    lines = [
        "#Software: Microsoft Internet Information Services 10.0",
        "#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status",
        "2024-01-01 10:00:00 GET /tea a=1 192.0.2.1 Mozilla/5.0+(X11) 200",
        "2024-01-01 10:00:01 GET /gone - 192.0.2.1 Mozilla/5.0+(X11) 404",
        "2024-01-01 10:00:02 GET /tea - 192.0.2.9 Googlebot/2.1 200",
        "2024-01-01 10:00:03 GET /cut",
        "#Fields: c-ip\tdate\ttime\tcs-uri-stem",
        "192.0.2.1\t2024-01-01\t10:05:00.250\t/jam",
        "192.0.2.1\t2024-01-01\t12:00:00\t/jam",
    ]
    path = file("\r\n".join(lines), "u_ex240101.log")
    with pytest.raises(bk.DataError, match="layout='weblog'"):
        bk.load(path)
    data = bk.load(path, layout="weblog", keep="queries")
    assert baskets_of(data) == [{"/tea?a=1", "/jam"}, {"/jam"}]
    assert f"Skipped 1 malformed line in {path}, first at line 6." in data.notes
    with pytest.raises(bk.DataError, match="lacks the field c-ip"):
        bk.load(file("#Fields: date time cs-uri-stem\n", "a.log"), layout="weblog")


def test_numbered_clients_hide_no_pages(file):
    request = '{} - - [01/Mar/2024:10:00:00 +0000] "GET /product/{} HTTP/1.1" 200 10\n'
    path = file(request.format(1, 2) + request.format(2, 1), "a.log")
    assert baskets_of(bk.load(path, layout="weblog")) == [{"/product/2"}, {"/product/1"}]
