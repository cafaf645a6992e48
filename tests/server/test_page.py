"""The page, in headless Chromium."""

import shutil
from contextlib import ExitStack
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from brogue.server.access import Access
from tests.fixtures.calls import call, digits, quiet, said
from tests.fixtures.recordings import encoded
from tests.server.clients import GRAMMAR, PATIENCE, PHRASE, RATE, SAMPLES, SPEECH, VALUE, WAV
from tests.server.conftest import running
from tests.server.proxy import CAN_PROXY, tls_proxy

CHROMIUM = shutil.which("chromium")
INKED_PIXELS = """canvas => canvas.getContext("2d")
    .getImageData(0, 0, canvas.width, canvas.height / 3).data.filter(Boolean).length"""
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
WATCH_MICROPHONES = """
    window.tracks = [];
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => {
        const stream = await open(wanted);
        tracks.push(...stream.getTracks());
        return stream;
    };"""
WATCH_HEADLINES = """value => {
    window.headlines = [];
    new MutationObserver(() => headlines.push(value.textContent)).observe(value, {childList: true});
}"""
DEPARTMENTS = """#ABNF 1.0; language en; root $r; tag-format <semantics/1.0>;
$r = technical support {out.team = "<i>support</i>"; out.floor = 2;} | billing;"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs `chromium` on PATH")
needs_proxy = pytest.mark.skipif(not CAN_PROXY, reason="needs `nginx` and `openssl`")
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def server(recognizer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammars")
    (folder / "departments.abnf").write_text(DEPARTMENTS)
    with running(recognizer, grammars=folder) as address:
        yield address


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone says the sample once, each time that it is opened."""
    voice = tmp_path_factory.mktemp("microphone") / "voice.wav"
    voice.write_bytes(encoded(np.pad(SAMPLES, (3 * RATE, RATE)), RATE))
    flags = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={voice}%noloop",
        "--disable-gpu",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture(scope="module")
def context(browser):
    with browser.new_context(ignore_https_errors=True) as context:
        context.add_init_script(f"if (navigator.mediaDevices) {{ {WATCH_MICROPHONES} }}")
        yield context


@pytest.fixture
def page(context):
    """A tab that must end with no script error, and never ask another host for anything."""
    errors, addresses = [], []
    context.grant_permissions(["microphone"])
    with context.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        assert not errors
        assert all(address.partition("://")[2].startswith("127.0.0.1:") for address in addresses)


def visit(page, address):
    page.goto(address if "://" in address else f"http://{address}/")
    expect(page.locator("#controls")).to_be_visible()


def pick(page, grammar):
    page.locator("#grammars").get_by_text(grammar, exact=True).click()


def press(page, button):
    page.get_by_role("button", name=button).click()


def choose(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("#file").set_input_files(file)


def shows(page, headline, detail=""):
    expect(page.locator("#value")).to_have_text(headline)
    expect(page.locator("#detail")).to_contain_text(detail)


def microphones(page):
    return page.evaluate("tracks.map(track => track.readyState)")


def test_words_appear_over_their_sound_with_their_confidence(page, server, recognizer):
    visit(page, server)
    press(page, "Try the sample")
    shows(page, VALUE)
    expect(page.locator("#facts dd")).to_have_text([GRAMMAR, "sample.wav"])
    words = recognizer.recognize(WAV).words
    expect(page.locator("#words b")).to_have_text([word.text for word in words])
    wave = page.locator("#wave").bounding_box()
    for word, box in zip(words, page.locator("#words li").all(), strict=True):
        share = (box.bounding_box()["x"] - wave["x"]) / wave["width"]
        assert share * len(SAMPLES) / RATE == pytest.approx(word.start, abs=0.02)
        shown = int(box.locator("small").inner_text().removesuffix("%"))
        assert shown == pytest.approx(100 * word.confidence, abs=1.01)


def test_the_waveform_is_of_whatever_the_server_heard(page, server):
    visit(page, server)
    recordings = {
        "gsm.wav": encoded(SAMPLES, RATE, subtype="GSM610"),
        "right.wav": encoded(np.stack([0 * SAMPLES, SAMPLES], axis=1), RATE),
        "call.sln": SPEECH,
    }
    for name, content in recordings.items():
        choose(page, name, content)
        expect(page.locator("#facts")).to_contain_text(name)
        assert page.locator("#wave").evaluate(INKED_PIXELS) > 0


def test_on_a_phone_the_value_is_in_view_and_on_one_line(page, server):
    page.set_viewport_size({"width": 320, "height": 568})
    visit(page, server)
    pick(page, "digits")
    choose(page, "long.wav", encoded(call(digits("4159267380415926"), quiet(0.3)), RATE))
    shows(page, "4159267380415926")
    expect(page.locator("#value")).to_be_in_viewport(ratio=1)
    size = page.locator("#value").evaluate("value => parseFloat(getComputedStyle(value).fontSize)")
    assert page.locator("#value").bounding_box()["height"] < 2 * size
    labels = [label.bounding_box() for label in page.locator("#words b").all()]
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(labels))
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_refusal_says_why_what_was_heard_and_under_which_grammar(page, server):
    visit(page, server)
    pick(page, "digits")
    page.get_by_label("Length").fill("6")
    page.evaluate(DROP, ["call.wav", list(encoded(call(digits("415"), quiet(0.3)), RATE))])
    shows(page, "Too short")
    expect(page.locator("#facts dd")).to_have_text(["four one five", "digits?length=6", "call.wav"])


def test_each_builtin_is_offered_with_its_own_parameters(page, server):
    visit(page, server)
    page.get_by_label("Length").evaluate("field => field.value = 4")
    asked = {"date": "date", "time": "time", "currency": "currency", "spelling": "spelling"}
    for name, grammar in (asked | {"postcode": "postcode?country=us"}).items():
        pick(page, name)
        choose(page, "quiet.wav", encoded(quiet(0.5), RATE))
        expect(page.locator("#facts dd")).to_have_text([grammar, "quiet.wav"])
        shows(page, "Nobody spoke")


def test_a_grammar_file_gives_its_slots_and_can_be_joined_by_phrases(page, server):
    visit(page, server)
    pick(page, "departments")
    page.get_by_label("or my own phrases").check()
    page.get_by_label("Phrases, one to a line").fill(f"agent\n\n{PHRASE}")
    choose(page, "team.wav", encoded(said("technical-support"), RATE))
    expect(page.locator("#slots :is(dt, dd)")).to_have_text(
        ["team", "<i>support</i>", "floor", "2"]
    )
    expect(page.locator("#facts dd")).to_have_text(["departments", "team.wav"])
    press(page, "Try the sample")
    shows(page, PHRASE)
    expect(page.locator("#facts dd")).to_have_text(["your phrases", "sample.wav"])


def test_typing_a_phrase_warns_of_guessed_sounds_and_of_markup(page, server):
    visit(page, server)
    pick(page, "phrases")
    page.get_by_label("Phrases, one to a line").fill("zorblatt\n<b>sales</b>\nbilling")
    guessed, markup = page.locator("#notes li").nth(0), page.locator("#notes li").nth(1)
    expect(guessed).to_contain_text("“zorblatt”, so the sound was guessed")
    expect(markup).to_contain_text("“<b>sales</b>” is said as “b sales b”. Markup is read")
    page.get_by_label("Phrases, one to a line").fill("billing")
    expect(page.locator("#notes li")).to_have_count(0)


def test_a_users_text_stays_text(page, server):
    visit(page, server)
    page.evaluate(DROP, ["<b id=bold>notes.txt", list(b"not audio")])
    shows(page, "That file cannot be used", "<b id=bold>notes.txt: it is not audio")
    expect(page.locator("#bold")).to_have_count(0)


def test_it_asks_which_of_two_parties_to_hear(page, server):
    agent = np.resize(digits("738"), len(SAMPLES))
    visit(page, server)
    choose(page, "both.wav", encoded(np.stack([agent, SAMPLES / 2**15], axis=1), RATE))
    page.get_by_label("Channel").fill("2")
    press(page, "Try again")
    shows(page, VALUE)


def test_the_key_may_be_pasted_loosely_and_entered_again(page, server, monkeypatch):
    def require(wanted, check=Access.check_key):
        monkeypatch.setattr(Access, "check_key", lambda _, key: check(Access(wanted), key))

    def unlock(key):
        page.get_by_label("API key").fill(key)
        press(page, "Unlock")

    require("first")
    page.goto(f"http://{server}/")
    unlock("wrong ☎")
    shows(page, "The server needs its key")
    unlock(" first ")
    pick(page, "boolean")
    require("né&w key")
    press(page, "Speak")
    shows(page, "The server needs its key")
    assert microphones(page) == ["ended"]
    unlock("né&w key")
    expect(page.get_by_label("boolean")).to_be_checked()
    press(page, "Speak")
    press(page, "Stop")
    expect(page.locator("#facts dd").last).to_have_text("the microphone")


def test_a_denied_microphone_is_explained(page, server, context):
    context.clear_permissions()
    context.grant_permissions([])
    visit(page, server)
    press(page, "Speak")
    shows(page, "The microphone is blocked", "Allow it")


def test_a_stopped_server_is_explained_and_the_microphone_goes_off(page, recognizer):
    with running(recognizer) as server:
        visit(page, server)
        press(page, "Speak")
        expect(page.locator("#status")).to_have_text("listening")
    expect(page.locator("#speak")).to_be_enabled()
    for button in ["Speak", "Try the sample"]:
        page.locator("#value").evaluate("value => value.textContent = ''")
        press(page, button)
        shows(page, "The server cannot be reached", "brogue serve")
    assert microphones(page) == ["ended", "ended"]


@needs_proxy
def test_the_microphone_is_heard_behind_tls_and_a_late_stop_erases_nothing(page, server, tmp_path):
    with tls_proxy(server, tmp_path) as proxy:
        visit(page, f"{proxy}/brogue/")
        page.locator("#value").evaluate(WATCH_HEADLINES)
        press(page, "Speak")
        shows(page, VALUE)
        stop = page.locator("#stop").bounding_box()
        assert any("two" in headline for headline in page.evaluate("headlines"))
        page.mouse.click(stop["x"] + 5, stop["y"] + 5)
        assert page.locator("#value").inner_text() == VALUE
        assert page.locator("#wave").evaluate(INKED_PIXELS) > 0
        assert microphones(page) == ["ended"]


@needs_proxy
def test_each_fault_of_a_proxy_is_explained(page, recognizer, tmp_path):
    with ExitStack() as serving:
        server = serving.enter_context(running(recognizer))
        with tls_proxy(server, tmp_path) as proxy:
            visit(page, f"{proxy}/no-upgrade/")
            press(page, "Speak")
            shows(page, "The server did not take the call", "WebSockets")
            visit(page, f"{proxy}/no-host/")
            press(page, "Try the sample")
            shows(page, "The server does not know this address", f"--allow-origin {proxy}")
            visit(page, f"{proxy}/brogue/")
            choose(page, "long.sln", bytes(2**21))
            shows(page, "The file is too large for the proxy")
            serving.close()
            press(page, "Speak")
            shows(page, "The server did not answer", "(502)")
            assert microphones(page) == ["ended"]
