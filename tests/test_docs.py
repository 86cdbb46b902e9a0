"""The manual names everything that there is, and nothing that there is not."""

import re
import runpy
from pathlib import Path

import pytest

import sessionsearch
from sessionsearch.sample import write_sample
from sessionsearch.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def options_by_command(reference):
    """Only these are compared, as the layout differs between versions of click."""
    sections = (section.partition("\n") for section in reference.split("\n## ")[1:])
    return {name: set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)) for name, _, text in sections}


def test_the_command_reference_is_current(capsys):
    runpy.run_path(ROOT / "scripts" / "reference.py", run_name="__main__")
    current = options_by_command(capsys.readouterr().out)
    assert "--rerank" in current["query"]
    assert options_by_command(page("commands.md")) == current


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_examples_use_real_options_and_links_lead_somewhere(path):
    text, known = path.read_text(encoding="utf-8"), options_by_command(page("commands.md"))
    for line in re.findall(r"^sessionsearch ([a-z][^#|&'\n]*)", text, re.MULTILINE):
        if commands := [name for name in known if f"{line} ".startswith(f"{name} ")]:
            assert set(re.findall(r"--[\w-]+", line)) <= known[commands[0]], line
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        headings = re.findall(r"^#+ (.*)", (path.parent / (target or path.name)).read_text("utf-8"), re.MULTILINE)
        assert anchor in ["", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings)], target


def test_every_method_field_and_setting_is_documented():
    methods = [name for name in dir(sessionsearch.SessionSearch) if not name.startswith("_")]
    fields = [name for kind in (sessionsearch.Hit, sessionsearch.Session) for name in kind.__struct_fields__]
    assert [name for name in methods + fields if not re.search(rf"`{name}[`(]", page("python.md"))] == []
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in page("guide.md")] == []


def test_the_python_example_runs(history, home, capsys):
    history.ingest(write_sample(home / "sample"))
    exec(re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1], {})
    assert "charged twice" in capsys.readouterr().out
