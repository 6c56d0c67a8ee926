"""Ways in which collecting posts distorts a timeline. Each gives the places of the posts kept."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np

from clamor.events import Post
from clamor.processors.bots.fingerprint import HASHTAGS, MENTIONS, PLAIN, REPLY, RETWEET, URLS
from clamor.processors.kernel import Array

_WORD = re.compile(r"https?://\S+|@\w+|^rt |(\w\w+)")
_HASHTAG = re.compile(r"#\w+")
_SIGN = re.compile(r"https?://\S+|@\w+:?|&\w+;|([^\w\s#])")
_MATCHES = 10

WHOLE = "whole"
ORIGINALS = ("no reposts or replies", "some originals")
KEYWORDS = ("keyword", "another keyword", "a third keyword", "one sign", "sign in originals")
NARROW_KEYWORDS = (
    "keyword in originals",
    "another keyword in originals",
    "one hashtag",
    "another hashtag",
    "bare keyword",
)
BARE = ("bare text", "bare 10", "bare half")
"""No reposts, replies, links, hashtags or mentions."""
NO_LINKS = "originals without a link"


def distortions(posts: Sequence[Post], symbols: Array, random: Random) -> dict[str, Array]:
    """Those that are both fitted on and reported by `clamor evaluate`."""
    places = np.arange(len(posts))
    originals = places[symbols < RETWEET]
    return {
        WHOLE: places,
        "first 10": places[:10],
        "no reposts or replies": originals,
        "random fifth": _sample(places, 0.2, random),
        "keyword": _matching(_WORD, posts, places, random),
        "keyword in originals": _matching(_WORD, posts, originals, random),
        "links only": places[symbols & URLS > 0],
        "hashtags only": places[symbols & HASHTAGS > 0],
        "one hashtag": _matching(_HASHTAG, posts, places, random),
        NO_LINKS: places[symbols < URLS],
        "bare text": places[symbols == PLAIN],
    }


def further_distortions(posts: Sequence[Post], symbols: Array, random: Random) -> dict[str, Array]:
    """More for fitting, so that the model does not learn just the ones that are reported."""
    places = np.arange(len(posts))
    originals, bare = places[symbols < RETWEET], places[symbols == PLAIN]
    start = random.randrange(max(1, len(places) - 10))
    return {
        "some 10": places[start : start + 10],
        "some 40": places[start // 2 : start // 2 + 40],
        "no reposts": places[symbols & RETWEET == 0],
        "some originals": _sample(originals, 0.3, random),
        "another keyword": _matching(_WORD, posts, places, random),
        "a third keyword": _matching(_WORD, posts, places, random),
        "another keyword in originals": _matching(_WORD, posts, originals, random),
        "another hashtag": _matching(_HASHTAG, posts, places, random),
        "one sign": _matching(_SIGN, posts, places, random),
        "sign in originals": _matching(_SIGN, posts, originals, random),
        "originals with a link": originals[symbols[originals] & URLS > 0],
        "originals with a hashtag": originals[symbols[originals] & HASHTAGS > 0],
        "bare 10": bare[-10:],
        "bare half": _sample(bare, 0.5, random),
        "bare keyword": _matching(_WORD, posts, bare, random),
    }


def unseen_distortions(posts: Sequence[Post], symbols: Array) -> dict[str, Array]:
    """Only reported. They show what becomes of a filter that the model was not fitted on."""
    texts = [post.text or "" for post in posts]
    lengths = np.array(list(map(len, texts)))
    kept = {
        "questions": np.array(["?" in text for text in texts]),  # "one sign" can be this too
        "replies only": symbols & REPLY,
        "reposts only": symbols & RETWEET,
        "no mentions": symbols & MENTIONS == 0,
        "no hashtags": symbols & HASHTAGS == 0,
        "under 60 characters": lengths < 60,
        "over 120 characters": lengths > 120,
    }
    return {name: np.flatnonzero(mask) for name, mask in kept.items()}


def _sample(places: Array, share: float, random: Random) -> Array:
    return places.compress([random.random() < share for _ in places])


def _matching(term: re.Pattern[str], posts: Sequence[Post], among: Array, random: Random) -> Array:
    """The posts with one term, drawn from those that match enough posts to give a score."""
    terms = [set(term.findall((posts[place].text or "").lower())) for place in among]
    counts = Counter(found for post in terms for found in post)
    common = sorted(found for found, count in counts.items() if found and count >= _MATCHES)
    chosen = random.choice(common) if common else None
    return among.compress([chosen in post for post in terms])
