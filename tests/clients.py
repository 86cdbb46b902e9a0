"""The real Claude Code and Codex, at pinned versions, in a scratch home folder and pointed at a mock model.

Run as a program, it installs them beforehand, with the user's own npm settings.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

PACKAGES = {"@anthropic-ai/claude-code": "2.1.358", "@openai/codex": "0.177.4"}
FOLDER = Path(os.environ.get("TEST_CLIENTS") or Path(__file__).parent.parent / "data" / "clients").absolute()
BINARIES = {"claude": "@anthropic-ai/claude-code-*/claude", "codex": "@openai/codex-*/vendor/*/bin/codex"}
SYSTEM_FOLDERS = ("/usr/bin", "/bin")
WITH_LOOPBACK = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"]
CURSOR_QUESTION = b"\x1b[6n"
CODEX_CONFIG = """\
model = "mock-model"
model_provider = "mock"
model_auto_compact_token_limit = 50000
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:{port}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[projects.{project}]
trust_level = "trusted"
"""


def is_installed():
    manifests = {FOLDER / "node_modules" / name / "package.json": version for name, version in PACKAGES.items()}
    return all(path.exists() and json.loads(path.read_bytes())["version"] == v for path, v in manifests.items())


def install():
    if not is_installed():
        pinned = [f"{name}@{version}" for name, version in PACKAGES.items()]
        options = ["--prefix", str(FOLDER), "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
        subprocess.run(["npm", "install", *options, *pinned], check=True)


@cache
def without_network():
    """A prefix that leaves a command only loopback and ends its daemons; empty where the system has no such thing."""
    for option in ("-n", "-rn") if shutil.which("unshare") else ():
        prefix = [shutil.which("unshare"), option, "--pid", "--kill-child", "--mount-proc", *WITH_LOOPBACK]
        if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []


class Clients:
    """Each run takes the model's replies, and returns the requests that the model received."""

    def __init__(self, home):
        self.home, self.project, self.programs = home, home / "my shop", home / "bin"
        for folder in (self.project, self.programs, home / "tmp", home / ".claude", home / ".codex"):
            folder.mkdir()
        subprocess.run(["git", "init", "-q", self.project], check=True)
        self.binaries = {name: min((FOLDER / "node_modules").glob(pattern)) for name, pattern in BINARIES.items()}
        for name, binary in self.binaries.items():
            (self.programs / name).symlink_to(binary)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.codex_config = home / ".codex" / "config.toml"
        self.codex_config.write_text(CODEX_CONFIG.format(port=self.port, project=json.dumps(str(self.project))))

    def environment(self):
        kept = ("HOME", "SESSIONSEARCH_HOME", "XDG_CACHE_HOME", "PYTHONPATH")
        return {name: os.environ[name] for name in kept if name in os.environ} | {
            "PATH": os.pathsep.join([str(self.programs), *SYSTEM_FOLDERS]),
            "TMPDIR": str(self.home / "tmp"),
            "TERM": "xterm",
            "MOCK_KEY": "dummy",
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def start(self, command, replies, **streams):
        script, log = self.home / "replies.json", self.home / "requests.jsonl"
        script.write_text(json.dumps(replies))
        log.write_text("")
        mock = [sys.executable, Path(__file__).with_name("mock_model.py"), str(self.port), script, log]
        return subprocess.Popen(
            [*without_network(), *mock, *command], cwd=self.project, env=self.environment(), **streams
        )

    def requests(self):
        return [json.loads(line) for line in (self.home / "requests.jsonl").read_bytes().split(b"\n")[:-1]]

    def run(self, command, replies=()):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with self.start(command, replies, **streams) as process:
            self.output = process.stdout.read().decode()
        assert process.returncode == 0, self.output
        return self.requests()

    def run_in_terminal(self, command, replies=(), typed=()):
        """Wait for each text in `typed` on the screen and type its keys, until the client ends."""
        import pty
        import termios

        terminal, device = pty.openpty()
        termios.tcsetwinsize(device, (40, 120))
        waiting, screen, self.output = list(typed), b"", ""
        with self.start(command, replies, stdin=device, stdout=device, stderr=device) as process:
            os.close(device)
            with (
                os.fdopen(terminal, "r+b", buffering=0) as keyboard,
                suppress(OSError),
            ):  # Linux reports the end as an error
                while shown := keyboard.read(65536):
                    screen += shown
                    self.output += shown.decode(errors="replace")
                    if CURSOR_QUESTION in shown:
                        keyboard.write(b"\x1b[1;1R")
                    if waiting and waiting[0][0].encode() in screen:
                        for keys in waiting.pop(0)[1:]:
                            time.sleep(0.5)  # faster keys count as a paste
                            keyboard.write(keys.encode())
                        screen = b""
        assert process.returncode == 0, self.output
        return self.requests()

    def claude(self, prompt, *replies, again=False):
        options = ["--autocompact", "100000", "--allowedTools", "Bash,Write,Read,Agent,mcp__sessionsearch"]
        return self.run([self.binaries["claude"], *options, *["--continue"] * again, "-p", prompt], replies)

    def codex(self, prompt, *replies, again=False):
        command = [self.binaries["codex"], "exec", "--dangerously-bypass-hook-trust", *["resume", "--last"] * again]
        return self.run([*command, prompt], replies)


if __name__ == "__main__":
    install()
