"""Ways to look at the page."""

TOPICS = "#topics .hued:not(.sub)[role=treeitem]"


def open_file(page, tmp_path, html):
    (tmp_path / "view.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "view.html").as_uri())


def ranks(page):
    return [int(rank) for rank in page.locator("#hits .rank").all_inner_texts()]
