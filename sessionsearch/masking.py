"""Remove secrets and terminal escapes from text. RE2 keeps the time linear whatever the text holds."""

import re
from functools import cache
from typing import Any

import re2

MASK = b"[REDACTED]"

# Sequences that a terminal would obey, other control characters, and overrides of text direction.
CONTROLS = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]"
)

# A token starts a word, or follows an escaped line break in JSON that was printed as text.
START = r"(?:^|[^A-Za-z0-9]|\\[nrt])"
TOKENS = (
    r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{16,}",
    r"sk-[A-Za-z0-9]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"(?:gh[pousr]|hf|npm|gsk|whsec|r8|sbp|shp(?:at|ss)|do[opr]_v1|lin_api|ntn)_[A-Za-z0-9]{24,}",
    r"(?:github_pat_|glpat-|pypi-AgE|xai-|pplx-|ya29\.|GOCSPX-|hvs\.|AGE-SECRET-KEY-)[\w-]{20,}",
    r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"AIza[\w-]{30,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
)
KEY_ARMOUR = r"[A-Z ]*PRIVATE KEY[A-Z ]*-----"
# In each pattern the first group that took part is the secret.
CERTAIN = (
    rf"(?s)(-----BEGIN {KEY_ARMOUR}.*?-----END {KEY_ARMOUR})",
    # Output is often cut short, so a key may lack either end.
    rf"(-----BEGIN {KEY_ARMOUR}(?:[^A-Za-z]{{0,12}}(?:\\[nr])*[A-Za-z0-9+/=]{{16,}})+)",
    rf"((?:[A-Za-z0-9+/=]{{16,}}[^A-Za-z]{{0,12}})+[A-Za-z0-9+/=]*[^A-Za-z]{{0,12}}-----END {KEY_ARMOUR})",
    rf"{START}({'|'.join(TOKENS)})",
    r"hooks\.slack\.com/services/([\w/]{20,})",
    r"discord(?:app)?\.com/api/webhooks/([\w/-]{20,})",
)
VALUE = r"""(?:\\?"([^"\n\\]{3,})\\?"|'([^'\n]{3,})'|([^\s"'`,;&\\]{3,}))"""
NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license)[_-]?key(?:[_-]?base)?)"
)
# These may instead be a placeholder or code that refers to a secret.
LIKELY = (
    r"""://[^\s/:@"']*:([^\s/"']+)@""",
    r"""(?i)authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:bearer|basic|token) +([\w.~+/=-]{8,})""",
    r"(?i)bearer +([\w.~+/=-]*[0-9][\w.~+/=-]{15,})",
    rf"(?i)--[a-z-]*{NAME} +{VALUE}",
    r"""curl [^\n|;]*?(?:-u|--user) +["']?[^\s:]+:([^\s"']{3,})""",
)
ASSIGNED = rf"""(?i){NAME}\\?["']?\]?[ \t]*(?::=|=>|:[ \t]*str(?:ing)? *=|[:=])[ \t]*{VALUE}"""
PATTERNS = (CONTROLS, *CERTAIN, *LIKELY, ASSIGNED)

PLACEHOLDER = re.compile(rb"[<{\[(=:-]|\$(?:[{(]|[A-Za-z_]+$)|%[(\w]{1,2}$|[*.xX]+$|(?i:true|false|null|none|nil)\b")
CODE = re.compile(rb"[*&!]?[A-Za-z_][\w.:?]*[(\[{<]|[*&!]?[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+[!?)\]}]*$")
WORD = re.compile(rb"[*&!]?(?:[A-Za-z_.\x80-\xff-]+|\d{1,5})[!?:)\]}*]*$")
TYPE_NAME = re.compile(rb"(?i)(?:str|string|bytes|int|bool|any|text|optional|required|\w*(?:pass|pwd|secret)\w*)\W*$")


def clean(text: str) -> str:
    """The text without secrets, escapes or control characters."""
    data = text.encode(errors="replace")
    present = _detector().Match(data)
    if not present:
        return text
    if 0 in present:  # an escape in the middle of a secret must not hide it
        data = _compiled(CONTROLS).sub(b"", data.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        present = _detector().Match(data) or []
    for number in sorted(present):
        data = _masked(PATTERNS[number], data)
    return data.decode()


def _masked(pattern: str, data: bytes) -> bytes:
    kept: list[bytes] = []
    position = 0
    for match in _compiled(pattern).finditer(data):
        group = match.lastindex
        start, end = match.span(group)
        value = data[start:end]
        if pattern not in CERTAIN and PLACEHOLDER.match(value):
            continue
        if (pattern == ASSIGNED or group == 3) and not _is_literal(
            data[match.start() : start], value, data[end : end + 1]
        ):
            continue
        kept += (data[position:start], MASK)
        position = end
    return b"".join((*kept, data[position:]))


def _is_literal(before: bytes, value: bytes, after: bytes) -> bool:
    """Whether an assigned value is the secret itself, rather than code or a sentence about one."""
    is_password = b"pass" in before.lower() or b"pwd" in before.lower()
    if before.endswith((b'"', b"'")):
        return is_password or (b" " not in value and len(value) >= 6)
    if CODE.match(value):
        return False
    if not WORD.match(value):
        return True
    # A plain word is a secret only where settings are written: NAME=word, or `password: word` ending its line.
    if before.endswith(b"=") and before.isupper():
        return is_password or len(value) >= 6
    return is_password and after in (b"", b"\n", b"&") and not before.endswith(b"= ") and not TYPE_NAME.match(value)


@cache
def _detector() -> Any:
    """Says in one pass which patterns occur, so that most text is read only once."""
    patterns = re2.Set.SearchSet()
    for pattern in PATTERNS:
        patterns.Add(pattern.encode())
    patterns.Compile()
    return patterns


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode())
