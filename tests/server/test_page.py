"""The page, in headless Chromium."""

import shutil
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.fixtures.recordings import encoded
from tests.server.clients import PATIENCE, PHRASE, RATE, SAMPLES, SPEECH, VALUE, WAV

CHROMIUM = shutil.which("chromium")
INKED_PIXELS = """canvas => canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height / 3).data.filter(Boolean).length"""
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs `chromium` on PATH")
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone says the sample once."""
    voice = tmp_path_factory.mktemp("microphone") / "voice.wav"
    voice.write_bytes(encoded(np.pad(SAMPLES, 2 * RATE), RATE))
    flags = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-audio-capture={voice}%noloop",
        "--disable-gpu",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser):
    """A tab that must end with no script error, and never ask another server for anything."""
    errors, addresses = [], []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        assert not errors
        assert all(address.startswith(page.url) for address in addresses)


def visit(page, server: str) -> None:
    page.goto(f"http://{server}/")
    expect(page.locator("#controls")).to_be_visible()


def pick(page, grammar: str) -> None:
    page.locator("#grammars").get_by_text(grammar, exact=True).click()


def test_words_appear_over_their_sound_with_their_confidence(page, server, recognizer):
    visit(page, server)
    page.get_by_text("Try the sample").click()
    expect(page.locator("#value")).to_have_text(VALUE)
    words = recognizer.recognize(WAV).words
    expect(page.locator("#words b")).to_have_text([word.text for word in words])
    assert page.locator("#wave").evaluate(INKED_PIXELS) > 0
    wave = page.locator("#wave").bounding_box()
    for word, box in zip(words, page.locator("#words li").all(), strict=True):
        share = (box.bounding_box()["x"] - wave["x"]) / wave["width"]
        assert share * len(SAMPLES) / RATE == pytest.approx(word.start, abs=0.02)
        shown = int(box.locator("small").inner_text().removesuffix("%"))
        assert shown == pytest.approx(100 * word.confidence, abs=1.01)


def test_no_label_touches_the_next_on_a_narrow_screen(page, server):
    page.set_viewport_size({"width": 320, "height": 700})
    visit(page, server)
    page.get_by_text("Try the sample").click()
    expect(page.locator("#value")).to_have_text(VALUE)
    labels = [label.bounding_box() for label in page.locator("#words b").all()]
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(labels))
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_chosen_grammar_judges_a_dropped_or_chosen_file(page, server):
    visit(page, server)
    pick(page, "digits")
    page.get_by_label("Length").fill("9")
    page.evaluate(DROP, ["call.wav", list(WAV)])
    expect(page.locator("#status")).to_have_text("nomatch")
    pick(page, "phrases")
    page.get_by_label("Phrases, one to a line").fill(f"billing\n\n{PHRASE}")
    headerless = {"name": "call.sln", "mimeType": "audio/L16", "buffer": SPEECH}
    page.locator("#file").set_input_files(headerless)
    expect(page.locator("#value")).to_have_text(PHRASE)


def test_a_users_text_stays_text(page, server):
    visit(page, server)
    page.evaluate(DROP, ["<b id=bold>notes.txt", list(b"not audio")])
    expect(page.locator("#detail")).to_contain_text("<b id=bold>notes.txt: it is not audio")
    expect(page.locator("#bold")).to_have_count(0)


def test_the_key_unlocks_it_and_the_microphone_is_heard(page, start_server):
    page.goto(f"http://{start_server(api_key='a&b c')}/")
    page.get_by_label("API key").fill("wrong")
    page.get_by_text("Unlock").click()
    expect(page.locator("#detail")).to_contain_text("not this server")
    page.get_by_label("API key").fill("a&b c")
    page.get_by_text("Unlock").click()
    page.get_by_role("button", name="Speak").click()
    expect(page.locator("[data-state=listening] #value")).to_contain_text("two")
    expect(page.locator("#value")).to_have_text(VALUE)
    expect(page.locator("#words li")).not_to_have_count(0)
    expect(page.locator("#speak")).to_have_text("Speak")
