import io
import json
import re
import shutil
from datetime import date

import pytest
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader
from scored_frames import SCORINGS, batch, flat, nested, products, review, sentence

from sasi_core.errors import InputError
from sasi_jobs.counts.days import DayRange
from sasi_jobs.report import choice, page
from sasi_jobs.report.job import write_report
from sasi_jobs.report.questions import Questions
from sasi_jobs.report.selection import Selection

MARKUP = '</script><img src="x" onerror="document.title=1"> {{ 7 * 7 }} & <b>bold</b>'
SHARED = batch("snide", 30, 20, date=date(2023, 1, 5), rating=1.0)
AROUND = sentence("The <i>hinges</i>\x07creak.")
# A day before the other reviews of this product, none of which is flagged.
EARLY = batch("p36", 12, 12, date=date(2024, 5, 16), rating=5.0)
REVIEWS = [
    *SHARED,
    *(each | {"product_id": "snide-red"} for each in SHARED),
    review(
        "snide-red",
        "own",
        sentences=[AROUND, sentence(MARKUP, True, probability=1, literal=MARKUP), AROUND],
    ),
    *(each | {"review_id": f"early-{each['review_id']}"} for each in EARLY),
    review("p0", "foreign", sentences=[sentence("Toll.", probability=None)], language="de"),
    *(each for n in range(40) for each in batch(f"p{n}", 8 + n, n % 4, rating=1.0 + n % 5)),
    review(None, "stray", date=None, rating=None, scoring_id="two"),
]
PRODUCTS = [
    {"product_id": "snide", "product_title": MARKUP, "category": MARKUP}
    | {"price": 5.0, "currency": "USD", "price_date": date(2020, 1, 1)},
    {"product_id": "snide-red", "price": 7.0, "currency": "USD", "price_date": date(2024, 1, 1)},
    *(
        {"product_id": f"p{n}", "product_title": f"Café’s lamp {n}", "category": f"Room {n % 2}"}
        | {"price": 10.0 + 37 * n % 101 if n > 3 else None, "currency": "USD"}
        | {"attributes": {"Parts": str(n % 7), "Review count": f"{n + 1},000"}}
        for n in range(40)
    ),
]
AUDIT = {
    "precision": {"value": 0.62, "low": 0.5, "high": 0.73},
    "labelled": 120,
    "unit": "sentences",
    "read_by": None,
    "scoring_ids": ["one", "two"],
    "mean_probability": 0.2,
    "sarcastic_share": {"value": 0.1, "low": 0.05, "high": 0.3},
}
TOPICS = {MARKUP: ["hinge"], "first": ["sentence 0"], "absent": ["zz*"]}
DISTINCT = len(REVIEWS) - 31


@pytest.fixture(scope="module")
def write(spark, tmp_path_factory):
    def run(reviews=REVIEWS, frame=nested, known=PRODUCTS, **options):
        out = tmp_path_factory.mktemp("report") / "report.html"
        scores = frame(spark, reviews)
        return write_report(scores, products(spark, known), SCORINGS, str(out), **options), out

    return run


@pytest.fixture(scope="module")
def report(write):
    return write(
        questions=Questions.parse(20, "parts", "Category", "2024-05-17", TOPICS), audit=AUDIT
    )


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
    assert (totals["reviews"], totals["sarcastic_reviews"]) == (DISTINCT, 93)
    assert totals["other_language_reviews"] == 1
    assert (totals["products"], totals["families"], totals["priced_families"]) == (42, 41, 37)
    assert (top["product_ids"], top["reviews"], top["price"]) == (["snide", "snide-red"], 31, 7)
    assert [quote["probability"] for quote in top["quotes"]] == [1, 0.9, 0.9]
    assert len({quote["text"] for quote in top["quotes"]}) == 3
    assert document["by_month"][0] == {
        "month": date(2023, 1, 1),
        "reviews": 30,
        "sarcastic_reviews": 20,
        "expected_sarcastic_reviews": pytest.approx(
            20 * (1 - 0.1 * 0.9**0.5) + 10 * (1 - 0.9**1.5)
        ),
        "sentences": 60,
        "sarcastic_sentences": 20,
        "expected_sarcastic_sentences": pytest.approx(20 * 0.9 + 40 * 0.1),
    }
    assert [(g["priced"], g["families"]) for g in document["by_price"]] == [(True, 37), (False, 4)]
    assert "untested" not in {finding["verdict"] for finding in document["findings"]}
    assert len(document["left_out"]) == 5
    assert document["hype_column"] == "Review count"
    assert min(row["reviews"] for row in document["top_products"]) >= 20
    assert "Too few products to fit anything: 17" in document["among_bad_reviews"]["not_fitted"]


def test_an_audit_corrects_the_share_and_the_counts(report):
    for row in (report[0]["totals"], report[0]["top_products"][0]):
        expected = row["expected_sarcastic_sentences"]
        wanted = {"value": expected / 2, "low": expected / 4, "high": expected * 1.5}
        assert row["corrected_sarcastic_sentences"] == pytest.approx(wanted)
    totals = report[0]["totals"]
    expected = totals["expected_sarcastic_reviews"] / totals["reviews"]
    assert totals["sarcastic_share"] == pytest.approx(
        {"value": expected / 2, "low": expected / 4, "high": expected * 1.5, "basis": "audit"}
    )


def test_a_gap_never_contradicts_the_shares_beside_it(report):
    for row in [*report[0]["top_products"], *report[0]["roll_up"]["groups"]]:
        plain, gap = row["sarcastic_share"]["value"] - row["usual_share"], row["against_same_stars"]
        assert 0 < gap["value"] / plain <= 1
        assert gap["low"] < gap["value"] < gap["high"]


def test_what_the_stars_hide_is_listed(report):
    good = report[0]["hidden"]["good_stars"]
    assert good["reviews"] == 13 + sum(n % 4 for n in range(40) if n % 5 >= 3)
    assert good["quotes"][0]["text"] == MARKUP


def test_topics_count_neighbours_and_a_shared_review_once(report):
    first, hinges, absent = report[0]["topics"]
    assert (first["sentences"], hinges["sentences"], absent["sentences"]) == (92, 1, 0)
    periods = [(row["period"], row["sentences"]) for row in first["by_period"]]
    assert periods == [("2023-01", 20), ("2024-05", 72)]
    assert [(row["family_id"], row["sentences"]) for row in first["products"][:2]] == [
        ("snide", 20),
        ("p36", 12),
    ]
    assert [row["topic"] for row in report[0]["top_products"][0]["topics"]] == ["first", MARKUP]


def test_groups_add_up_and_the_one_product_that_changed_is_named(report):
    roll_up, changes = report[0]["roll_up"], report[0]["changes"]
    reviews = {row["value"]: row["reviews"] for row in roll_up["groups"]}
    assert reviews == {MARKUP: 30, "Room 0": 552, "Room 1": 560}
    assert roll_up["reviews_without_value"] == 32
    assert (changes["before"]["from"], changes["before"]["reviews"]) == (date(2024, 5, 16), 12)
    moved = {(each["family_id"], each["group"], each["direction"]) for each in changes["movers"]}
    assert moved == {("p36", None, "down"), (None, "Room 0", "down")}


def test_the_keyboard_opens_a_product_and_its_review_and_comes_back(tab):
    link = tab.locator("#families .name").first
    link.press("Enter")
    dialog = tab.get_by_role("dialog")
    assert dialog.locator("h2").inner_text() == MARKUP
    quote = dialog.locator("blockquote").filter(has=tab.locator(".literal"))
    quote.locator("summary").press("Enter")
    around = "The <i>hinges</i> creak."
    assert quote.locator(".review div").text_content() == f"{around} {MARKUP} {around}"
    tab.keyboard.press("Escape")
    expect(link).to_be_focused()
    expect(tab).not_to_have_url(re.compile("#"))


def test_back_closes_a_product_and_its_link_opens_it(tab):
    link = tab.locator(".featured h3 a").first
    link.click()
    address = tab.url
    tab.go_back()
    expect(tab.get_by_role("dialog")).to_be_hidden()
    expect(link).to_be_focused()
    tab.goto(address)
    tab.reload()
    tab.get_by_role("button", name="Close").click()
    expect(tab.locator("#families .name").first).to_be_focused()


def test_print_has_every_row_and_every_chart(tab):
    def is_table(page):
        return page.extract_text().count("Room 0 · p") > 2

    assert len(names(tab)) == 20
    # By default, a printer leaves out whatever is drawn as a background.
    printed = PdfReader(io.BytesIO(tab.pdf(print_background=False)))
    text = " ".join("".join(page.extract_text() for page in printed.pages).split())
    assert all(f"lamp {n} " in text for n in range(40))
    for words in ("Stars of the review", "Number of reviews", "less sarcasm", "Rate ratio"):
        assert words in text
    headings = [page.extract_text().count("Price") for page in printed.pages if is_table(page)]
    assert len(headings) > 1 and all(headings)


def test_movers_and_a_fitted_price_effect_are_drawn(tab):
    assert "Café’s lamp 36" in tab.locator(".mover.down h3").all_inner_texts()
    price = tab.locator(".finding").first
    assert "doubling of the price" in price.inner_text().lower()
    assert price.locator(".span").bounding_box()["width"] > 5


def test_markup_shows_as_text(tab):
    assert names(tab)[0] == MARKUP
    assert tab.locator(".featured blockquote p").first.text_content() == MARKUP
    assert tab.locator("img").count() == 0
    assert tab.title().startswith("Sarcasm in")


def test_the_audit_and_the_mixed_models_are_shown(tab):
    assert "from a probability of 0.95" in tab.locator("#models").inner_text()
    assert "62% of the flags right" in tab.locator("#basis").inner_text()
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
    for query, found in [("CAFE'S 39", ["Café’s lamp 39"]), ("snide-red", [MARKUP]), ("zzz", [])]:
        tab.get_by_role("searchbox").fill(query)
        assert names(tab) == found


def test_a_dot_opens_its_product(tab):
    tab.get_by_role("searchbox").fill("zzz")
    tab.locator("svg a > *").first.dispatch_event("click")
    assert tab.locator("dialog h2").text_content() == "Café’s lamp 36"
    assert tab.locator("dialog blockquote").first.is_visible()


@pytest.mark.parametrize("width", [390, 830, 880, 1366])
def test_nothing_overflows_the_screen(tab, width):
    tab.set_viewport_size({"width": width, "height": 800})
    tab.locator("#method summary").click()
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    for table in ("#families", "#groups"):
        for label in ("Share", "Gap"):
            box = tab.locator(f"{table} td[data-label={label}]").first.bounding_box()
            assert 0 <= box["x"] < box["x"] + box["width"] <= width


def test_filters_apply_to_figures_and_quotes(write):
    selection = Selection((MARKUP.upper(),), DayRange(end=date(2023, 1, 5)))
    asked = {"questions": Questions(min_reviews=30), "audit": AUDIT | {"scoring_ids": ["three"]}}
    document, out = write(frame=flat, selection=selection, **asked)
    assert ["stale" in warning for warning in document["warnings"]] == [True]
    assert (document["totals"]["reviews"], document["totals"]["families"]) == (30, 1)
    assert MARKUP not in [quote["text"] for quote in document["top_products"][0]["quotes"]]
    assert document["coefficients"] == document["correlations"] == []
    html = out.read_text(encoding="utf-8")
    assert document["top_products"][0]["quotes"][0]["review"]["after"].startswith("Sentence 1 of")
    assert "Too few products" in html
    assert "not measured on your data" in html


def test_a_large_corpus_is_cut_and_the_page_says_so(write, monkeypatch):
    for name, limit in {"MAX_RANKED": 20, "MAX_POPULAR": 5, "MAX_STUDIED": 35}.items():
        monkeypatch.setattr(choice, name, limit)
    sizes, whole = [], page._html

    def too_large_at_first(drawn):
        sizes.append(len(drawn.rows))
        return whole(drawn) + " " * page.MAX_BYTES * (len(sizes) < 3)

    monkeypatch.setattr(page, "_html", too_large_at_first)
    document, out = write(questions=Questions(topics=()))
    assert document["totals"]["reviews"] == DISTINCT
    assert "sample of 35 of the 41 families" in document["left_out"][1]
    listed = (html := out.read_text(encoding="utf-8")).count("<tr id=")
    assert 0 < listed < sizes[0] <= 25
    assert f"leaves out {41 - listed} of the 41 families" in html


def test_bare_text_with_no_sarcasm_still_makes_a_page(write):
    document, out = write([review(None, "1", date=None, rating=None)], known=[])
    html = out.read_text(encoding="utf-8")
    assert "No review is flagged" in html
    assert "none is ranked" in document["not_ranked"]
    assert "Sentiment as written" not in html
    assert json.loads(json.dumps(document, allow_nan=False))["totals"]["families"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"selection": Selection(("Rooom",))}, "no product is in 'Rooom'.*Room 0, Room 1"),
        ({"selection": Selection(days=DayRange(date(2030, 1, 1)))}, "no scored reviews from 2030"),
        (
            {"questions": Questions(covariate="weight")},
            "no product has a value for 'weight'.*Parts",
        ),
        ({"questions": Questions(by="weight")}, "nothing has a value for 'weight'.*Parts"),
    ],
)
def test_mistakes_are_named(write, options, message):
    with pytest.raises(InputError, match=message):
        write(REVIEWS[:3], **options)
