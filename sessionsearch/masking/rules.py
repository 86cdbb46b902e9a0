"""The places where secrets stand, as RE2 patterns."""

from collections.abc import Callable
from typing import NamedTuple

from sessionsearch.masking import values


class Rule(NamedTuple):
    pattern: str
    """The one group that takes part in a match is the candidate."""
    is_secret: Callable[[values.Candidate], bool] = lambda _: True
    hint: str = ""
    """Something simpler that occurs wherever the rule finds a secret, which the detector seeks instead."""


BEGIN, END = (f"-----{edge} [A-Z ]*PRIVATE KEY[A-Z ]*-----" for edge in ("BEGIN", "END"))
BASE64 = "[A-Za-z0-9+/=]"
BREAK = r"[^A-Za-z\n]*(?:\n|(?:\\r)?\\n)"
PREFIX = r"(?:[^\n\\]|\\[^n\n])*?"  # what grep or a log puts before each line
KEY_HEADERS = rf"(?:{BREAK}{PREFIX}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*)*(?:{BREAK}{PREFIX})?"
PRIVATE_KEYS = (
    Rule(rf"(?s)({BEGIN}.*?{END})", hint=END),
    # Output is often cut short, so a key may lack either end.
    Rule(
        rf"(?m)({BEGIN}{KEY_HEADERS}(?:{BREAK}{PREFIX}{BASE64}{{40,}})+(?:{BREAK}{PREFIX}{BASE64}{{16,}}\W*?$)?)",
        hint=BEGIN,
    ),
    Rule(rf"({BEGIN}(?:[^A-Za-z]{{0,12}}(?:\\[nr])*{BASE64}{{16,}})+)", hint=BEGIN),
    Rule(rf"((?:{BASE64}{{40,}}{BREAK}{PREFIX})*{BASE64}{{16,}}(?:{BREAK}{PREFIX}){{1,2}}{END})", hint=END),
    Rule(rf"((?:{BASE64}{{16,}}[^A-Za-z]{{0,12}})+{BASE64}*[^A-Za-z]{{0,12}}{END})", hint=END),
)

# A token starts a word, or follows an escape that was printed as text: \n, \u003d, %3D or a colour.
START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|(?:%|%25|\\x|\\u00)[0-9A-Fa-f]{2}|\[[0-9;]*[mK])"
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
PROVIDERS = (
    Rule(rf"{START}({'|'.join(TOKENS)})"),
    Rule(r"hooks\.slack\.com/services/([\w/]{20,})"),
    Rule(r"discord(?:app)?\.com/api/webhooks/([\w/-]{20,})"),
    Rule(r"\d{6}:(AA[\w-]{30,})", hint=r"\d:AA"),  # a Telegram bot
)

PASSWORD = rf"(?:pass(?:word|wd|phrase)|[_-]pass|[_;-]pwd|{values.PASSWORD_ABROAD})"
STEM = (
    rf"(?:{PASSWORD}|_auth|secret|token|credentials?|key-data|密钥|令牌"
    r"|(?:api|access|secret|private|account|signing|encryption|master|license)[_ -]?key(?:[_-]?base)?)"
)
VARIANT = r"(?:prod(?:uction)?|dev(?:elopment)?|stag(?:e|ing)|test|qa|local|live|old|new|backup|admin|root|v?\d+)"
NAME = rf"{STEM}(?:[_-]{VARIANT})*"
QUOTE = r"""\\?["']"""
QUOTED = (
    r"""(?:(?:[bru]|br|rb)?(?:"{3}\s*([^"\s][^"\n]{2,})\s*"{3}|'{3}\s*([^'\s][^'\n]{2,})\s*'{3}"""
    r"""|"((?:[^"\n\\]|\\[^\n]){3,})"|\\?"((?:[^"\n\\]|\\[^"\n]){3,})\\?"|'([^'\n]{3,})'))"""
)
VALUE = rf"""(?:{QUOTED}|`?([^\s"'`,;&\\，。；]{{3,}}))"""
ARGUMENT = rf"""(?:{QUOTED}|([^\s"'`\\]{{2,}}[^\s"'`\\;]))"""
# Up to white space, short of a closing quote, a printed line break and the punctuation that ends a statement.
UNBROKEN = r"""([^\s"'`\\](?:[^\s"'`\\]|["'][A-Za-z0-9]|\\[^\snrt"'])+[^\s"'`\\,;&])"""
RANDOM = r"([A-Za-z0-9][\w+/=!@#$%^*-]{11,})"
IS = rf"(?:{QUOTE}|`|\*\*)?\]?[ \t]*(?::=|=>|:[ \t]*str(?:ing)? *=|[:：]\*\* ?|[:=：])[ \t]*"
OPTIONS = r"(?:[^\n|;&]*? )?"

REQUESTS = (
    Rule(r"""://[^\s/:@"']*:([^\s/"']+)@""", values.is_filled_in),
    Rule(r"""\w+://[\w.%+-]*:([^\s"'@]*/[^\s"'@]*)@[\w\[]""", values.is_not_a_port, r"""://[\w.%+-]*:[^\s"'@]*@"""),
    Rule(
        r"(?:https?|wss?|rediss?|nats)://([\w%=+.-]{16,})(?::|:x-oauth-basic)?@",
        values.has_letters_and_digits,
        r"://[\w%=+.:-]*@",
    ),
    Rule(r"[?&](?:sig|X-Amz-Signature|X-Goog-Signature)=([\w%+/=-]{20,})", values.is_filled_in),
    Rule(
        rf"(?i)authorization(?:{QUOTE})?[ \t]*[:=][ \t]*(?:{QUOTE})?(?:bearer|basic|token) +([\w.~+/=-]{{8,}})",
        values.is_filled_in,
    ),
    Rule(r"(?i)bearer +([\w.~+/=-]*[0-9][\w.~+/=-]{15,})", values.is_filled_in),
    Rule(
        r"""(?i)(?:cookie:| (?:-b|--cookie)) +["']?"""
        r"""((?:[\w.-]+=[^\s"';]*; )*[\w.-]+=[^\s"']{12,}(?: [\w.-]+=[^\s"']+)*)""",
        values.is_filled_in,
    ),
)
COMMANDS = (
    Rule(rf"(?i)--[a-z-]*{NAME} +{VALUE}", values.is_argument, rf"(?i)--[a-z-]*{NAME} "),
    Rule(r"""curl [^\n|;]*?(?:-u|--user) +["']?[^\s:]+:([^\s"']{3,})""", values.is_filled_in, r"(?:-u|--user) +\S+:"),
    Rule(
        rf"""(?:mysql[a-z]*|mariadb) {OPTIONS}-p["']?([^\s"']{{4,}})""", values.is_filled_in, "(?:mysql[a-z]*|mariadb) "
    ),
    Rule(rf"sshpass +(?:-[^p\s]\S* +)*-p *{ARGUMENT}", values.is_filled_in, "sshpass "),
    Rule(
        rf"(?:(?:docker|podman|registry|\baz|\boc) login|mongo(?:sh|dump|restore)) {OPTIONS}-p[ =]*{ARGUMENT}",
        values.is_filled_in,
        "(?:docker|podman|registry|az|oc) login |mongo(?:sh|dump|restore) ",
    ),
    Rule(rf"(?:redis|valkey)-cli {OPTIONS}(?:-a|--pass) +{ARGUMENT}", values.is_filled_in, "(?:redis|valkey)-cli "),
    Rule(
        rf"(?:config(?:ure)? set {OPTIONS}|\bENV )\S*(?i:{NAME}) +{ARGUMENT}",
        values.is_filled_in,
        "ure set |ig set |ENV ",
    ),
    Rule(rf"machine \S+\s+login \S+\s+password +{ARGUMENT}", values.is_filled_in, r"login \S+\s+password "),
    Rule(
        rf"(?:(?i:\bpassword|(?:user|to) \S+ identified (?:with \w+ )?by)|IDENTIFIED (?:WITH \w+ )?BY) +{QUOTED}",
        values.is_filled_in,
        r"""(?i)password +\\?["']|identified (?:by|with) """,
    ),
)
READS_SETTING = r"(?:env\w*|environment\w*|get|fetch|define|setdefault|property|header)"
PAIRS = (
    Rule(
        rf"(?i)(?:name|key){IS}(?:{QUOTE})?[\w.-]*{NAME}(?:[^A-Za-z]|\\n)+value{IS}{VALUE}",
        values.is_literal,
        rf"(?i){NAME}(?:[^A-Za-z]|\\n)+value",
    ),
    Rule(
        rf"(?i){READS_SETTING}\(\s*{QUOTE}[\w.-]*{NAME}{QUOTE},\s*(?:default ?= ?)?{QUOTED}",
        values.is_secret_default,
        rf"(?i){NAME}{QUOTE},\s*(?:default|[bru]*{QUOTE})",
    ),
    Rule(
        rf"(?i)env\W+\w*{NAME}(?:{QUOTE}[\])])? (?:\|\||\?\?|or) {QUOTED}",
        values.is_literal,
        rf"(?i){NAME}\W* (?:\|\||\?\?|or) {QUOTE}",
    ),
    Rule(
        rf"""(?i)(?:\$\{{\w*{NAME}|{NAME}{IS}"?\$\{{\w+):?[-=]["']?([^\s"'}}]{{3,}})""",
        values.is_filled_in,
        r"\$\{\w+:?[-=]",
    ),
    Rule(
        rf"(?:Secret(?:Str|String|Bytes)\(|(?:auth ?= ?|BasicAuth)\({QUOTE}[\w.@-]*{QUOTE}, *){QUOTED}",
        values.is_filled_in,
    ),
    Rule(r"(?i)<password>([^<\n]{3,})</", values.is_filled_in),
)
ASSIGNMENTS = (
    Rule(
        rf"(?:(?i:{NAME})|\bPASS)={UNBROKEN}|(?i:{NAME}): +{UNBROKEN}",
        values.is_whole_setting,
        rf"""(?i:{NAME})(?:=|: +)\S*[&;,(\[{{<"'\\][^\s"',]|PASS=""",
    ),
    Rule(rf"(?i){NAME}{IS}{VALUE}", values.is_literal, rf"(?i){NAME}{IS}\S"),
    Rule(rf"\bPASS={QUOTED}", values.has_letters_and_digits),
    Rule(
        rf"(?i){STEM}(?:[_-][a-z0-9]+)+{IS}{VALUE}",
        values.is_secret_despite_suffix,
        rf"(?i){STEM}[_-][\w-]+{IS}[^\s(]*(?:[a-z]\d|\d[a-z])",
    ),
    # Most of what stands in these places is not secret, so they need a value that looks random.
    Rule(
        r"""(?:_KEY(?:_[A-Z0-9]+)?["']? *[:=] *["']?|"auth": *")([A-Za-z0-9+_=-][A-Za-z0-9+/_=-]{23,})""",
        values.is_random,
    ),
    Rule(rf"(?:\b(?:pass|pwd){IS}|[?&]key=)(?:{QUOTE})?{RANDOM}", values.is_random),
    Rule(
        rf"""(?im){NAME}{IS}(?:(?:[>|]-?)?\n[ \t]+["']?|{QUOTE}){RANDOM}["',]*$""",
        values.is_random,
        rf"(?i){NAME}{IS}(?:(?:[>|]-?)?\n[ \t]+\S|{QUOTE}\w)",
    ),
    Rule(rf"(?i)\|[\w *`-]*{NAME}[*`]* +\| +`?{RANDOM}`? +\|", values.is_random, rf"(?i){NAME}[*`]* +\|"),
)

# Readers write a question and its answer as `question → answer`.
ARROW = "[?:.？：] → "
REQUEST = r"(?:^(?:\w+ )?|\b(?:what's|what is|what are|enter|provide|paste|give) (?:\S+ ){0,4})"
ASKS_FOR_SECRET = (
    rf"{REQUEST}`?[\w-]*{NAME}`?(?: (?:for|of|to|on) [^\n→]*)?"
    rf"|\b(?:what|which) (?:\S+ ){{0,3}}\S*{NAME} (?:should|do|does|would|is|for)\b[^\n→]*"
)
ANSWERS = (
    Rule(rf"(?im)(?:{ASKS_FOR_SECRET}){ARROW}(\S{{3,}})(?: \(|$)", values.is_answer, ARROW),
    Rule(rf"(?im){PASSWORD}[^\n→]*？ → ([!-~]{{3,}})$", values.has_letters_and_digits, "？ → "),
    Rule(rf"(?i){NAME}[^\n→]*{ARROW}[^\n→]*?(\S{{12,}})", values.is_random, ARROW),
)

RULES = (*PRIVATE_KEYS, *PROVIDERS, *REQUESTS, *COMMANDS, *PAIRS, *ASSIGNMENTS, *ANSWERS)
