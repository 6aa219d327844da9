"""The HTML report and the mail body in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from support.gallery import GALLERY
from support.pages import render_html

from reportgen.render.mail import render_mail

pytestmark = pytest.mark.server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MEASURE = """() => ({
    overflow: document.documentElement.scrollWidth - innerWidth,
    scripts: document.scripts.length,
    smallest: Math.min(...[...document.querySelectorAll("p, td, th, small")]
        .map(element => parseFloat(getComputedStyle(element).fontSize))),
    scrolling: [...document.querySelectorAll(".first .scroll")]
        .filter(element => element.scrollWidth > element.clientWidth + 1).length,
    fonts: [...document.fonts].filter(font => font.status == "loaded").length,
})"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def measured(browser, html, width, folder):
    file = folder / "page.html"
    file.write_text(html, encoding="utf-8")
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(file.as_uri())
    page.evaluate("document.fonts.ready")
    found = page.evaluate(MEASURE)
    page.close()
    assert [url for url in requests if not url.startswith("data:")] == [file.as_uri()]
    assert complaints == []
    assert (found["overflow"], found["scripts"]) == (0, 0)
    assert found["smallest"] >= 12
    return found


@pytest.mark.parametrize("width", [360, 1280])
@pytest.mark.parametrize(
    ("name", "language"), [("no_better", "en"), ("crowded", "fr"), ("twenty", "en"), ("long_many", "en")]
)
def test_the_report_fits_the_window_and_needs_nothing_else(browser, tmp_path, name, language, width):
    html = render_html(GALLERY[name](language=language))
    found = measured(browser, html, width, tmp_path)
    assert len(html.encode()) < 300_000
    assert found["fonts"] == 2
    assert found["scrolling"] == 0


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_mail_body_fits_a_phone(browser, tmp_path, language):
    found = measured(browser, render_mail(GALLERY["crowded"](language=language)).html, 360, tmp_path)
    assert found["fonts"] == 0
