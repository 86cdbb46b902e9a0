"""A few invented sessions, for `sessionsearch demo`."""

import json
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sessionsearch.model import timestamp

Record = dict[str, Any]
# Each step is (what, text) or, for a command, (command, output). A failed command's output starts with "!".
# The text of an edit is its file and then the lines of its diff.
Script = list[tuple[str, str]]

BILLING: Script = [
    ("user", "Some customers were charged twice last night. Find out why and fix it."),
    ("assistant", "I'll start with the webhook handler and last night's log."),
    ("grep -c 'charge.create order=8841' logs/worker.log", "2"),
    (
        "assistant",
        "The duplicate charges come from retries: the gateway resends a webhook after 10 seconds, and"
        " `handle_payment` takes 12 because it renders the invoice PDF before it answers.",
    ),
    ("user", "Never run migrations against the production database. Use the staging copy on port 6543."),
    (
        "assistant",
        "I tried a Redis lock around the handler and dropped it: the lock expires during slow PDF renders, so the"
        " retry still gets through. A unique `idempotency_key` column on `charges` holds in every case.",
    ),
    (
        "edit",
        "billing/webhooks.py\n def handle_payment(event):\n-    charges.create(event.order)\n"
        "+    charges.create(event.order, idempotency_key=event.id)",
    ),
    ("pytest tests/billing", "!psycopg.OperationalError: connection refused on port 5432"),
    ("PGPORT=6543 pytest tests/billing", "41 passed in 3.2s"),
    (
        "git commit -am 'Make payment webhooks idempotent'",
        "[fix/double-charge 4f9c2ab] Make payment webhooks idempotent",
    ),
    ("assistant", "The fix is committed. The 17 customers who were charged twice have not been refunded yet."),
    ("compact", "The user asked to fix duplicate charges. A fix in billing/webhooks.py is committed, and tests pass."),
    ("user", "Now write the script for the refunds."),
    ("assistant", "I wrote `scripts/refund.py` with a dry run by default. It has not been run against staging yet."),
]
LOCKING: Script = [
    ("user", "The importer crashes when two copies run at once."),
    ("python -m importer --jobs 2", "!sqlite3.OperationalError: database is locked (SQLITE_BUSY)"),
    (
        "assistant",
        "Both jobs start as readers and then try to write, and SQLite cannot wait its way out of that."
        " Starting each transaction with `BEGIN IMMEDIATE` makes the second job queue instead.",
    ),
    ("python -m importer --jobs 2", "Imported 12,408 products"),
    ("assistant", "Two jobs now finish cleanly. I have not tried more than two."),
]
THEME: Script = [
    ("user", "Add a dark theme to the storefront. Keep the brand orange as it is."),
    ("edit", "web/theme.css\n+@media (prefers-color-scheme: dark) { :root { --paper: #16181d; } }"),
    ("assistant", "The dark theme follows `prefers-color-scheme`, and the orange keeps a contrast of 5.1 to 1 on it."),
]
MAIL: Script = [
    ("user", "Order confirmations stopped arriving on Friday."),
    ("grep -m1 ERROR logs/mail.log", "ERROR smtp 421 too many connections, giving up without a retry"),
    (
        "assistant",
        "The mail relay now allows five connections, and each worker opened its own. Mail goes through one queue, and"
        " a failed send is retried after 1, 5 and 30 minutes. Friday's 212 confirmations still have to be resent.",
    ),
]
FOLDER = "/home/ada/shop"


def write_sample(folder: Path) -> Path:
    """Write the sessions as their agents would, and return the folder."""
    folder.mkdir(parents=True)
    sessions = (
        (_claude, BILLING, "fix/double-charge", 2),
        (_codex, LOCKING, "main", 9),
        (_codex, MAIL, "fix/mail", 23),
        (_claude, THEME, "dark", 40),
    )
    for writer, script, branch, days in sessions:
        session = str(uuid.uuid5(uuid.NAMESPACE_OID, branch))
        start = datetime.now(UTC) - timedelta(days=days, hours=1)
        lines = [
            json.dumps(record | {"timestamp": timestamp(start + timedelta(minutes=number))}) + "\n"
            for number, record in enumerate(writer(session, branch, script))
        ]
        (folder / f"{session}.jsonl").write_text("".join(lines), encoding="utf-8")
    return folder


def _claude(session: str, branch: str, script: Script) -> Iterator[Record]:
    for number, (what, text) in enumerate(script):
        base = {"sessionId": session, "cwd": FOLDER, "gitBranch": branch, "uuid": f"step-{number}"}
        if what in ("user", "assistant"):
            yield base | {"type": what, "message": {"content": text}}
        elif what == "compact":
            yield base | {"type": "system", "subtype": "compact_boundary", "uuid": "boundary"}
            yield base | {"type": "user", "isCompactSummary": True, "message": {"content": text}}
        else:
            tool, arguments = ("Edit", _edit(text)) if what == "edit" else ("Bash", {"command": what})
            output = "The file has been updated." if what == "edit" else text
            call = {"type": "tool_use", "id": f"call-{number}", "name": tool, "input": arguments}
            result = {"tool_use_id": call["id"], "content": output.lstrip("!"), "is_error": output.startswith("!")}
            yield base | {"type": "assistant", "message": {"content": [call]}}
            yield base | {"type": "user", "message": {"content": [result | {"type": "tool_result"}]}}


def _edit(text: str) -> Record:
    path, *diff = text.split("\n")
    old, new = ("\n".join(line[1:] for line in diff if line[0] != other) for other in "+-")
    return {"file_path": f"{FOLDER}/{path}", "old_string": old, "new_string": new}


def _codex(session: str, branch: str, script: Script) -> Iterator[Record]:
    yield {"type": "session_meta", "payload": {"id": session, "cwd": FOLDER, "git": {"branch": branch}}}
    for number, (what, text) in enumerate(script):
        items: list[Record] = [{"type": "message", "role": what, "content": [{"text": text}]}]
        if what not in ("user", "assistant"):
            output = f"Exit code: {int(text.startswith('!'))}\nOutput:\n{text.lstrip('!')}"
            call = {"call_id": f"call-{number}", "name": "exec_command", "arguments": json.dumps({"cmd": what})}
            items = [{**call, "type": "function_call"}, {**call, "type": "function_call_output", "output": output}]
        yield from ({"type": "response_item", "payload": item} for item in items)
