import re
from pathlib import Path

import pytest

from unbury import limits

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_example_prints_two_topics(capsys):
    (code,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/methods.md").read_text("utf-8"), re.S
    )
    exec(code, {})
    printed = capsys.readouterr().out
    assert "['a', 'c']" in printed
    assert "['b', 'd']" in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert not [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme]


def test_the_stated_limits_are_the_real_ones():
    stated = (ROOT / "docs/input.md").read_text("utf-8")
    numbers = (limits.MAX_HITS, limits.MAX_DOCUMENT_CHARS, limits.FIT_SAMPLE, limits.MAX_DIMENSIONS)
    assert not [number for number in numbers if f"| {number:,}" not in stated]
