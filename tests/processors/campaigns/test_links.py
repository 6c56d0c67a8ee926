import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clamor.processors.campaigns.links import canonical, links_in


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("http://example.org/A_b", "https://example.org/A_b"),
        ("HTTPS://WWW.Example.org:443/A%5fb/#top", "https://example.org/A_b"),
        ("example.org", "https://example.org"),
        ("https://m.example.org/?b=2&amp;utm_medium=x&a=1&fbclid=9", "https://example.org?a=1&b=2"),
        ("https://m.me/someone", "https://m.me/someone"),
        ("https://user:password@example.org/a%2fb", "https://example.org/a%2Fb"),
        ("https://mobile.twitter.com/a/status/1?s=20&t=x", "https://x.com/a/status/1"),
        ("https://youtu.be/Ab?si=x", "https://youtube.com/watch?v=Ab"),
        ("https://example.org/?s=query&reference=1", "https://example.org?reference=1&s=query"),
        ("https://example.org/#/page/2", "https://example.org#/page/2"),
    ],
)
def test_one_spelling(link, expected):
    assert canonical(link) == canonical(expected) == expected


def test_links_in_a_text_lose_punctuation_and_cut_ones_are_left_out():
    text = "(https://a.org/1), “http://b.org/2”. https://t.co/ab… https://c.org/lo..."
    assert links_in(text) == ["https://a.org/1", "http://b.org/2"]


@settings(derandomize=True, deadline=None)
@given(st.text("aB./:?#&=%4@ \né"))
def test_anything_has_a_spelling_that_the_scheme_does_not_change(rest):
    assert canonical(f"http://{rest}") == canonical(f"HTTPS://{rest}")
