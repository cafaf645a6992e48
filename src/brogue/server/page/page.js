// The controls, and showing what was heard. Text only ever enters the page through textContent.

import { Client, NeedsKey } from "./client.js";
import { openMicrophone } from "./microphone.js";
import { Waveform } from "./waveform.js";

const HINTS = {
  default: "The grammar that this server was started with.",
  digits: "Say “four one five, double oh two”.",
  boolean: "Say “yes” or “no”.",
  phone: "Say “eight hundred, five five five, twenty-three forty”.",
  number: "Say “two thousand and nineteen”.",
  alphanumeric: "Say “bravo seven K nine”.",
  card: "Read out a test card, such as 4111 1111 1111 1111.",
  words: "Any string of the words in the model’s own list.",
  phrases: "Say one of your own phrases.",
};
const TAKE_A_LENGTH = ["digits", "alphanumeric"];
const REFUSALS = {
  nomatch: ["Not an answer", "There was speech, but nothing that surely fits this grammar."],
  noinput: ["Nobody spoke", "There was no speech in the audio."],
};
const SURE = 0.9;
const LIVE_SECONDS = 6; // the least that the timeline spans while it fills
const PIXELS_PER_LETTER = 9; // of a word's label
const LABEL_GAP = 6;
const MOST_PIXELS = 8000; // browsers refuse a much wider canvas

const $ = (id) => document.getElementById(id);
const client = new Client();
const waveform = new Waveform($("wave"));
let liveCall = null;
let latest = null; // a token for the newest request, so that a slow older one is not shown

function percent(chance) {
  return `${Math.min(99, Math.round(100 * chance))}%`; // it is never certain
}

function chosenName() {
  return $("grammars").querySelector(":checked").value;
}

function choice() {
  const name = chosenName();
  const length = TAKE_A_LENGTH.includes(name) && $("length").value;
  if (name === "default") return {};
  if (name !== "phrases") return { grammar: length ? `${name}?length=${length}` : name };
  const phrases = $("phrases").value.split("\n").filter((line) => line.trim());
  if (!phrases.length) throw new Error("Write at least one phrase.");
  return { phrase_list: phrases };
}

function showSettings() {
  const name = chosenName();
  $("hint").textContent = HINTS[name] ?? "";
  $("length-field").hidden = !TAKE_A_LENGTH.includes(name);
  $("phrases-field").hidden = name !== "phrases";
}

function copyOf(template) {
  return $(template).content.firstElementChild.cloneNode(true);
}

function grammarOption(name) {
  const option = copyOf("grammar-template");
  Object.assign(option.querySelector("input"), { value: name, checked: name === "default" });
  option.querySelector("span").textContent = name;
  return option;
}

function labelled(text, chance) {
  const item = copyOf("word-template");
  item.querySelector("b").textContent = text;
  item.querySelector("small").textContent = percent(chance);
  return item;
}

function wordBox({ word, start, end, confidence }, seconds) {
  const box = labelled(word, confidence);
  box.classList.toggle("unsure", confidence < SURE);
  box.style.left = `${(100 * start) / seconds}%`;
  box.style.width = `${(100 * (end - start)) / seconds}%`;
  return box;
}

/** The narrowest timeline on which no label touches the next. */
function pixelsPerSecond(words) {
  const needs = words.slice(1).map((next, index) => {
    const word = words[index];
    const letters = (Math.max(word.word.length, 3) + Math.max(next.word.length, 3)) / 2;
    const apart = (next.start + next.end - word.start - word.end) / 2;
    return (letters * PIXELS_PER_LETTER + LABEL_GAP) / apart;
  });
  return Math.max(0, ...needs);
}

function showState(state, status, headline, detail = "") {
  $("outcome").dataset.state = state;
  $("status").textContent = status;
  $("value").textContent = headline;
  $("detail").textContent = detail;
}

function showError(error) {
  showState("error", "error", "That did not work", error.message);
}

function showResult({ status, value, text, confidence, words, alternatives }, seconds) {
  if (status === "match") showState(status, `match · ${percent(confidence)}`, value, text);
  else showState(status, status, ...REFUSALS[status]);
  $("timeline").style.width = `${Math.min(seconds * pixelsPerSecond(words), MOST_PIXELS)}px`;
  waveform.show(seconds);
  $("words").replaceChildren(...words.map((word) => wordBox(word, seconds)));
  const likely = alternatives.filter((other) => other.confidence >= 0.005);
  $("alternatives").replaceChildren(...likely.map((other) => labelled(other.value, other.confidence)));
}

/** Clear the page and run `work`, which is told whether it is still the newest request. */
async function attempt(work) {
  const token = (latest = {});
  const isNewest = () => latest === token;
  liveCall?.end();
  for (const list of ["words", "alternatives"]) $(list).replaceChildren();
  $("timeline").style.width = "";
  waveform.clear();
  await work(isNewest).catch((error) => isNewest() && showError(error));
}

async function samplesOf(file, sampleRate) {
  const context = new OfflineAudioContext(1, 1, sampleRate);
  return (await context.decodeAudioData(await file.arrayBuffer())).getChannelData(0);
}

function recognizeFile(file) {
  return attempt(async (isNewest) => {
    showState("working", "working", file.name);
    const result = await client.transcribe(file, choice());
    // The server reads formats that a browser cannot. Those get their words with no waveform.
    const samples = await samplesOf(file, 8000).catch(() => []);
    if (!isNewest()) return;
    waveform.add(samples, 8000);
    showResult(result, result.duration);
  });
}

function setLiveCall(call) {
  liveCall = call;
  $("speak").textContent = call ? "Stop" : "Speak";
  $("speak").classList.toggle("live", Boolean(call));
}

async function takeTurn(microphone, isNewest) {
  const showPartial = (words) => isNewest() && showState("listening", "listening", words || "Go ahead");
  const call = await client.call(microphone.sampleRate, choice(), showPartial);
  if (!isNewest()) return call.end();
  setLiveCall(call);
  microphone.start((samples) => {
    if (!isNewest()) return;
    call.send(samples);
    waveform.add(samples, microphone.sampleRate);
    waveform.show(Math.max(LIVE_SECONDS, waveform.seconds));
  });
  const result = await call.result.finally(() => setLiveCall(null));
  if (isNewest()) showResult(result, waveform.seconds);
}

function speak() {
  return attempt(async (isNewest) => {
    showState("working", "working", "Opening the microphone");
    const microphone = await openMicrophone();
    await takeTurn(microphone, isNewest).finally(microphone.close);
  });
}

async function loadGrammars() {
  try {
    $("grammars").replaceChildren(...[...(await client.grammars()), "phrases"].map(grammarOption));
    showSettings();
    if (client.key) showState("idle", "", "Nothing heard yet");
    $("unlock").hidden = true;
    $("controls").hidden = false;
  } catch (error) {
    $("unlock").hidden = !(error instanceof NeedsKey || client.key);
    if (!(error instanceof NeedsKey)) showError(error);
    else if (client.key) showError(new Error("That is not this server’s key."));
  }
}

$("unlock").onsubmit = (event) => {
  event.preventDefault();
  client.key = $("key").value;
  loadGrammars();
};
$("grammars").onchange = showSettings;
$("speak").onclick = () => (liveCall ? liveCall.end() : speak());
$("choose").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  if (target.files.length) recognizeFile(target.files[0]);
  target.value = ""; // so that the same file can be tried with another grammar
};
$("sample").onclick = () =>
  fetch("sample.wav")
    .then(async (response) => recognizeFile(new File([await response.blob()], "sample.wav")))
    .catch(showError);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const [file] = event.dataTransfer.files;
  if (file && !$("controls").hidden) recognizeFile(file);
};
loadGrammars();
