"""One spelling for each web address."""

import re
from urllib.parse import quote, unquote

_ESCAPES = re.compile(r"(?:(?:%|\\x)[0-9a-fA-F]{2})+")  # Servers log a raw byte as \xe9.
_MEANINGFUL = "%/?#&=+;"

LOGIN = r"^([a-zA-Z][\w+.-]*://)[^/?#]*@"
"""A name and password before the host. The group is what precedes them."""
SESSION_ID = r"(?i);jsessionid=.*"


def without_query(url: str) -> str:
    return re.sub(SESSION_ID, "", url.partition("?")[0])


def readable(url: str) -> str:
    """Decode escapes unless that changes the meaning: /caf%c3%a9 is /café, but %2F stays."""
    return _ESCAPES.sub(_unescaped, url)


def _unescaped(escapes: re.Match[str]) -> str:
    text = unquote(escapes[0].replace("\\x", "%"), errors="surrogateescape")
    return "".join(
        c if c.isprintable() and c not in _MEANINGFUL else quote(c, "", errors="surrogateescape")
        for c in text
    )
