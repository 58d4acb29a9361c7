import json

import pytest

from sasi_core.errors import InputError
from sasi_jobs.labelling.audit import estimate_from_file

HEADER = "label,text,rating,draw,stratum,stratum_size,population\n"


def sheet(draw="audit-v1"):
    """3 of 4 flagged are right, which stand for 30; 1 of 5 others is missed, for 200."""
    flagged = [f"{label},Great {n}.,1,{draw},flagged,40,1040\n" for n, label in enumerate("5431")]
    rest = [f"{label},Fine {n}.,2,{draw},rest,1000,1040\n" for n, label in enumerate("51121")]
    return HEADER + "".join(flagged + rest) + f",Not reached.,2,{draw},rest,1000,1040\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "audit.csv"


@pytest.mark.parametrize("size", ["1000", '"1,000"', "1000.0", '"1.000,00"'])
def test_estimates_are_weighted_by_the_rows_that_were_filled(sasi, path, size):
    path.write_text(sheet().replace(",1000,", f",{size},"))
    audit = json.loads(sasi("evaluate", path, "--json").stdout)["audit"]
    assert audit == estimate_from_file(str(path))
    assert (audit["labelled"], audit["precision"]["value"]) == (9, 0.75)
    assert audit["recall"]["low"] < audit["recall"]["value"] == pytest.approx(30 / 230)


def test_a_sheet_without_probabilities_corrects_nothing(sasi, path):
    path.write_text(sheet())
    assert estimate_from_file(str(path))["sarcastic_share"] is None
    assert "--precision needs a sheet" in sasi("evaluate", path, "--precision", 0.7).stderr


def test_the_papers_draw_also_gives_its_unweighted_table(sasi, path):
    path.write_text(sheet("paper-v1"))
    audited, baseline = json.loads(sasi("evaluate", path, "--json").stdout)["baselines"]
    assert (audited["recall"]["value"], baseline["name"]) == (0.75, "star-sentiment")
    assert "unweighted as in the paper" in sasi("evaluate", path).stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sheet("audit-v3"), "newer sasi"),
        (sheet().replace(",40,", ",41,", 1), "line 3: this row is of another draw"),
        (sheet().replace("rest", "other", 1), "line 6: stratum is 'other'"),
        (sheet().partition("5,Fine")[0], "stand for 40 of 1,040 sentences"),
        ("label,text\n5,Great.\n", "not a sheet from `sasi label --audit`"),
    ],
    ids=["newer", "mixed", "edited", "stratum lost", "no audit"],
)
def test_a_damaged_sheet_is_refused(path, content, message):
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        estimate_from_file(str(path))
