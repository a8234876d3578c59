"""Markup that takes an HTML parser quadratic time, as found by fuzzing."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from unbury.core.text.markup import BREAK, _flattened, without_markup


@pytest.mark.parametrize(
    ("start", "repeated", "end"),
    [
        ("", "<p><b x='{}'><template>", "</p>"),
        ("", "<ul><option>", "</option></ul>"),
        ("", "<h1><div></script>", "</h1>"),
        ("", "<b x='{}'></a>", ""),
        ("<p", " x{}='1'", ">"),
    ],
)
def test_the_parser_builds_no_elements_that_it_would_search(start, repeated, end):
    value = start + "".join(map(repeated.format, range(2000))) + end + " last"
    elements = LexborHTMLParser(_flattened(value)).css("*")
    assert [(e.tag, e.attributes) for e in elements] == [("html", {}), ("head", {}), ("body", {})]
    assert without_markup(value).endswith("last")


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("a<nav id='x'>b<nav>c</nav>d</nav>e", "a e"),
        ("<div><nav class='menu'>a</div>b", "a b"),
        ("<a title='1 > 0, <b>'>a</a> <SCRIPT src='x'>if (b<i) '</p>'</SCRIPT>c", "a c"),
        ("<table><tr><td>a<td>b</table><marquee>c</marquee>", "a b c"),
        ('Why does <script src="a.js"> block?', "Why does block?"),
        ('<style media="x">a</STYLE>b <style media="x"> c', "b c"),
        ('<script src="a.js"/><p>a</p><script>b()</script>', "a"),
        ('<p>a &lt;script src="x.js"&gt; b</p><p>c</p>', "a b c"),
        ("a <!-- b --> c <!-- d", "a c <!-- d"),
        ("Start with <?xml and go on", "Start with <?xml and go on"),
    ],
)
def test_only_what_is_unread_is_left_out(value, words):
    assert without_markup(value).replace(BREAK, " ").split() == words.split()
