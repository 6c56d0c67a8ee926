"""The entries of an RSS or Atom feed."""

from clamor.streams.documents.rss.entries import entries


def seeds() -> list[bytes]:
    return [
        b"<rss><channel><item><title>A &nbsp;& B</title><guid>http://a/1</guid>"
        b"<description><![CDATA[<p>Eels swim.</p>]]></description></item></channel></rss>",
        b'<?xml version="1.0" encoding="utf-8"?><!DOCTYPE feed [<!ENTITY e "x">]>'
        b'<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><link href="/a"/>'
        b'<summary>&e; &#38;</summary><content type="xhtml"><div><!--a-->Eels.</div></content>'
        b"</entry></feed>",
    ]


def check(data: bytes) -> None:
    try:
        found = entries(data)
    except ValueError as error:
        assert "not an RSS or Atom feed" in str(error)
    else:
        for entry in found:
            assert entry.id
            assert b"\0" not in f"{entry.id}{entry.title}{entry.text}".encode()
