"""A web server's log as sessions, each a basket of pages.

No address or user name leaves this module: serial numbers take their place.
"""

import re
from collections.abc import Iterator

import polars as pl

from basketry.errors import DataError
from basketry.feedback import plural
from basketry.options.reading import Reading
from basketry.readers.encode.attributes import AttributeSource, RowAttributes
from basketry.readers.encode.batch import Batch, Order
from basketry.readers.formats.weblog import Log, read_log
from basketry.readers.sources import Source
from basketry.readers.values.urls import LOGIN, SESSION_ID, readable
from basketry.runtime.context import notes

_USUAL_IDLE = 30 * 60 * 10**6  # Microseconds.

_PROXY = 3  # More browsers for each address, on average, suggest a proxy.
_LETTERS_AT_ONCE = 1 << 22
_NOBODY = ["-", '""']
_ASSET = (
    r"(?i)^[^?]*\.(a?png|jpe?g|gif|webp|avif|svgz?|ico|cur|bmp|tiff?|heic|css|less|scss|xslt?"
    r"|[cm]?js|map|wasm|swf|webmanifest|woff2?|[ot]tf|eot|mp[34]|m4[asv]|m3u8|webm|og[agv]|wav)"
    r"(?:[?;&]|$)"
)
_ROBOT = (
    r"bot|crawl|spider|slurp|scrap|fetch|archiver|feed|rss|preview|monitor|uptime|checker|probe"
    r"|validator|scanner|headless|phantomjs|lighthouse|nutch|zgrab|nmap|nikto|sqlmap|masscan"
    r"|mediapartners|googleother|facebookexternalhit|python|libwww-perl|http-?client|okhttp|axios"
    r"|^(curl|wget|java|ruby|php|node|postman)"
    r"|https?://|\w@[\w-]+\.[a-z]"  # Only robots give a contact address.
)
_IPV4 = r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}"
_SERIAL = r"^[0-9]{1,7}$"  # A longer number may be an address, written as one.
_SEGMENT, _STEM = r"[^/?&=;,~\[\]]+", r"[^/?&=;,~.@:]+"
_ESCAPED = "%2F|%3[ABDF]|%26|%40"  # Separators, as they stand in a query's value.


def session_batches(source: Source, reading: Reading) -> Iterator[Batch]:
    requests = cleaned_requests(source, reading)
    times = requests.select(pl.col("time").dt.replace_time_zone(None))
    in_utc = AttributeSource(lambda rows: rows.with_columns(clock="time"), place=str)
    attributes = RowAttributes(times, in_utc) if reading.period else None
    order = Order.of(requests["session"], requests["time"].dt.epoch("us"))
    yield Batch(requests["page"], keys=requests["session"], attributes=attributes, order=order)


def cleaned_requests(source: Source, reading: Reading) -> pl.DataFrame:
    """The requests that cleaning leaves: session, time (in UTC) and page, by session and time.

    Sessions are numbered from 1, in the order in which they start.
    """
    reading.check_format("log", "a web log")
    client, idle = reading.client or "address", reading.idle or _USUAL_IDLE
    log = read_log(source.start_reading(), reading)
    pages = _spelled(log.values["page"])
    kept = _clean(log, pages, client, reading)
    if "queries" not in reading.keep:
        notes().count("Stripped", kept["has_query"].sum(), "query string", "(keep='queries').")
        pages = pages.str.replace(SESSION_ID, "")
    if client == "address" and kept["agent"].n_unique() > _PROXY * kept["address"].n_unique():
        notes().say("Each address has many browsers. If it is a proxy's, its visitors are merged.")
    used = kept["page"].unique()
    pages.scatter(used, _without_clients(pages.gather(used), log))
    requests = _in_sessions(kept.select("time", "page", client=client), idle)
    sessions = plural(requests["session"][-1], "session")
    notes().say(f"Kept {len(kept):,} of {plural(len(log.lines), 'request')}, in {sessions}.")
    return requests.with_columns(page=pages.gather(requests["page"]))


def _spelled(pages: pl.Series) -> pl.Series:
    escaped = pages.str.contains(r"%|\\x").arg_true()
    pages = pages.str.replace(LOGIN, "${1}")
    plain = pl.Series(map(readable, pages.gather(escaped)), dtype=pl.String)
    return pages.scatter(escaped, plain).str.strip_chars()


def _clean(log: Log, pages: pl.Series, client: str, reading: Reading) -> pl.DataFrame:
    """Each line that is dropped counts once, under the first reason that fits it."""
    lines, status = log.lines, log.lines["status"]
    reasons = [
        ("methods", "with a method other than GET", ~lines["get"]),
        ("statuses", "answered with neither 2xx nor 304", (status // 100 != 2) & (status != 304)),
        ("assets", "for images, scripts and the like", pages.str.contains(_ASSET)[lines["page"]]),
        ("robots", "from robots", _from_robots(log, pages)),
        (None, "for no page", (pages == "")[lines["page"]]),
    ]
    if client == "user":
        reasons.append((None, "with no user", log.values["user"].is_in(_NOBODY)[lines["user"]]))
    wanted = pl.repeat(True, len(lines), eager=True)
    for kind, reason, fits in reasons:
        if kind not in reading.keep:
            remedy = f" (keep={kind!r})" if kind else ""
            notes().count("Dropped", (wanted & fits).sum(), "request", f"{reason}{remedy}.")
            wanted &= ~fits
    if not wanted.any():
        raise DataError(" ".join(["No request is left after cleaning.", *notes()]))
    return lines.filter(wanted)


def _from_robots(log: Log, pages: pl.Series) -> pl.Series:
    """A robot says what it is, or asks for robots.txt. Others at its address are not robots."""
    lines = log.lines
    agents = log.values["agent"].str.to_lowercase().str.replace("cubot", "")  # A make of phone.
    visitors = lines["address"].cast(pl.Int64) * len(agents) + lines["agent"]
    polite = visitors.filter(pages.str.contains(r"^/robots\.txt(\?|$)")[lines["page"]]).unique()
    return agents.str.contains(_ROBOT)[lines["agent"]] | visitors.is_in(polite.implode())


def _without_clients(pages: pl.Series, log: Log) -> pl.Series:
    """A page such as /users/ann would give away what the serial numbers hide."""
    # Anybody can try any name, so one that only ever got a 401 is no real user.
    users = log.values["user"][log.lines["user"].filter(log.lines["status"] != 401).unique()]
    # An anonymised log numbers its clients. /product/2 then says nothing of client 2.
    addresses = log.values["address"].filter(~log.values["address"].str.contains(_SERIAL))
    hidden = _hide(pages, _IPV4, addresses, "{address}")
    hidden = _hide(hidden, _SEGMENT, addresses, "{address}")
    for pattern in _SEGMENT, _STEM:
        hidden = _hide(hidden, pattern, _spelled(users), "{user}")
    notes().count(
        "Hid a client's address or name in", (hidden != pages).sum(), "page", "of the log."
    )
    return hidden


def _hide(pages: pl.Series, pattern: str, secrets: pl.Series, mask: str) -> pl.Series:
    """Mask each match of the pattern that is one of the secrets, in any letter case."""
    secrets = secrets.filter(~secrets.is_in(_NOBODY)).str.to_lowercase()
    if secrets.is_empty():
        return pages
    # A few pages at a time, as their parts take many times their size.
    groups = pages.str.len_bytes().cast(pl.Int64).cum_sum() // _LETTERS_AT_ONCE
    listed = pages.to_frame("page").with_row_index().with_columns(group=groups)
    found = pl.concat(_parts_among(few, pattern, secrets) for few in listed.partition_by("group"))
    rows, known = found["index"].unique(), set(found["part"])

    def masked(text: str) -> str:
        return re.sub(pattern, lambda m: mask if m[0].lower() in known else m[0], text)

    hidden = ("".join(map(masked, re.split(f"({_ESCAPED})", masked(page)))) for page in pages[rows])
    return pages.clone().scatter(rows, pl.Series(hidden, dtype=pl.String))


def _parts_among(pages: pl.DataFrame, pattern: str, secrets: pl.Series) -> pl.DataFrame:
    # A name may hold an escape too, so both ways to cut a page are tried.
    text = pl.concat_str("page", pl.col("page").str.replace_all(_ESCAPED, "/"), separator="/")
    parts = pages.select("index", part=text.str.to_lowercase().str.extract_all(pattern))
    parts = parts.explode("part", empty_as_null=False)
    return parts.filter(pl.col("part").is_in(secrets.implode())).unique()


def _in_sessions(requests: pl.DataFrame, idle: int) -> pl.DataFrame:
    """Requests of the same second stay in the order of their lines."""
    client, time = pl.col("client"), pl.col("time").dt.epoch("us")
    starts = client.ne_missing(client.shift()) | (time.diff() > idle)
    return (
        requests.sort("time", maintain_order=True)
        .with_row_index("row")
        .sort("client", maintain_order=True)
        .with_columns(first_row=pl.when(starts).then("row").forward_fill())
        .sort("first_row", maintain_order=True)
        .select((pl.col("first_row").rle_id().cast(pl.Int64) + 1).alias("session"), "time", "page")
    )
