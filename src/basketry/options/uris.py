"""Connection URIs, and keeping their passwords out of sight."""

import os
import re
from urllib.parse import quote, unquote

_HIDDEN = "***"
# A Path has made one slash of two. Settings such as "host=db password=x" count too.
_URI = re.compile(r"(?i)^[a-z][\w+.:-]+:/|\b(?:password|pwd)\s*=")

# Each has what comes before a password, and then the password. If one was not percent-encoded,
# its end is in doubt. So connecting takes the likeliest end, and hiding takes the last possible.
_USER = r"^([^/]*/+[^:/?]*:)"
_LIKELIEST = rf"(?s){_USER}((?:(?!\?\w+=).)*)(?=@)", r"(?s)([?&]\w*password=)(.*?)(?=&\w+=|$)"
_WIDEST = rf"(?s){_USER}(.*)(?=@)", r"(?is)((?:password|pwd)\s*=)(.*)"


def is_uri(name: object) -> bool:
    if not isinstance(name, str | os.PathLike):
        return False
    return bool(_URI.search(str(name))) and not os.path.lexists(name)


def with_encoded_password(uri: str) -> str:
    """A driver would take part of a password such as p@ss for a host, and look that up."""
    for pattern in _LIKELIEST:
        uri = re.sub(pattern, lambda found: found[1] + _encoded(found[2]), uri)
    return uri


def masked(uri: str) -> str:
    """The URI with stars for all that may be its password."""
    spans = sorted(found.span(2) for found in _passwords(uri, _WIDEST))
    shown, done = "", 0
    for start, end in spans:
        shown += uri[done:start] + _HIDDEN if start > done else ""
        done = max(done, end)
    return shown + uri[done:]


def without_password(message: str, uri: str) -> str:
    """A message from other code, which may quote the URI, its password, or a part of that."""
    message = message.replace(uri, masked(uri))
    written = [found[2] for found in _passwords(uri, _WIDEST + _LIKELIEST) if found[2]]
    forms = {form for own in written for form in (own, unquote(own), _encoded(own))}
    for form in sorted(forms, key=len, reverse=True):
        message = re.sub(rf"(?<!\w){re.escape(form)}(?!\w)", _HIDDEN, message)
    for quoted in re.findall(r'"([^"]+)"', message):
        if any(quoted in form for form in forms):
            message = message.replace(f'"{quoted}"', f'"{_HIDDEN}"')
    return message


def _passwords(uri: str, patterns: tuple[str, ...]) -> list[re.Match[str]]:
    return [found for pattern in patterns for found in re.finditer(pattern, uri)]


def _encoded(password: str) -> str:
    """What is percent-encoded already stays as it is."""
    return re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", quote(password, "%", errors="surrogateescape"))
