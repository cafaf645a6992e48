"""The page, in headless Firefox through Selenium."""

import shutil

import pytest

from tests.server.clients import PATIENCE, VALUE, WAV

webdriver = pytest.importorskip("selenium.webdriver")
from selenium.webdriver.support.expected_conditions import (  # noqa: E402
    element_to_be_clickable,
    text_to_be_present_in_element,
)
from selenium.webdriver.support.wait import WebDriverWait  # noqa: E402

FIREFOX, DRIVER = (
    shutil.which("firefox-esr") or shutil.which("firefox"),
    shutil.which("geckodriver"),
)
PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.cubeb.force_mock_context": True,  # it runs no audio without a sound card
    "permissions.default.microphone": 2,  # denied
    "media.autoplay.default": 0,
    "network.dns.disabled": True,  # so that it calls nobody
}
# Firefox's own fake microphone can only hum.
SPEAK_THE_SAMPLE = """
    navigator.mediaDevices.getUserMedia = async () => {
        const context = new AudioContext();
        const sample = await fetch("sample.wav");
        const buffer = await context.decodeAudioData(await sample.arrayBuffer());
        const microphone = context.createMediaStreamDestination();
        const voice = new AudioBufferSourceNode(context, {buffer});
        const line = new ConstantSourceNode(context, {offset: 0});
        for (const source of [voice, line]) source.connect(microphone);
        line.start();
        window.say = () => voice.start();
        return microphone.stream;
    };"""

pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="needs Firefox and `geckodriver`")


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    for name, value in PREFERENCES.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as browser:
        yield browser


def until(browser, condition):
    return WebDriverWait(browser, PATIENCE, poll_frequency=0.1).until(condition)


def press(browser, button):
    until(browser, element_to_be_clickable(("id", button))).click()


def shows(browser, text):
    until(browser, text_to_be_present_in_element(("id", "outcome"), text))


def test_a_file_is_heard_and_a_denied_microphone_explained(firefox, server, tmp_path):
    firefox.get(f"http://{server}/")
    press(firefox, "speak")
    shows(firefox, "The microphone is blocked")
    (recording := tmp_path / "call.wav").write_bytes(WAV)
    firefox.find_element("id", "file").send_keys(str(recording))
    shows(firefox, VALUE)
    assert "call.wav" in firefox.find_element("id", "facts").text


def test_the_microphone_is_heard(firefox, server):
    firefox.get(f"http://{server}/")
    firefox.execute_script(SPEAK_THE_SAMPLE)
    press(firefox, "speak")
    shows(firefox, "Go ahead")
    firefox.execute_script("say()")
    shows(firefox, VALUE)
