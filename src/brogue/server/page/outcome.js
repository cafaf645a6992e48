// Showing what was heard, why it was refused, or what went wrong.

import { $, filled } from "./dom.js";
import { Problem } from "./problem.js";
import { Waveform } from "./waveform.js";

const REFUSALS = {
  no_speech: ["Nobody spoke", "There was no speech in the audio."],
  outside_grammar: ["Not an answer", "There was speech, but it is not in this grammar."],
  too_short: ["Too short", "The answer stopped before it was complete."],
  too_long: ["Too long", "The answer went on past what this grammar takes."],
  failed_check: ["It failed its check", "The words fit, but no such value can exist."],
  unsure: ["Not sure enough", "The words may fit, but they were not clear enough to act on."],
};
const SURE = 0.9;
const LIVE_SECONDS = 6; // the least that the timeline spans while it fills
const LIVE_DRAW_MILLISECONDS = 100;
const PIXELS_PER_LETTER = 9; // of a word's label
const LABEL_GAP = 6;
const MAX_PIXELS = 8000; // browsers refuse a much wider canvas

const waveform = new Waveform($("wave"));
let nextLiveDraw = 0;

export function clear() {
  for (const list of ["words", "alternatives", "slots", "facts"]) $(list).replaceChildren();
  $("reread").hidden = true;
  $("timeline").style.width = "";
  waveform.clear();
}

export function showState(state, headline, detail = "", status = state) {
  const isNew = $("outcome").dataset.state !== state;
  $("outcome").dataset.state = state;
  $("status").textContent = status;
  $("value").textContent = headline;
  $("detail").textContent = detail;
  measure($("value"));
  if (isNew && state !== "idle") $("outcome").scrollIntoView({ block: "nearest" });
}

export function showIdle() {
  const detail = "Each word will appear over its sound, with the chance that it is right.";
  showState("idle", "Nothing heard yet", detail, "");
}

export function showProblem(error) {
  if (!(error instanceof Problem)) {
    console.error(error);
    const advice = "Reload the page and try again. The browser’s console has the details.";
    return showState("error", "That did not work", advice);
  }
  // The server's message names whatever it must be told in order to read a file.
  const fields = [...$("reread").querySelectorAll("[data-cue]")];
  const cause = error.message.replace(error.upload ?? "", "");
  for (const field of fields) field.hidden = !(error.upload && cause.match(field.dataset.cue));
  $("reread").hidden = fields.every((field) => field.hidden);
  showState("error", error.title, error.message);
}

export function showLiveSound(samples, sampleRate) {
  waveform.add(samples, sampleRate);
  // Drawing each block would leave a slow device ever further behind the microphone.
  if (performance.now() < nextLiveDraw) return;
  waveform.show(Math.max(LIVE_SECONDS, waveform.seconds));
  nextLiveDraw = performance.now() + LIVE_DRAW_MILLISECONDS;
}

/** `source` says where the sound came from, and `grammar` what it was judged by. */
export function showResult(result, source, grammar) {
  const { status, slots, mode, heard } = result;
  const likely = result.alternatives.filter((other) => other.confidence >= 0.005);
  $("alternatives").replaceChildren(...likely.map((other) => labelled(other.value, other.confidence)));
  showPairs("slots", slots);
  const guess = status !== "match" && heard ? { [mode === "dtmf" ? "Keyed" : "Heard"]: heard } : {};
  showPairs("facts", { ...guess, Grammar: grammar, From: source });
  showVerdict(result);
  showTimeline(result);
}

function showVerdict({ status, value, text, confidence, slots, mode, reason }) {
  if (status !== "match") return showState(status, ...(REFUSALS[reason] ?? REFUSALS.outside_grammar));
  const badge = `match · ${mode === "dtmf" ? "by keys" : percent(confidence)}`;
  // With slots, the value is only their JSON.
  if (Object.keys(slots).length) showState(status, text, "", badge);
  else showState(status, value, text, badge);
}

function showTimeline({ words, peaks, duration: seconds = waveform.seconds }) {
  if (peaks) waveform.replace(peaks);
  $("timeline").style.width = `${Math.min(seconds * pixelsPerSecond(words), MAX_PIXELS)}px`;
  waveform.show(seconds);
  $("words").replaceChildren(...words.map((word) => wordBox(word, seconds)));
  $("scroller").scrollLeft = ($("words").firstChild?.offsetLeft ?? 0) - LABEL_GAP;
}

function showPairs(list, pairs) {
  const rows = Object.entries(pairs).map(([dt, value]) => {
    return filled("fact-template", { dt, dd: typeof value === "string" ? value : JSON.stringify(value) });
  });
  $(list).replaceChildren(...rows);
}

/** Tell the style sheet how wide a text is, in ems, so that it can fit it on one line. */
function measure(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  const pixels = [...range.getClientRects()].reduce((sum, line) => sum + line.width, 0);
  element.style.setProperty("--ems", pixels / parseFloat(getComputedStyle(element).fontSize) || 1);
}

function percent(chance) {
  return `${Math.min(99, Math.round(100 * chance))}%`; // it is never certain
}

function labelled(text, chance) {
  return filled("word-template", { b: text, small: percent(chance) });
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
