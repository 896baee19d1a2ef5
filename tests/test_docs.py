"""Runs the manual: each `python` block, and each `$` line of a `console` block, in the folder that the demo writes."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from footfall.cli.app import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "demo"
    main(["demo", str(folder), "--no-report"])
    return folder


def examples(page):
    return re.findall(r"^```(python|console)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, demo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        for command in re.findall(r"^\$ ((?:.*\\\n)*.*)", text, re.MULTILINE) if language == "console" else ():
            if command.startswith("footfall ") and not re.search(r"[|&<>*;$]", re.sub(r'"[^"]*"', "", command)):
                outcome = cli(*shlex.split(command.replace("\\\n", ""), comments=True)[1:])
                assert outcome.code == 0, (command, outcome.err)
            else:
                subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_the_reference_every_name():
    import footfall

    readme, reference = ((ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/reference.md"))
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []
    assert [name for name in (*COMMANDS, *dir(footfall)) if f"`{name}" not in reference] == []


def test_the_benchmark_page_has_figures_from_every_benchmark():
    from benchmarks.__main__ import ARGUMENTS, PAGE

    blocks = re.findall(r"<!-- (\w+) -->(.*?)<!-- end -->", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    assert {name for name, figures in blocks if "|---|" in figures} == set(ARGUMENTS)


def test_new_figures_replace_their_own_block_alone(tmp_path, monkeypatch):
    from benchmarks import __main__ as runner

    monkeypatch.setattr(runner, "PAGE", page := tmp_path / "page.md")
    page.write_text("<!-- a -->\n<!-- end -->\nprose\n<!-- b -->\n<!-- end -->")
    for figures in ("old\n", "new\n"):
        (tmp_path / "a.md").write_text(figures)
        runner.publish("a", tmp_path / "a.md")
        assert page.read_text() == f"<!-- a -->\n\n{figures}\n<!-- end -->\nprose\n<!-- b -->\n<!-- end -->"
