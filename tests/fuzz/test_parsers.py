import random

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused_and_never_a_crash(name):
    chance = random.Random(name)
    for _ in range(300):
        TARGETS[name](chance.randbytes(chance.choice([4, 4, 7, 10, 40])))
