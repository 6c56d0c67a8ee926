"""What every processor must do. To add one, add a case: the processor and some keyed events."""

from datetime import timedelta
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from clamor.processors.analysers.languages import Languages
from clamor.processors.analysers.processor import Labels
from clamor.processors.bots import Bots
from clamor.processors.speech.processor import Speech
from clamor.processors.summaries.processor import Summaries
from clamor.processors.voip.processor import Calls
from clamor.results import Withdrawal
from clamor.settings import Settings
from tests import analysers
from tests.documents import SAMPLES, document
from tests.processors.bots.timelines import START, bot_texts, human_texts, timeline
from tests.processors.speech.sounds import unruly_events
from tests.processors.voip.calls import mixed_events


def posts():
    """Long and short timelines, with and without times, texts and names, and with ties."""
    random, events = Random(0), []
    for number, size in enumerate([1, 9, 10, 25, 100, 101, 260, 260, 260]):
        texts = (human_texts, bot_texts)[number % 2](size, number)
        for post in timeline(texts, str(number)):
            time = START + timedelta(minutes=random.randrange(150))
            changes = {
                "created_at": time if random.random() < number % 3 / 2 else None,
                "text": post.text if size < 100 or random.random() < 0.8 else None,
                "username": random.choice([None, "old", "new"]),
            }
            events.append((("x", post.account_id), replace(post, **changes)))
    random.shuffle(events)
    return events


def documents():
    """Each comes several times, changed or not."""
    random = Random(0)
    events = [document(random.choice(SAMPLES)["text"], str(n % 7)) for n in range(50)]
    return [((event.source, event.document_id), event) for event in events]


CASES = {
    "calls": lambda: (Calls(Settings()), mixed_events()),
    "bots": lambda: (Bots(Settings()), posts()),
    "bots-paper": lambda: (Bots(Settings(model=("paper",))), posts()),
    "speech": lambda: (Speech(Settings(recognizer="none")), unruly_events()),
    "labels": lambda: (analysers.processor(Labels), analysers.document_events()),
    "languages": lambda: (analysers.processor(Languages), analysers.audio_events()),
    "summaries": lambda: (Summaries(Settings()), documents()),
}


@pytest.fixture(params=CASES, scope="module")
def case(request):
    return CASES[request.param]()


def keyed(events):
    batch = {}
    for key, event in events:
        batch.setdefault(key, []).append(event)
    return batch


def stored(processor, batches, between=lambda states: states):
    """The rows that a database would end up with."""
    rows, states = {}, {}
    for batch in batches:
        for result in processor.process(keyed(batch), states):
            if isinstance(result, Withdrawal):
                near = (key for key in rows if key[:-1] == (result.kind, *result.bounds[:-2]))
                for key in [key for key in near if result.covers(rows[key])]:
                    del rows[key]
            elif result.stored:
                rows[type(result), *(getattr(result, name) for name in result.key)] = result
        states = between(states)
    return rows


def split(events, seed):
    random = Random(seed)
    cuts = sorted(random.sample(range(1, len(events)), random.randint(1, min(len(events) - 1, 40))))
    return [events[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def test_it_returns_only_the_results_that_it_declares(case):
    processor, events = case
    kinds = {type(result) for result in processor.process(keyed(events), {})}
    assert kinds
    assert kinds <= set(processor.results)


@pytest.mark.parametrize("seed", range(5))
def test_any_batching_gives_the_same_results(case, seed):
    processor, events = case
    assert stored(processor, split(events, seed)) == stored(processor, [events])


def test_one_event_at_a_time_gives_the_same_results(case):
    processor, events = case
    assert stored(processor, [[event] for event in events]) == stored(processor, [events])


def test_keys_do_not_affect_each_other(case):
    processor, events = case
    apart = [[(key, event) for event in own] for key, own in keyed(events).items()]
    assert stored(processor, apart[::-1]) == stored(processor, [events])


def test_state_survives_a_round_trip(case):
    processor, events = case

    def reload(states):
        return {
            key: msgspec.msgpack.decode(msgspec.msgpack.encode(state), type=processor.state_type)
            for key, state in states.items()
        }

    assert stored(processor, split(events, 0), reload) == stored(processor, [events])


def test_an_empty_batch_changes_nothing(case):
    processor, events = case
    states = {}
    list(processor.process(keyed(events), states))
    before = msgspec.msgpack.encode(list(states.items()))
    assert list(processor.process({}, states)) == []
    assert msgspec.msgpack.encode(list(states.items())) == before
