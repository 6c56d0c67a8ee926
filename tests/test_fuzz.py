import importlib
import random

import pytest

from fuzz import NAMES


@pytest.mark.parametrize("name", NAMES)
def test_damaged_input_is_read_or_refused(name):
    target = importlib.import_module(f"fuzz.{name}")
    seeds = target.seeds()
    assert seeds
    rng = random.Random(0)
    for seed in seeds:
        target.check(seed)
    for _ in range(100):
        data = bytearray(rng.choice(seeds))
        at = rng.randrange(len(data))
        data[at : at + rng.randrange(4)] = rng.randbytes(rng.randrange(4))
        target.check(bytes(data))
