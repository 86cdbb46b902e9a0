"""Remove secrets and terminal escapes from text. RE2 keeps the time linear whatever the text holds."""

import re
from functools import cache
from typing import Any

MASK = b"[REDACTED]"

# Sequences that a terminal would obey, other control characters, and overrides of text direction.
CONTROLS = (
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]P_^][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[()][0-9A-B]"
    "|[\\x00-\\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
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
    r"(?:AKIA|ASIA)[A-Z0-9]{16,}",
    r"AIza[\w-]{30,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
)
KEY_ARMOUR = r"[A-Z ]*PRIVATE KEY[A-Z ]*-----"
KEY_END = f"-----END {KEY_ARMOUR}"
KEY_TAIL = rf"((?:[A-Za-z0-9+/=]{{16,}}[^A-Za-z]{{0,12}})+[A-Za-z0-9+/=]*[^A-Za-z]{{0,12}}{KEY_END})"
# In each pattern the first group that took part is the secret.
CERTAIN = (
    rf"(?s)(-----BEGIN {KEY_ARMOUR}.*?{KEY_END})",
    # Output is often cut short, so a key may lack either end.
    rf"(-----BEGIN {KEY_ARMOUR}(?:[^A-Za-z]{{0,12}}(?:\\[nr])*[A-Za-z0-9+/=]{{16,}})+)",
    KEY_TAIL,
    rf"{START}({'|'.join(TOKENS)})",
    r"hooks\.slack\.com/services/([\w/]{20,})",
    r"discord(?:app)?\.com/api/webhooks/([\w/-]{20,})",
)
VALUE = r"""(?:\\?"((?:[^"\n\\]|\\[^"\n]){3,})\\?"|'([^'\n]{3,})'|`?([^\s"'`,;&\\]{3,}))"""
NAME = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|[_;-]pwd|_auth|secret|token|credentials?"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license)[_-]?key(?:[_-]?base)?|key-data)"
)
# These may instead be a placeholder or code that refers to a secret.
LIKELY = (
    r"""://[^\s/:@"']*:([^\s/"']+)@""",
    r"""(?i)authorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:bearer|basic|token) +([\w.~+/=-]{8,})""",
    r"(?i)bearer +([\w.~+/=-]*[0-9][\w.~+/=-]{15,})",
    rf"(?i)--[a-z-]*{NAME} +{VALUE}",
    r"""curl [^\n|;]*?(?:-u|--user) +["']?[^\s:]+:([^\s"']{3,})""",
    r"""(?:mysql[a-z]*|mariadb) (?:[^\n|;&]*? )?-p["']?([^\s"']{4,})""",
    r"""(?i)cookie: +((?:[\w.-]+=[^\s"';]*; )*[\w.-]+=[^\s"']{12,}(?: [\w.-]+=[^\s"']+)*)""",
    r"(?i)<password>([^<\n]{3,})</",
    r"[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{20,})",
)
IS = r"""(?:\\?["']|`|\*\*)?\]?[ \t]*(?::=|=>|:[ \t]*str(?:ing)? *=|:\*\* |[:=])[ \t]*"""
ASSIGNED = rf"(?i){NAME}{IS}{VALUE}"
# Most things called a key are not secret, so this one needs a value that looks random.
ANY_KEY = r"""(?:_KEY["']? *[:=] *["']?|"auth": *")([A-Za-z0-9+_=-][A-Za-z0-9+/_=-]{23,})"""
PATTERNS = (CONTROLS, *CERTAIN, *LIKELY, ASSIGNED, ANY_KEY)
LONGEST_NON_SECRET = 200
"""Only this much of a value is examined, which keeps the time linear."""

PLACEHOLDER = re.compile(
    rb"\[REDACTED\]|\$(?:[{(]|[A-Za-z_]+$|[A-Z_\d]+$)|%[(\w]{1,2}$|%[A-Z_]+%$|urn:"
    rb"|(?:[*.xX]|\xe2\x80[\xa2\xa6])+$|(?i:true|false|null|none|nil)\b"
)
PUNCTUATION = tuple(bytes([character]) for character in b"<{[(=:-")
RANDOM = re.compile(rb"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])\S{11,}[^\s>}\])]$")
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
        # `re` is far quicker at many short matches, and no match of this pattern can run past the next escape.
        data = re.sub(CONTROLS, "", text.replace("\r\n", "\n").replace("\r", "\n")).encode(errors="replace")
        present = _detector().Match(data) or []
    for number in sorted(present):
        data = _masked(PATTERNS[number], data)
    return data.decode()


def _masked(pattern: str, data: bytes) -> bytes:
    kept: list[bytes] = []
    copied = position = 0
    while match := _compiled(pattern).search(data, position):
        start, end = match.span(match.lastindex)
        value = data[start : min(end, start + LONGEST_NON_SECRET)]
        if pattern in CERTAIN:
            is_secret = True
        elif pattern == ANY_KEY:
            is_secret = bool(RANDOM.match(value))
        elif pattern == ASSIGNED or match.lastindex == 3:
            before = data[match.start() : start]
            is_secret = not _is_placeholder(value) and _is_literal(before, value, data[end : end + 1])
        else:
            is_secret = not _is_placeholder(value)
        if is_secret:
            kept += (data[copied:start], MASK)
            copied = position = end
        else:  # it may hold an assignment itself, as in `credentials: password: ...`
            position = max(start, end - LONGEST_NON_SECRET)
    return b"".join((*kept, data[copied:]))


def _is_placeholder(value: bytes) -> bool:
    return bool(PLACEHOLDER.match(value)) or (value.startswith(PUNCTUATION) and not RANDOM.match(value))


def _is_literal(before: bytes, value: bytes, after: bytes) -> bool:
    """Whether an assigned value is the secret itself, rather than code or a sentence about one."""
    is_password = b"pass" in before.lower() or b"pwd" in before.lower()
    if before.endswith((b'"', b"'")):
        return is_password or (b" " not in value and len(value) >= 6)
    if CODE.match(value):
        return any(len(part) >= 24 and RANDOM.match(part) for part in value.split(b"."))  # a token with dots in it
    if not WORD.match(value):
        return True
    # A plain word is a secret only where settings are written: NAME=word, or `password: word` ending its line.
    if before.endswith(b"=") and before.isupper():
        return is_password or len(value) >= 6
    return is_password and after in (b"", b"\n", b"&") and not before.endswith(b"= ") and not TYPE_NAME.match(value)


@cache
def _detector() -> Any:
    """Says in one pass which patterns may occur, so that most text is read only once."""
    import re2  # every reader imports this module, and most commands mask nothing

    options = re2.Options()
    options.max_mem = 32 << 20  # with less, it keeps discarding and remaking its states
    patterns = re2.Set.SearchSet(options)
    for pattern in PATTERNS:
        # A key's tail can start in any word, and following all of those would double the time.
        patterns.Add((KEY_END if pattern == KEY_TAIL else pattern).encode())
    patterns.Compile()
    return patterns


@cache
def _compiled(pattern: str) -> Any:
    import re2

    return re2.compile(pattern.encode())
