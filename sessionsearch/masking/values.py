"""Tell a secret from a placeholder, code or prose that stands where a secret could."""

import re
from typing import NamedTuple

MASK = b"[REDACTED]"
PASSWORD_ABROAD = (
    "passwort|kennwort|wachtwoord|mot de passe|contraseña|senha|hasło|пароль|密码|密碼|パスワード|비밀번호"
)

PLACEHOLDER = re.compile(
    rb"\[REDACTED\]|\$(?:[{(]|[A-Za-z_]+$|[A-Z_\d]+$)|%[(\w]{1,2}$|%[A-Z_]+%$|urn:|[),]+\s| [+%|.]+ "
    rb"|(?:[*.xX]|\xe2\x80[\xa2\xa6])+$|(?i:true|false|null|none|nil)(?![\w-])"
)
PUNCTUATION = tuple(bytes([character]) for character in b"<{[(=:-")
RANDOM = re.compile(rb"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])\S{11,}[^\s>}\])]$")
LETTERS_AND_DIGITS = re.compile(rb"(?=.*\d)(?=.*[A-Za-z])[!-~]{6,}$")
CODE = re.compile(rb"[*&!]?[A-Za-z_][\w.:?]*[(\[{<]|[*&!]?[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+[!?)\]}]*$")
STRAY_BRACKET = re.compile(rb"""[()\[\]{}<>][^()\[\]{}<>"'.][^()\[\]{}<>"']*$""")
WORD = re.compile(rb"[*&!]?(?:[A-Za-z_.\x80-\xff-]+|\d{1,5})[!?:)\]}*]*$")
UNSPACED_SCRIPT = re.compile(rb"[\xe3-\xe9]")  # in Chinese and Japanese, what looks like a word is a sentence
LOCATION = re.compile(rb"\w+://|~/|\.{0,2}(?:/[a-z\d_.-]+){2,}$")
CONSTANT = re.compile(rb"0x|[A-Z\d]+(?:_[A-Z\d]+)+$")
TYPE_NAME = re.compile(rb"(?i)(?:str|string|bytes|int|bool|any|text|optional|required)\W*$")
SECRET_VARIABLE = re.compile(
    rb"(?=.*(?i:pass|pwd|secret))(?:\w*(?:_|[a-z][A-Z])\w*|(?i:pass(?:word|wd|phrase)?|pwd)|\w+})\W*$"
)
END_OF_SETTING = re.compile(rb"[ \t]*(?:\n|\Z)|&|[ \t]+#|[ ;]\w+=|\xef\xbc\x8c|\xe3\x80\x82")
NEXT_SETTING = re.compile(rb"[&;,][\w.-]+=")
NEXT_SECRET = re.compile(rb"(?i)[&;,][\w.-]*(?:pass\w*|secret|token|key) ?[:=]")
DESCRIBES_A_SECRET = re.compile(
    rb"(?i)[_-](?:id|ids|name|type|kind|file|path|dir|ur[il]|arn|ref|env|var|header|prefix|hash|digest|sha\d*|algo\w*"
    rb"|version|model|format|pattern|regex|re|at|time|ttl|timeout|expir\w+|lifetime|source|limit|count|budget|address)[^a-z]"
)
NO_ANSWER = re.compile(rb"(?i)(?:yes|skip|later|default|unknown|generate|random|env|other|cancel|n/a)\W*$")


class Candidate(NamedTuple):
    before: bytes
    """The name or command that the rule found, up to the value."""
    value: bytes
    after: bytes

    @property
    def is_quoted(self) -> bool:
        return self.before.rstrip().endswith((b'"', b"'"))

    @property
    def is_password(self) -> bool:
        return bool(re.search(f"pass|pwd|{PASSWORD_ABROAD}", self.before.decode(errors="ignore").lower()))

    @property
    def is_environment_variable(self) -> bool:
        return bool(re.search(rb"[A-Z]{3}(?![A-Za-z])", self.before))


def is_filled_in(found: Candidate) -> bool:
    """Whether there is a value at all, rather than a placeholder or a mask."""
    value = found.value
    return not PLACEHOLDER.match(value) and (not value.startswith(PUNCTUATION) or bool(RANDOM.match(value)))


def is_random(found: Candidate) -> bool:
    return bool(RANDOM.match(found.value)) and MASK not in found.value and not LOCATION.match(found.value)


def has_letters_and_digits(found: Candidate) -> bool:
    return is_filled_in(found) and bool(LETTERS_AND_DIGITS.match(found.value))


def is_not_a_port(found: Candidate) -> bool:
    """Whether `a:b/c@d` in a URL holds a password, rather than a port or a drive and then a path."""
    is_port = re.match(rb"(?:\d{1,5}|(?i:port))/", found.value) and re.match(rb"http|ws|ssh|docker|oci", found.before)
    return is_filled_in(found) and not is_port and not found.before.startswith(b"file:")


def is_argument(found: Candidate) -> bool:
    """Whether what follows an option is its value, rather than its description."""
    return is_filled_in(found) if found.is_quoted else is_literal(found)


def is_answer(found: Candidate) -> bool:
    """Whether a one-word answer to a request for a secret gives it."""
    if found.is_password:
        return is_filled_in(found) and not NO_ANSWER.match(found.value) and not UNSPACED_SCRIPT.match(found.value)
    return has_letters_and_digits(found) and len(found.value) >= 8


def is_literal(found: Candidate) -> bool:
    """Whether an assigned value is the secret itself, rather than code or a sentence about one."""
    value = found.value
    if not is_filled_in(found):
        return False
    if found.is_quoted:
        is_regex = found.before.endswith((b'r"', b"r'"))
        return found.is_password or (b" " not in value and len(value) >= 6 and not is_regex)
    if CODE.match(value):
        return any(len(part) >= 24 and RANDOM.match(part) for part in value.split(b"."))  # a token with dots in it
    if WORD.match(value):
        return _is_secret_word(found)
    return b" key" not in found.before.lower() or (has_letters_and_digits(found) and not LOCATION.match(value))


def is_secret_default(found: Candidate) -> bool:
    """Whether the second argument of a call like `getenv("API_KEY", "...")` is a secret, rather than another name."""
    return is_literal(found) and (found.is_environment_variable or found.is_password or has_letters_and_digits(found))


def _is_secret_word(found: Candidate) -> bool:
    """A plain word is a secret only where settings are written: NAME=word, or `password: word` and no more."""
    before, value, after = found
    if found.is_environment_variable and before.endswith(b"="):
        return found.is_password or len(value) >= 6
    if not found.is_password or before.endswith(b"= ") or TYPE_NAME.match(value) or UNSPACED_SCRIPT.match(value):
        return False
    is_variable = value.endswith(b")") or (SECRET_VARIABLE.match(value) and not found.is_environment_variable)
    is_last_in_string = before.endswith(b"=") and after.startswith((b'"', b"'"))
    return not is_variable and bool(END_OF_SETTING.match(after) or is_last_in_string)


def is_whole_setting(found: Candidate) -> bool:
    """Whether all up to the next space is the secret, with any punctuation that would end a value in code."""
    before, value, after = found
    if not is_filled_in(found) or WORD.match(value) or re.match(rb"\$\w+\W", value):
        return before.endswith(b"PASS=") and value.isalpha() and is_filled_in(found)
    if CODE.match(value) and (after.startswith(b",") or not STRAY_BRACKET.search(value)):
        return False
    if NEXT_SECRET.search(value + after[:2]):  # masking its name would hide it from the other rules
        return False
    if found.is_environment_variable and before.endswith(b"="):
        return not re.match(rb"\d{1,5}[,;&]", value)
    is_one_word = (
        len(value) <= 100 and not NEXT_SETTING.search(value) and not re.search(rb"""[."']|[)\]}>]\W*$""", value)
    )
    return is_one_word and has_letters_and_digits(found) and (found.is_password or is_random(found))


def is_secret_despite_suffix(found: Candidate) -> bool:
    """Whether a name like DB_PASSWORD_EU holds a secret, where PASSWORD_FILE or token_id only describes one."""
    if DESCRIBES_A_SECRET.search(found.before) or LOCATION.match(found.value) or not is_literal(found):
        return False
    if found.is_environment_variable and not CONSTANT.match(found.value):
        return has_letters_and_digits(found) and (found.is_password or len(found.value) >= 16)
    return is_random(found)
