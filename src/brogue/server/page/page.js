// What each control does.

import { Chooser } from "./chooser.js";
import { Client } from "./client.js";
import { $, valuesIn } from "./dom.js";
import { withMicrophone } from "./microphone.js";
import * as outcome from "./outcome.js";

const client = new Client();
const chooser = new Chooser(client);
let attempting = new AbortController();

/** Run `work` in place of whatever is running. Its signal tells it when it is no longer wanted. */
async function attempt(work) {
  attempting.abort();
  const controller = (attempting = new AbortController());
  outcome.clear();
  try {
    await work(controller.signal);
  } catch (error) {
    if (controller.signal.aborted) return;
    outcome.showProblem(error);
    if (error.code === "invalid_api_key") askForKey();
  } finally {
    controller.abort();
  }
}

function askForKey() {
  $("unlock").hidden = false;
  $("controls").hidden = true;
  $("key").select();
}

/** `reading` has what the file itself does not say, such as which of its channels to hear. */
async function hearFile(file, signal, reading = {}) {
  const { choice, describe } = chooser.question();
  outcome.showState("working", file.name);
  $("reread").onsubmit = (event) => {
    event.preventDefault();
    const given = { ...reading, ...Object.fromEntries(valuesIn($("reread"))) };
    attempt((signal) => hearFile(file, signal, given));
  };
  const result = await client.transcribe(file, { ...choice, ...reading }, signal).catch((error) => {
    throw Object.assign(error, { upload: file.name });
  });
  signal.throwIfAborted();
  const source = reading.channel ? `${file.name}, channel ${reading.channel}` : file.name;
  outcome.showResult(result, source, describe(result));
}

async function hearMicrophone(signal) {
  const { choice, describe } = chooser.question();
  outcome.showState("working", "Opening the microphone");
  const result = await withMicrophone(async ({ sampleRate, listen }) => {
    const showPartial = (words) => outcome.showState("listening", words || "Go ahead");
    const call = await client.call(sampleRate, choice, showPartial, signal);
    const listening = listen((samples) => {
      if (signal.aborted) return;
      call.send(samples);
      outcome.showLiveSound(samples, sampleRate);
    });
    offerStop(call.end, signal);
    return Promise.race([call.result, listening]);
  });
  signal.throwIfAborted();
  outcome.showResult(result, "the microphone", describe(result));
}

/** Stop is a button of its own, so that a press which comes just too late starts nothing. */
function offerStop(stop, signal) {
  const setLive = (isLive) => ([$("speak").disabled, $("stop").disabled] = [isLive, !isLive]);
  setLive(true);
  $("stop").onclick = stop;
  $("stop").focus({ preventScroll: true });
  signal.addEventListener("abort", () => setLive(false));
}

async function connect() {
  $("reconnect").hidden = true;
  try {
    const { data: models, keeps_turns: keepsTurns } = await client.catalog();
    chooser.offer(models);
    $("keeping").textContent = keepsTurns ? ", which keeps it for tuning" : ", which keeps none of it";
    $("unlock").hidden = true;
    $("controls").hidden = false;
    outcome.showIdle();
  } catch (error) {
    const needsKey = error.code === "invalid_api_key";
    $("reconnect").hidden = needsKey;
    if (needsKey && !client.key) askForKey();
    else throw error;
  }
}

$("unlock").onsubmit = (event) => {
  event.preventDefault();
  client.key = $("key").value.trim();
  attempt(connect);
};
$("reconnect").onclick = () => attempt(connect);
$("speak").onclick = () => attempt(hearMicrophone);
$("sample").onclick = () => attempt(async (signal) => hearFile(await client.sample(signal), signal));
$("choose").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  const [file] = target.files;
  if (file) attempt((signal) => hearFile(file, signal));
  target.value = ""; // so that the same file can be tried with another grammar
};
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const [file] = event.dataTransfer.files;
  if (file && !$("controls").hidden) attempt((signal) => hearFile(file, signal));
};
attempt(connect);
