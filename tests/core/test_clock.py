import pytest

from tests.support.calls import Played

NOON = 1_772_366_400


@pytest.mark.parametrize(
    ("stated", "kept"),
    [
        pytest.param([1, 10, 8, 12], [1, 10, 10, 12], id="late"),
        pytest.param([1, 600, 601], [1, 600, 601], id="on hold"),
        pytest.param([100, 200, 0, 5, 20], [100, 200, 200, 205, 220], id="restart"),
        pytest.param([100, 200, 0, 201, 199, 210], [100, 200, 200, 201, 201, 210], id="one zero"),
        pytest.param([1, 5, 999_999, 7, 20], [1, 5, 5, 7, 20], id="spike"),
        pytest.param([1, 5, 3605, 3610, 11, 3620], [1, 5, 5, 10, 11, 20], id="set forward"),
        pytest.param([NOON, NOON + 9, NOON - 3590, NOON - 3580], [0, 9, 9, 19], id="set back"),
    ],
)
def test_call_time_neither_freezes_nor_jumps(stated, kept):
    played, times = Played(), []
    for ts in stated:
        played.play({"type": "tick", "ts": ts})
        times.append(played.call.state.now)
    assert times == kept
