"""Where the store is, and the user's `config.toml` in it."""

import os
from pathlib import Path
from typing import Annotated

import msgspec

from sessionsearch.errors import SessionSearchError

Minutes = Annotated[float, msgspec.Meta(ge=0, le=100_000)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The keys of `config.toml`."""

    exclude: tuple[str, ...] = ()
    """Folders whose sessions are never archived."""
    write_guard: bool = True
    """Refuse writing tool calls between a compaction and the delivery of what it lost."""
    auto_recap: bool = True
    recap_idle_minutes: Minutes = 30
    """How long a session must rest before `watch` prints its recap."""
    handover_minutes: Minutes = 60
    """How long an armed hand-over waits for the next session."""
    llm_seconds: float = 120
    """How long one call of an `--llm` command may take."""
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """The cross-encoder, by name or folder, that `query --rerank` uses."""
    resume_prefix: str | None = None
    """Replaces the fixed first tier of resume prompts."""


def default_home() -> Path:
    if home := os.environ.get("SESSIONSEARCH_HOME"):
        return Path(home).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("sessionsearch", appauthor=False).absolute()


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("sessionsearch", appauthor=False)


def load_settings(home: Path) -> Settings:
    path = home / "config.toml"
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
    except FileNotFoundError:
        return Settings()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SessionSearchError(f"{path}: {error}") from error
