"""Where the store is, and the user's `config.toml` in it."""

import os
from pathlib import Path

import msgspec

from sessionsearch.errors import SessionSearchError


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The keys of `config.toml`."""

    exclude: tuple[str, ...] = ()
    """Folders whose sessions are never archived."""
    resume_prefix: str | None = None
    """Replaces the fixed first tier of resume prompts."""


def default_home() -> Path:
    if home := os.environ.get("SESSIONSEARCH_HOME"):
        return Path(home).expanduser()
    import platformdirs

    return platformdirs.user_data_path("sessionsearch", appauthor=False)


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
