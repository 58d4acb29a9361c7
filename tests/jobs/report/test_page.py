import json
import shutil
from datetime import date

import pytest
from playwright.sync_api import sync_playwright
from scored_frames import THRESHOLDS, batch, flat, nested, products, review, sentence

from sasi_core.errors import InputError
from sasi_jobs.counts.days import DayRange
from sasi_jobs.report import aggregation, choice, page
from sasi_jobs.report.document import build_document
from sasi_jobs.report.job import write_report
from sasi_jobs.report.selection import Selection, with_covariate

MARKUP = '</script><img src="x" onerror="document.title=1"> {{ 7 * 7 }} & <b>bold</b>'
SHARED = batch("snide", 30, 20, date=date(2023, 1, 5), rating=1.0)
REVIEWS = [
    *SHARED,
    *(each | {"product_id": "snide-red"} for each in SHARED),
    review("snide-red", "own", sentences=[sentence(MARKUP, True, probability=1, literal=MARKUP)]),
    *(each for n in range(40) for each in batch(f"p{n}", 8 + n, n % 4, rating=1.0 + n % 5)),
    review(None, "stray", date=None, rating=None, scoring_id="two"),
]
PRODUCTS = [
    {"product_id": "snide", "product_title": MARKUP, "category": MARKUP}
    | {"price": 5.0, "currency": "USD", "price_date": date(2020, 1, 1)},
    {"product_id": "snide-red", "price": 7.0, "currency": "USD", "price_date": date(2024, 1, 1)},
    *(
        {"product_id": f"p{n}", "product_title": f"Café lamp {n}", "category": f"Room {n % 2}"}
        | {"price": 10.0 + 37 * n % 101 if n > 3 else None, "currency": "USD"}
        | {"attributes": {"Parts": str(n % 7)}}
        for n in range(40)
    ),
]
AUDIT = {"precision": {"value": 0.62, "low": 0.5, "high": 0.73}, "sentences": 120}


@pytest.fixture(scope="module")
def write(spark, tmp_path_factory):
    def run(reviews=REVIEWS, frame=nested, known=PRODUCTS, **options):
        out = tmp_path_factory.mktemp("report") / "report.html"
        scores = frame(spark, reviews)
        return write_report(scores, products(spark, known), THRESHOLDS, str(out), **options), out

    return run


@pytest.fixture(scope="module")
def report(write):
    return write(covariate="parts", audit=AUDIT)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*quiet, "--disable-quic"])


@pytest.fixture
def tab(browser, report):
    """The open report. Whatever a test does, the page may not complain or fetch anything."""
    tab, trouble, address = browser.new_page(), [], report[1].as_uri()
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("request", lambda request: request.url == address or trouble.append(request.url))
    tab.goto(address)
    yield tab
    tab.close()
    assert trouble == []


def names(tab):
    return tab.locator("#families tbody tr:visible .name").all_text_contents()


def test_totals_count_distinct_reviews_and_a_family_appears_once(report):
    document, _ = report
    totals, top = document["totals"], document["top_products"][0]
    assert (totals["reviews"], totals["sarcastic_reviews"]) == (len(REVIEWS) - 30, 81)
    assert (totals["products"], totals["families"], totals["priced_families"]) == (42, 41, 37)
    assert (top["product_ids"], top["reviews"], top["price"]) == (["snide", "snide-red"], 31, 7)
    assert [quote["probability"] for quote in top["quotes"]] == [1, 0.9, 0.9]
    assert len({quote["text"] for quote in top["quotes"]}) == 3
    assert document["by_month"][0] == {
        "month": date(2023, 1, 1),
        "sentences": 60,
        "sarcastic_sentences": 20,
    }
    assert [(g["priced"], g["families"]) for g in document["by_price"]] == [(True, 37), (False, 4)]
    assert "untested" not in {finding["verdict"] for finding in document["findings"]}
    assert len(document["left_out"]) == 4


def test_markup_shows_as_text(tab):
    assert names(tab)[0] == MARKUP
    assert tab.locator(".featured blockquote p").first.text_content() == MARKUP
    assert tab.locator("img").count() == 0
    assert tab.title().startswith("Sarcasm in")


def test_the_audit_and_the_mixed_models_are_shown(tab):
    assert "62%" in tab.locator(".figures").inner_text()
    assert "2 different models" in tab.get_by_role("alert").inner_text()


def test_sorting_puts_unknown_prices_last_either_way(tab):
    tab.get_by_role("button", name="Show more").click()
    for descending in (True, False):
        tab.get_by_role("button", name="Price").click()
        cells = tab.locator("td[data-label=Price]:visible").all_text_contents()
        prices = [float(cell.lstrip("$")) for cell in cells[:37]]
        assert prices == sorted(prices, reverse=descending)
        assert cells[37:] == ["-"] * 4


def test_search_finds_names_and_variants(tab):
    for query, found in [("CAFE 39", ["Café lamp 39"]), ("snide-red", [MARKUP]), ("zzz", [])]:
        tab.get_by_role("searchbox").fill(query)
        assert names(tab) == found


def test_a_dot_leads_to_its_row(tab):
    tab.get_by_role("searchbox").fill("zzz")
    tab.locator("svg a > *").first.dispatch_event("click")
    assert tab.locator(".chosen .name").text_content() == "Café lamp 39"
    assert tab.locator(".chosen blockquote").first.is_visible()


@pytest.mark.parametrize("width", [360, 830, 1366])
def test_nothing_overflows_the_screen(tab, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.locator("#method summary").click()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_filters_apply_to_figures_and_quotes(write):
    selection = Selection((MARKUP.upper(),), DayRange(end=date(2023, 1, 5)))
    document, out = write(frame=flat, selection=selection)
    assert (document["totals"]["reviews"], document["totals"]["families"]) == (30, 1)
    assert MARKUP not in [quote["text"] for quote in document["top_products"][0]["quotes"]]
    assert document["coefficients"] == document["correlations"] == document["warnings"] == []
    html = out.read_text(encoding="utf-8")
    assert "Too few products" in html
    assert "not measured on your data" in html


def test_a_large_corpus_is_cut_and_the_page_says_so(spark, monkeypatch):
    for name, limit in {"MAX_RANKED": 20, "MAX_POPULAR": 5, "MAX_STUDIED": 35}.items():
        monkeypatch.setattr(choice, name, limit)
    known = with_covariate(products(spark, PRODUCTS), None)
    corpus = aggregation.aggregate(nested(spark, REVIEWS), known, THRESHOLDS, Selection())
    document = build_document(corpus, Selection(), None, None)
    assert document["totals"]["reviews"] == len(REVIEWS) - 30
    assert {"snide", "p36", "p39"} <= {row["family_id"] for row in corpus.listed}
    whole, notes = page.render_page(document, corpus, Selection())
    assert "sample of 35 of the 41 families" in notes[0]

    monkeypatch.setattr(page, "MAX_BYTES", len(whole) - 1)
    cut, notes = page.render_page(document, corpus, Selection())
    listed = cut.count(b"<tr id=")
    assert 0 < listed < len(corpus.listed) <= 25
    assert f"leaves out {41 - listed} of the 41 families" in cut.decode()


def test_bare_text_with_no_sarcasm_still_makes_a_page(write):
    document, out = write([review(None, "1", date=None, rating=None)], known=[])
    html = out.read_text(encoding="utf-8")
    assert "No review reads as sarcastic" in html
    assert "as meant" not in html
    assert json.loads(json.dumps(document, allow_nan=False))["totals"]["families"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selection": Selection(("Rooom",))}, "no product is in 'Rooom'.*Room 0, Room 1"),
        ({"selection": Selection(days=DayRange(date(2030, 1, 1)))}, "no scored reviews from 2030"),
        ({"covariate": "weight"}, "no product has a value for 'weight'.*Parts"),
    ],
)
def test_mistakes_are_named(write, options, message):
    with pytest.raises(InputError, match=message):
        write(REVIEWS[:3], **options)
