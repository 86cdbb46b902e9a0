"""Secrets and terminal escapes reach no output but `restore`. Fake secrets are joined so that scanners pass them."""

import json
import sqlite3
from contextlib import closing

import pytest
import re2
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts import Claude, Codex

from sessionsearch.masking import clean, rules

BODY = "Zq7" + "xKfw3Rt9LmB2vYc8HdN4sPg6JuA5eWi0T"
TOKEN = "ghp" + "_" + BODY
PREFIXES = "sk-ant-api03- sk-proj- sk- sk_live_ ghp_ hf_ npm_ github_pat_ glpat- xoxb- AIza ya29.".split()
TOKENS = [
    *(prefix + BODY for prefix in PREFIXES),
    "AKIA" + BODY.upper()[:16],
    f"SG.{BODY}.{BODY}",
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
]
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
EXAMPLES = [
    *((f"use {token}, then") for token in TOKENS),
    f"{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{BODY}\n{END}",
    f"{BEGIN}\n  2→{BODY}\n  3→{BODY}",
    f"{BODY}\n{BODY}\n{END}",
    f'"key": "{BEGIN}\\n{BODY}\\n',
    f"line\\n{TOKEN}",
    f"https://hooks.slack.com/services/T1/B2/{BODY}",
    f"https://discord.com/api/webhooks/12/{BODY}",
    f"postgres://app:p@ss{BODY}@db/shop",
    f"Authorization: Basic {BODY}==",
    f"sent Bearer {BODY}",
    f"login --api-key {BODY} -v",
    f"curl -s -u me:{BODY} localhost",
    f"mysql -u root -p{BODY} shop",
    f"Cookie: theme=dark-and-quiet; sid={BODY}",
    f"Cookie: a=1; sid={BODY}",
    f'curl -b "sid={BODY}"',
    f'password="ab\\"{BODY}"',
    f"postgres://app:ab/{BODY}@db",
    f"{BEGIN}\nweb | {BODY * 2}",
    f"<password>{BODY}</password>",
    f"https://blob/a?sv=1&sig={BODY}",
    f"export STRIPE_KEY={BODY}",
    f'"auth": "{BODY}"',
    f"AWS_SECRET_ACCESS_KEY={BODY}",
    f"Server=db;Pwd={BODY};",
    f"client-key-data: {BODY}",
    f'{{\\"apiKey\\":\\"{BODY}\\"}}',
    f"password: str = '{BODY}'",
    f'token = "-{BODY}"',
    f'password = "a\\\\b{BODY}"',
    f"token=v2.local.{BODY}",
    f"credentials: password: {BODY}",
    f"**Password:** `{BODY}`",
    *(escape + TOKEN for escape in ("to%3D", "to%253D", "\\u001b[32m", "\\033[1;31m", "to\\u003d")),
    f"bot123456789:AA{BODY}",
    f"gh\x1b[0mp_{BODY[:9]}\x1b[1m{BODY[9:]}",
]
# Each § is masked, and nothing else.
PLACES = r"""
DB_PASSWORD_PROD=§ SECRET_KEY_PROD=§ API_KEY_2=§ GITHUB_TOKEN_OLD=§
DB_PASSWORD_ACME_EU=§ STRIPE_SECRET_ACME="§" password_acme: §
PASS=§ PASS="§" pwd=§ pass: '§'
API Key: §
TOKEN=§;password: §
DB_PASSWORD=${DB_PASSWORD:-§} psql ${API_TOKEN-§} "${PGPASSWORD:=§}" PASSWORD="${OTHER:-§}"
password = '''§'''; password = b"§"; SecretStr("§"); auth=("admin", "§")
"password": "§
{"name":"DB_PASSWORD","value":"§"} <add key="ApiKey" value="§"/>
os.getenv("API_KEY", "§") environ.get("TOKEN", default="§") define('DB_PASSWORD', '§');
process.env.JWT_SECRET || '§'
CREATE USER a WITH PASSWORD '§'; ALTER USER b IDENTIFIED BY '§'; create user c identified by '§'
https://§@github.com/a/b https://maps/?key=§&q=1
sshpass -p § ssh -p 2222 host
docker login -u me -p § registry; redis-cli -h db -a § ping; mongosh -u me -p §
aws configure set aws_secret_access_key § --profile a
ENV API_TOKEN §
machine host login me password §
| Admin password | `§` |
La contraseña: § senha: § Пароль: § Passwort=§ password：§
数据库密码：§，然后重启
What is the database password? → §
Which API key should I use? → § (from staging)
Is there a token for this? → yes, take § for now
""".strip().splitlines()
PLACES += ['token = """§"""', "password:\n  §", "- name: API_TOKEN\n  value: §", "数据库密码是什么？ → §"]
ORDINARY = [
    "PASSWORD_FILE=/run/secrets/db1 TOKEN_URL=https://a1.example/t PASSWORD_MIN_LENGTH=12",
    "SECRET_NAME=shop-database-eu-west-1 token_type: 'bearer' TOKEN_ID=123e4567-e89b-12d3-a456-426614174000",
    "exports.SOCKS5_AUTH_START = SOCKS5_AUTH_START; PASS_ERR_RECOVER = 0x00010000",
    "PASS=0; PASS=$((PASS+1)); PASS=120 FAIL=0 BYPASS=always PWD=/home/me\n--- PASS: TestParse2Files",
    "SECRET_KEY=os.environ['KEY'] PASSWORD=read_password() TOKEN=get(a, b) API_KEY=settings.key;",
    "connect(password=secret, passphrase=passphrase) {password: hashedPassword\n} password: db_password",
    "token=e;return t",
    "connect(password=chosen)",
    "KEY_PASSWORD=read().strip() print('Bad password ' + name + '!')",
    "Invalid API key: please try again. Private key: ~/.ssh/id_ed25519",
    "${DB_PASSWORD:-} ${TOKEN:-$OTHER} ${PORT:-8080}",
    "- name: DB_PASSWORD\n  valueFrom:\n- name: LOG_LEVEL\n  value: verbose",
    "config.get('input_token', 'next_token') t('password', 'Your password')",
    'token = r"[-!#0-9a-zA-Z]+"',
    "a library identified by 'name'",
    'getpass("Password: ") or fail("none")',
    "http://localhost:5173/node_modules/@vite/client ssh://git@host file://C:/a/b@c",
    "docker run -p 8080:80 shop; docker login --password-stdin; redis-cli -p 6379; sshpass -e ssh -p 2222 host",
    "key: Ed25519PrivateKey | Ed448PrivateKey | None",
    "密码：请输入密码",
    "How should we hash the password? → Argon2id",
    "What is the password policy? → strict",
    "Which token format? → JWT (Recommended)",
    "What is the database password? → Skip",
    "What is the database password? → I will set it myself",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "CACHE_KEY=9fceb02d0ae598e95dc970b74767f19372d61af8",
    "session 123e4567-e89b-12d3-a456-426614174000",
    "token = lexer.next_token()",
    "password = request.form['password']",
    "def login(user: str, password: str) -> Token:",
    "if password == other: raise",
    "const apiKey = process.env.API_KEY;",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "PASSWORD=$DB_PASSWORD2 API_KEY=<your key> SECRET=******** TOKEN=…",
    "max_tokens=4096 token: 12",
    "The secret: nobody reads the manual.",
    "use a bearer token",
    "git@github.com:acme/shop.git http://localhost:8080/a@b postgres://app:${PASSWORD}@db",
    "task-management-dashboard-component-name",
    "mysql --port 3306 -p",
    "tabs\tand\nlines, 配置, 👩‍💻",
]


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_secrets_are_masked(text):
    masked = clean(text)
    assert "[REDACTED]" in masked
    assert BODY[-12:] not in masked
    assert BODY.upper()[:16] not in masked


def assert_masked(place, secret):
    assert clean(f"a\n{place}\nb".replace("§", secret)) == f"a\n{place}\nb".replace("§", "[REDACTED]")


@pytest.mark.parametrize("place", PLACES)
def test_only_the_secret_is_masked(place):
    assert_masked(place, BODY[:20])


@pytest.mark.parametrize(
    "pattern", [*(rule.pattern for rule in rules.RULES), *rules.TOKENS], ids=lambda text: text[:40]
)
def test_every_pattern_has_an_example(pattern):
    assert any(re2.search(pattern, text.replace("§", BODY)) for text in EXAMPLES + PLACES)


@pytest.mark.parametrize("word", ["swordfish", "supersecret", "секретный"])
@pytest.mark.parametrize(
    "place",
    [
        "DB_PASSWORD=§",
        "DB_PASSWORD_PROD=§",
        "password: §",
        'password = "§"',
        "POSTGRES_PASSWORD: § # dev",
        "password=§ host=db",
        'connect("host=db password=§")',
        "- name: DB_PASSWORD\n  value: §",
        "senha: §",
        "What is the database password? → §",
    ],
)
def test_a_plain_word_can_be_a_password(place, word):
    assert_masked(place, word)


@pytest.mark.parametrize(
    "secret", ["ab&Kf3w9", "Kf3(w)9", "a(Kf3w9", "ab#c;Kf3w9", "ab,Kf3w9", "true-Kf3w9", "a\\bKf3w9", "a<Kf3w9"]
)
@pytest.mark.parametrize("place", ["PASSWORD=§ make", "export API_TOKEN=§; make", '["PASS=§", "A=1"]', "password: §"])
def test_punctuation_does_not_end_a_setting(place, secret):
    assert_masked(place, secret)


@pytest.mark.parametrize("secret", ["ab/Kf3w9", "12/Kf3w9", "/Kf3/w9"])
def test_the_password_in_a_url_may_hold_a_slash(secret):
    assert_masked("postgres://app:§@db/shop", secret)


@pytest.mark.parametrize("line_break", ["\n", "\\n"])
@pytest.mark.parametrize("prefix", ["", "deploy/key.pem-{}-", "web_1  | ", "{:6}→", "Jan 4 app[7]: "])
@pytest.mark.parametrize("headers", [[], ["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A1B", ""]])
@pytest.mark.parametrize("part", [slice(-3), slice(-4, None), slice(-2, None)])
def test_a_key_that_is_cut_short_is_masked_whatever_starts_its_lines(part, headers, prefix, line_break):
    lines = [BEGIN, *headers, *[(BODY * 2)[:64]] * 5, BODY[:20], END][part]
    shown = line_break.join(prefix.format(number) + line for number, line in enumerate(lines))
    masked = clean(f"Before it.\n{shown}\nAfter it.")
    assert BODY[4:16] not in masked
    assert masked.startswith("Before it.\n")
    assert masked.endswith("\nAfter it.")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert clean(text) == text


def test_escapes_are_removed():
    assert clean("\x1b[31ma\x1b]0;title\x07b\x1b]52;c;Zm9v\x1b\\c\x9b\x00\x08\u202ed\r\ne\rf") == "abcd\ne\nf"


PIECES = [*"\"'`=:@ \n\r\\-/[.;&\x1b", "token", "password", "_KEY", "://", "Bearer ", "abc", BODY, BEGIN, END]
PIECES += [*"(,{}$|", "PASSWORD=", "PASS=", "_PROD", "${TOKEN:-", "? → ", *(text.replace("§", BODY) for text in PLACES)]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES) | st.sampled_from(EXAMPLES + ORDINARY) | st.text(max_size=2), max_size=12))
def test_masking_is_idempotent(pieces):
    once = clean("".join(pieces))
    assert clean(once) == once


HOSTILE = [BEGIN, f"{BEGIN}\n{BODY} ", END, "password=", "token: $A ", "curl ", "mysql ", "://a:", "\x1b]", "eyJ" * 4]
HOSTILE += ["PASSWORD=a(", "token=a;", "password: a ", "token? → a ", "name: token ", "docker login ", "${TOKEN:-$"]
HOSTILE += ["a://b:1/", 'password="""', f"{BEGIN}\n{BODY * 2} ", f"{BODY}\n{END} ", "| token ", "config set ", "token_"]


@pytest.mark.parametrize("unit", HOSTILE)
def test_hostile_text_is_masked_in_linear_time(unit):
    """In quadratic time, a megabyte of any of these would take many minutes."""
    assert clean(unit * (1_000_000 // len(unit)) + f"\n\n{TOKEN}").endswith("\n[REDACTED]")


def everything_in(index):
    """Every value in a database, decompressed."""
    with closing(sqlite3.connect(index)) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE TABLE%'").fetchall()
        values = [value for (name,) in tables for row in db.execute(f"SELECT * FROM {name}") for value in row]
    values = [value if isinstance(value, bytes) else str(value).encode() for value in values]
    return b"\n".join(zstandard.decompress(v) if v.startswith(zstandard.FRAME_HEADER) else v for v in values).lower()


def test_secrets_are_in_no_output_and_nowhere_in_the_index(cli, home):
    claude = Claude().add(type="summary", summary=TOKEN, leafUuid="later").user(f"deploy {TOKEN} \x1b[2J")
    claude.assistant("deploy " * 84 + f"{BEGIN}\n" + f"{BODY}\n" * 60 + END).thinking(TOKEN).plan({TOKEN: TOKEN})
    claude.run(f"deploy {TOKEN}", f"{TOKEN} " * 99).edit(TOKEN).tool("mcp__a__b", {"env": {"API_KEY": BODY}})
    claude.tool("TaskUpdate", {"taskId": TOKEN}).run("a", f"<persisted-output>Full output saved to: {TOKEN}")
    claude.add(type="custom-title", customTitle=TOKEN).add(type="pr-link", prUrl=f"https://me:{BODY}@host/pull/1")
    claude.compact(TOKEN, trigger=TOKEN).add(type="queue-operation", operation="enqueue", content=TOKEN).write()
    codex = Codex(meta={"git": {"repository_url": f"https://me:{BODY}@host/a/b"}}).user(f"deploy {TOKEN}").edit(TOKEN)
    questions = json.dumps({"questions": [{"id": "a", "question": TOKEN}]})
    codex.compact(TOKEN).item("function_call", name="request_user_input", call_id="c", arguments=questions).write()
    commands = [["ingest"], ["list"], ["query", "deploy"], ["show", claude.id], ["show", codex.id]]
    for command in (*commands, *([*command, "--json"] for command in commands)):
        done = cli(*command)
        assert BODY not in done.stdout + done.stderr
        assert "\x1b" not in done.stdout + done.stderr
    stored = everything_in(home / "store/index.db")
    assert b"[redacted]" in stored
    assert BODY.lower().encode()[8:24] not in stored
    cli("restore", claude.id, "--to", "out")
    assert [path.read_bytes() for path in home.glob("out/**/*.jsonl")] == [claude.data()]


def test_secrets_in_folder_and_branch_names_are_not_in_the_index(history, home):
    history.ingest(Claude(cwd=f"/work/{TOKEN}", branch=TOKEN).user("Go").write(home / "a.jsonl"))
    history.close()
    assert BODY.lower().encode() not in everything_in(home / "store/index.db")


def test_secrets_in_ids_and_file_names_are_in_no_report_or_export(cli, home):
    session = Claude().user("Go").blocks({"type": "tool_use", "id": TOKEN, "name": "Bash"}, uuid=TOKEN)
    session.assistant("Looking", isSidechain=True, agentId=TOKEN).add(type=f"{'odd ' * 5}{TOKEN}")
    session.compact(preservedMessages={"uuids": [TOKEN]}).write()
    child = Claude(session.id).user("Look", isSidechain=True, agentId=TOKEN)
    child.write(session.path().with_suffix("") / "subagents" / "agent-a.jsonl")
    session.path().with_name(f"{TOKEN}.jsonl").write_text("junk")
    for command in (["ingest", "--json"], ["show", session.id, "--json"], ["export", "--format", "jsonl"]):
        output = cli(*command).stdout
        assert "REDACTED" in output
        assert BODY[:10] not in output
