"""Synthetic training accounts, for what the labelled sets hold too little of.

They are only fitted on. No figure or threshold is measured on them.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from random import Random
from string import ascii_lowercase

_POSTS = 40
_KEPT = re.compile(r"(https?://\S+|@\w+|^RT |&\w+;)")
_ADDRESSES = re.compile(r"https?://\S+|@\w+:?|^RT ")
_PICTURES = [chr(code) for code in (*range(0x1F330, 0x1F650), *range(0x2580, 0x26A0))]
_KANA = [chr(code) for code in range(0x3042, 0x3093)]
_ARABIC = [chr(code) for code in range(0x621, 0x63B)]

Generator = Callable[[], str]


def generated_bot(texts: Sequence[str], random: Random) -> list[str]:
    """The posts of a simple program that uses one person's words. Only their regularity tells
    them from that person's, so the model cannot get by on the vocabulary of the bots it knows."""
    own = [text.split() for text in texts if not text.startswith("RT @")] or [["a"]]
    words = [word for post in own for word in post if word.isalpha()] or ["a"]
    kind = random.choices([_blanks, _frame, _picture, _rotation], [5, 3, 1, 1])[0]
    generate = kind(own, words, random)
    start = "@someone " if random.random() < 0.15 else ""
    end = " https://example.org" if random.random() < 0.25 else ""
    return [start + generate() + end for _ in range(_POSTS)]


def _blanks(posts: list[list[str]], words: list[str], random: Random) -> Generator:
    """A few fixed sentences, with blanks for words or numbers."""
    share = random.uniform(0.15, 0.5)
    forms = [
        [word if random.random() > share else random.randrange(4) for word in post]
        for post in random.choices(posts, k=random.choice([1, 1, 1, 2, 3, 5]))
    ]

    def fill(blank: int) -> str:
        return " ".join(random.choices(words, k=blank)) or str(random.randrange(1000))

    return lambda: " ".join(p if isinstance(p, str) else fill(p) for p in random.choice(forms))


def _frame(posts: list[list[str]], words: list[str], random: Random) -> Generator:
    """A fixed phrase around a few words."""
    before = random.choice(posts)[: random.randrange(6)]
    after = random.choice(posts)[::-1][: random.randrange(5)][::-1]
    fewest = random.randint(1, 4)
    return lambda: " ".join(before + random.choices(words, k=fewest + random.randrange(2)) + after)


def _picture(posts: list[list[str]], words: list[str], random: Random) -> Generator:
    """A grid of emoji or blocks."""
    palette = random.sample(_PICTURES, random.randint(2, 40)) + [" "] * random.choice([0, 0, 20])
    width, height = random.randint(4, 12), random.randint(2, 9)
    return lambda: "\n".join("".join(random.choices(palette, k=width)) for _ in range(height))


def _rotation(posts: list[list[str]], words: list[str], random: Random) -> Generator:
    """A short list of posts, over and over."""
    pool = random.choices(posts, k=random.randint(1, 6))
    return lambda: " ".join(random.choice(pool))


def imitator(texts: Sequence[str], random: Random) -> list[str]:
    """A Markov chain on one person's words, or a feed of what they reposted, if there is enough."""
    own = [text for text in texts if not text.startswith("RT @")]
    reposts = [text for text in texts if text.startswith("RT @")]
    kind, tags = random.choice(["chain", "headlines", "quotes"]), random.random() < 0.4
    if kind == "chain":
        return _chain(_bare(own, tags), random) if len(own) >= 30 else []
    if kind == "quotes":
        return [" ".join(words) for words in _bare([t for t in reposts if t[-1] != "…"], tags)]
    link = " https://example.org"
    end = random.choice([link, link * 2, f" -{link}", f"{link} #news", f"{link} via @someone"])
    return [" ".join(words) + end for words in _bare([t for t in reposts if "http" in t], tags)]


def _bare(texts: Sequence[str], tags: bool) -> list[list[str]]:
    posts = (_ADDRESSES.sub("", text).split() for text in texts)
    kept = ([word for word in post if tags or word[0] != "#"] for post in posts)
    return [words for words in kept if len(words) > 2]


def _chain(posts: list[list[str]], random: Random) -> list[str]:
    following: dict[str, list[str]] = {"": [] if posts else [""]}
    for post in posts:
        for word, after in pairwise(["", *post, ""]):
            following.setdefault(word, []).append(after)
    longest, lower = random.choice([100, 140, 140, 200]), random.random() < 0.15

    def sentence() -> str:
        text = word = ""
        while (word := random.choice(following[word])) and len(text) + len(word) < longest:
            text += f"{word} "
        return text.lower() if lower else text

    return [sentence() for _ in range(_POSTS)]


def in_unknown_language(texts: Sequence[str], random: Random) -> list[str]:
    """The same posts in a cipher, which may lack capitals or spaces as many scripts do. Without
    these the model would take a language that it does not know for a sign of a bot."""
    script = random.choice([ascii_lowercase, ascii_lowercase, _ARABIC, _KANA])
    letters = "".join(random.sample(script, 26))
    table: dict[int, int | None] = {
        **str.maketrans(ascii_lowercase + ascii_lowercase.upper(), letters + letters.upper())
    }
    if script is _KANA:
        table |= str.maketrans(".,!?", "。、！？", " aeiou")
    return [_translate(text, table) for text in texts[:_POSTS]]


def _translate(text: str, table: dict[int, int | None]) -> str:
    parts = _KEPT.split(text)
    parts[::2] = [part.translate(table) for part in parts[::2]]
    if ord(" ") in table:
        parts[1::2] = [f"{part.strip()} " for part in parts[1::2]]
    return "".join(parts)
