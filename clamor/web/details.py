"""What the page of a row shows beyond the row itself."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, get_args

import msgspec

from clamor.events import CallSetup
from clamor.processors.campaigns.results import Group
from clamor.storage.query import MAX_PAGE, Row
from clamor.web import calls, charts
from clamor.web.site import Site

Context = dict[str, Any]
Given = Mapping[str, str]

_NODES = 60
_EDGES = 400
_SOURCE_CHARACTERS = 200_000
_LABELS = 30
_WRAPPED = re.compile(r"\r?\n(?=[^\W\d])(?:(?=[a-z])|(?<=[^\n]{40}[\w,،]\n))")
"""A line break within a sentence, as a PDF has at the end of each line."""
_CALL_SECONDS = 4 * 3600


def of(site: Site, what: str, row: Row, given: Given) -> Context:
    return _DETAILS[what](site, row, given) if what in _DETAILS else {}


def form(what: str) -> Context | None:
    """The fields of the form that simulates a call, each with its default and its choices."""
    if what != "calls":
        return None
    fields = {field.name: field for field in msgspec.structs.fields(CallSetup)}
    choices = {name: get_args(fields[name].type) for name in ("codec", "protection", "cipher")}
    return {"defaults": CallSetup(loss=0.1), "choices": choices, "longest": calls.MAX_SECONDS}


def _account(site: Site, row: Row, _given: Given) -> Context:
    from clamor.processors.bots.fingerprint import SYMBOLS, describe  # its package loads numba

    key = {name: row[name] for name in ("account_id", "platform")}
    times = site.query("posts", **key, sort="-created_at", fields="created_at").page(MAX_PAGE).rows
    dated = [post["created_at"] for post in times if post["created_at"]]
    letters = Counter(str(row["fingerprint"])).most_common()
    queue = site.query("accounts", label=None, sort="-score", fields=list(key))
    following = queue.page(1, queue.cursor(row)).rows
    return {
        "legend": [(c, describe((ord(c) - ord("A")) % SYMBOLS), n) for c, n in letters],
        "week": charts.week(dated),
        "dated": len(dated),
        "posts": site.query("posts", **key, sort="-created_at").page(5).rows,
        "labelled": site.query("account_labels", **key).first(),
        "following": next(iter(following), None),
    }


def _campaign(site: Site, row: Row, _given: Given) -> Context:
    links = _links(site, row)
    acts: Counter[str] = Counter()
    for one, other, count in links:
        acts.update({one: count, other: count})
    names = [name for name, _ in acts.most_common(_NODES)]
    numbers = {name: n for n, name in enumerate(names)}
    edges = [(numbers[a], numbers[b], n) for a, b, n in links if a in numbers and b in numbers]
    fields = "account_id,platform,username,score,verdict"
    accounts = (
        site.query("accounts", account_id=name, platform=row["platform"], fields=fields).first()
        or {"account_id": name, "platform": row["platform"], "username": None, "verdict": None}
        for name in names
    )
    places = charts.places(len(names), [edge[:2] for edge in edges]) if names else []
    return {
        "nodes": [
            {**account, "x": x, "y": y, "acts": acts[account["account_id"]]}
            for account, (x, y) in zip(accounts, places, strict=True)
        ],
        "edges": sorted(edges, key=lambda edge: -edge[2])[:_EDGES],
        "texts": {post["post_id"]: post["text"] for post in _evidence_posts(site, row)},
    }


def _links(site: Site, campaign: Row) -> list[tuple[str, str, int]]:
    """The pairs that acted together most often, and how often."""
    from clamor.processors.campaigns.groups import ACTS, ids_of, links_of

    with site.store.reading() as session:
        groups = session.find(Group, ["campaign_id"], [(campaign["campaign_id"],)])
    if not groups:
        return []
    ids, links = ids_of(groups[0]), links_of(groups[0])
    strongest = links[(-links[:, ACTS]).argsort(kind="stable")[: 50 * _EDGES], : ACTS + 1]
    return [(ids[one], ids[other], acts) for one, other, acts in strongest.tolist()]


def _evidence_posts(site: Site, campaign: Row) -> Iterator[Row]:
    for post_id in {act["posts"][0] for act in campaign["evidence"]} - {None}:
        yield from site.query("posts", post_id=post_id, platform=campaign["platform"]).page(1).rows


def _call(site: Site, row: Row, _given: Given) -> Context:
    seconds = list(site.query("call_seconds", call_id=row["call_id"], limit=_CALL_SECONDS))

    def chart(top: float | None = None, scale: int = 1, **names: str) -> charts.Chart:
        series = {text: [scale * each[name] for each in seconds] for name, text in names.items()}
        return charts.lines([each["second"] for each in seconds], series, top=top)

    drawn = seconds and {
        "Loss, %": chart(scale=100, residual_loss="After repair", network_loss="On the network"),
        "Delay, ms": chart(mouth_to_ear_ms="Mouth to ear", added_delay_ms="Added by protection"),
        "Quality, MOS": chart(top=5, mos="Estimated MOS"),
    }
    return {"charts": drawn or {}, "sounds": calls.stored_sides(site.store, row["call_id"])}


def _document(site: Site, row: Row, _given: Given) -> Context:
    key = {name: row[name] for name in ("document_id", "source")}
    summary = row if "summary" in row else site.query("summaries", **key).first()
    text = (row if "text" in row else site.query("documents", **key).first() or {}).get("text")
    spans = [(s["start"], s["end"]) for s in summary["sentences"]] if summary else []
    labels = site.query("labels", source=row["document_id"], origin=row["source"]).page(_LABELS)
    pieces = text and [(n, _WRAPPED.sub(" ", piece)) for n, piece in _pieces(text, spans)]
    return {"summary": summary, "pieces": pieces, "labels": labels.rows}


def _pieces(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[int, str]]:
    """The text in stretches, each with the number of its sentence in the summary, or 0."""
    at, room = 0, _SOURCE_CHARACTERS // (len(spans) + 1) // 2
    for number, (start, end) in enumerate([*spans, (len(text), len(text))], 1):
        between = text[at:start]
        if len(text) > _SOURCE_CHARACTERS and len(between) > 2 * room:
            left_out = f"\n\n[… {len(between) - 2 * room:,} characters left out …]\n\n"
            between = between[:room] + left_out + between[len(between) - room :]
        yield 0, between
        if end > start:
            yield number, text[start:end]
        at = end


def _transcript(site: Site, row: Row, given: Given) -> Context:
    if "phonemes" not in given:
        return {"phonemes": None}
    during = [f"start>={row['start']}", f"start<{row['end']}"]
    found = site.query("phonemes", source=row["source"], where=during, sort="start")
    return {"phonemes": found.page(MAX_PAGE).rows}


_DETAILS: dict[str, Callable[[Site, Row, Given], Context]] = {
    "accounts": _account,
    "campaigns": _campaign,
    "calls": _call,
    "summaries": _document,
    "documents": _document,
    "transcripts": _transcript,
}
