import re
from random import Random

from clamor.events import Post
from clamor.processors.bots.columns import to_columns
from clamor.processors.bots.quirks import PATTERNS, QUIRKS, quirks

PIECES = [*'aAzZ19 \n:;,"?!()[&/|*_$+é“—-.#DP', "https://t.co/a", "@ann", "20", " ", " "]


def test_each_quirk_is_found_where_its_regular_expression_is():
    random = Random(0)
    texts = ["".join(random.choices(PIECES, k=random.randrange(40))) for _ in range(3000)]
    columns = to_columns([Post(account_id="a", text=text) for text in texts])
    found, met = quirks(columns), 0
    for start, end, bits in zip(columns.starts, columns.ends, found.tolist(), strict=True):
        text = b"\3%s\3" % columns.text[start:end].tobytes()
        assert bits == sum(1 << n for n, p in enumerate(PATTERNS) if re.search(p, text)), text
        met |= bits
    assert met == (1 << QUIRKS) - 1
