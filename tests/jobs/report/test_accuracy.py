import json
from pathlib import Path

from sasi_core.models.loading import SHIPPED
from sasi_jobs.report import accuracy
from sasi_jobs.report.accuracy import ERRORS, MEASURED

CARD = Path(__file__).parents[3] / "docs" / "model-card.md"


def test_the_quoted_figures_are_the_model_cards_for_the_models_that_ship():
    lines = CARD.read_text(encoding="utf-8").splitlines()
    for (model_id, threshold), measured in MEASURED.items():
        method = model_id.partition("-")[0]
        stored = json.loads((SHIPPED / method / "model.json").read_text())
        assert (stored["model_id"], stored["settings"]["threshold"]) == (model_id, threshold)
        assert stored["fitted"]["error_between_trades"] == ERRORS[method]
        row = next(line for line in lines if line.startswith(f"| `{method}` |"))
        assert "| {precision:.0%} | {recall:.0%} |".format(**measured) in row


def test_a_range_narrows_with_a_judge_and_widens_with_few_reviews():
    def span(judged, expected):
        found = accuracy.by_the_models([{"method": "cascade"}], judged).share(expected, 10**6)
        assert found["low"] < found["value"] == expected / 10**6 < found["high"]
        return found["high"] / found["low"]

    assert span(0.8, 1000) < 2 < span(0, 1000) <= 3 < span(0.8, 3)


def test_an_audit_goes_stale_when_the_model_or_the_corpus_moves():
    audit = {"mean_probability": 0.1, "scoring_ids": ["a"], "unit": "reviews", "population": 1000}
    assert accuracy.why_stale(audit, ["a"], 1200, 0.11) is None
    assert "another model" in accuracy.why_stale(audit, ["a", "b"], 1000, 0.1)
    assert "has 2,000 now" in accuracy.why_stale(audit, ["a"], 2000, 0.1)
    assert "shifted" in accuracy.why_stale(audit, ["a"], 1000, 0.05)
