"""Changes text in ways that keep most of its structure, so that a parser gets far into it."""

import gzip
import io
import re
import zipfile

_ODD_NUMBERS = """0 -0 1 -1 2 007 1.5 1,5 1,234 1.234,5 .5 5. 1e3 1e-320 5e-324 1e308 -1e308 1e999
inf -inf nan 0x1f 1_000 (3) 3- €5 5% −2 ٣ ² 45000.5 20240131 1700000000"""
NUMBERS = [
    *_ODD_NUMBERS.split(),
    *(
        str(sign * 2**bits - less)
        for bits in (31, 32, 53, 63)
        for sign in (1, -1)
        for less in (0, 1)
    ),
    *("9" * size for size in (12, 19, 20, 400, 5000)),
]
MARKS = [
    *",;|\t \"'\\{}[]()=<>@%#?*^$./:-+&\n\r\0\x0b\x1c\x85\xa0\u2028\ufeff\u0301İß茶😀",
    *(
        "",
        "\r\n",
        "\n\n",
        '""',
        "..",
        "=>",
        " @ ",
        "^.*$",
        "^x$",
        "NA",
        "null",
        "Total",
        "id",
        "true",
    ),
]
_ODD_VALUES = [None, True, 0, 1, -1, 7, 2**70, 0.5, float("nan"), "", [], {}]
_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)


def some(dice, chance, options):
    """Each option by that chance, with one of its values."""
    return {name: dice.choice(values) for name, values in options.items() if dice.random() < chance}


def mutated(dice, text, words=()):
    """After a few changes to tokens, cells, columns or lines. `words` are the syntax's own."""

    def word():
        return dice.choice(dice.choice([NUMBERS, MARKS, words or MARKS]))

    for _ in range(dice.choice([0, 1, 1, 1, 2, 2, 3, 6])):
        change = dice.choice([_token, _token, _token, _number, _cell, _column, _line])
        text = change(dice, text, word)[:300_000]
    return text


def encoded(dice, text):
    """Mostly as UTF-8, and sometimes as a damaged or foreign file would hold it."""
    way = dice.randrange(40)
    content = text.replace("\n", {0: "\r\n", 1: "\r"}.get(way, "\n")).encode()
    if way == 2:
        return text.encode(dice.choice(["utf-16", "utf-8-sig", "cp1252"]), "replace")
    if way in (3, 4):
        content = gzip.compress(content, 1, mtime=0)
    return damaged(dice, content) if way in (4, 5, 6) else content


def damaged(dice, content):
    """Cut short, or with other bytes in one place, which may make a huge number."""
    at = dice.randint(0, len(content))
    if dice.random() < 0.2:
        return content[:at]
    other = dice.choice([dice.randbytes(1), b"\xfe" * dice.randint(1, 5) + b"\x7f"])
    return content[:at] + other + content[at + len(other) :]


def mutated_xml(dice, text, words=()):
    """Mostly still well-formed: an attribute's value or a text changes, or a whole tag does."""
    if dice.random() < 0.1:
        return mutated(dice, text, words)
    for _ in range(dice.choice([1, 1, 2, 3])):
        if dice.random() < 0.2:
            tags = re.split(r"(<[^<>]*/>|<\w[^<>]*>[^<>]*</[^<>]*>)", text)
            text = "".join(_edit(dice, tags, lambda: ""))
        elif values := list(re.finditer(r'(?<==")[^"<>]+(?=")|(?<=>)[^<>\s][^<>]*', text)):
            start, end = (value := dice.choice(values)).span()
            new = dice.choice([mutated(dice, value[0], words), dice.choice(values)[0]])
            text = text[:start] + new.replace("<", "&lt;") + text[end:]
    return text[:300_000]


def mutated_zip(dice, content, pattern, change):
    """With one of its files changed, whose name matches the pattern."""
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        chosen = dice.choice([name for name in old.namelist() if re.search(pattern, name)])
        for name in old.namelist():
            part = old.read(name)
            new.writestr(zipfile.ZipInfo(name), change(part.decode()) if name == chosen else part)
    return out.getvalue()


def mutated_json(dice, value):
    """With one part, at any depth, left out, repeated or replaced."""
    if not (value and isinstance(value, list | dict)) or dice.random() < 0.1:
        text = mutated(dice, value) if isinstance(value, str) else dice.choice(NUMBERS)
        return dice.choice([text, text, [value], {"x": value}, *_ODD_VALUES])
    if isinstance(value, list):
        at = dice.randrange(len(value))
        new = dice.choice([[], [value[at]] * 2, [value[0]], *[[mutated_json(dice, value[at])]] * 3])
        return [*value[:at], *new, *value[at + 1 :]]
    key = dice.choice(list(value))
    if dice.random() < 0.2:
        return {name: part for name, part in value.items() if name != key}
    return value | {key: mutated_json(dice, value[key])}


def _edit(dice, parts, word):
    at, other = dice.randrange(len(parts)), dice.randrange(len(parts))
    if dice.random() < 0.02:  # Long runs show up work that grows faster than the text.
        run = "".join(parts[at : at + dice.randint(1, 2)]) or word()
        parts[at] = run * (dice.choice([70, 3000, 140_000]) // max(1, len(run)))
        return parts
    new = [[], [word()], [word()], [word(), parts[at]], [parts[at]] * 2, [parts[other]]]
    parts[at : at + 1] = dice.choice(new)
    return parts


def _token(dice, text, word):
    return "".join(_edit(dice, _TOKEN.findall(text) or [""], word))


def _number(dice, text, word):
    if found := list(re.finditer(r"\d+", text[:5000])):
        start, end = dice.choice(found).span()
        return text[:start] + dice.choice(NUMBERS) + text[end:]
    return text + word()


def _cell(dice, text, word):
    lines, mark = text.split("\n"), max(",;\t ", key=text.count)
    at = dice.randrange(len(lines))
    lines[at] = mark.join(_edit(dice, lines[at].split(mark), word))
    return "\n".join(lines)


def _column(dice, text, word):
    mark = max(",;\t ", key=text.count)
    rows = [line.split(mark) for line in text.split("\n")[:2000]]
    at, cells = dice.randrange(len(dice.choice(rows))), [word()[:30], word()[:30]]
    new = dice.choice([[[]], [cells[:1]], [cells[:1], cells[1:]], [cells]])
    for row in rows[dice.randrange(2) :]:
        if at < len(row):
            row[at : at + 1] = dice.choice(new)
    return "\n".join(map(mark.join, rows))


def _line(dice, text, word):
    lines = text.splitlines(keepends=True) or [""]
    if dice.random() < 0.2:
        return "".join(lines[: dice.randint(1, 3)])
    return "".join(_edit(dice, lines, lambda: word() + "\n"))
