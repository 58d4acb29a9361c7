import pytest

from sasi_jobs.lake.alerts import find_warnings

USUAL = {
    "run_id": "1",
    "command": "run",
    "outcome": "succeeded",
    "error": None,
    "scoring_id": "a",
    "read": 1000,
    "rejected": 1,
    "sentences": 5000,
    "sarcastic_sentences": 100,
}


@pytest.mark.parametrize(
    ("latest", "warning"),
    [
        ({}, None),
        ({"sarcastic_sentences": 300}, "6.0% of sentences, against 2.0%"),
        ({"sarcastic_sentences": 10}, "0.20% of sentences, against 2.0%"),
        ({"sarcastic_sentences": 160}, None),
        ({"sarcastic_sentences": 300, "scoring_id": "b"}, None),
        ({"sentences": 4, "sarcastic_sentences": 2}, None),
        ({"sentences": 0, "sarcastic_sentences": 0, "read": 0, "rejected": 0}, None),
        ({"rejected": 40}, "rejected 4.0% of its rows"),
        ({"rejected": 3}, None),
        ({"outcome": "interrupted", "read": None}, "was interrupted"),
        ({"outcome": "running", "read": None}, None),
    ],
)
def test_only_a_great_and_sure_change_is_a_warning(latest, warning):
    found = find_warnings([USUAL | latest, *[USUAL] * 5])
    assert [warning in text for text in found] == ([True] if warning else [])


def test_a_first_run_has_nothing_to_jump_from():
    assert find_warnings([USUAL | {"rejected": 40}]) == find_warnings([]) == []


def test_tiny_shares_are_told_apart():
    usual = USUAL | {"sentences": 10**6, "sarcastic_sentences": 100}
    [warning] = find_warnings([usual | {"sarcastic_sentences": 400}, usual])
    assert "0.040% of sentences, against 0.010%" in warning
