// The server's interfaces. `choice` holds the settings that choose a grammar. A file and a live
// turn give a result of the same shape, and whatever goes wrong with either is a Problem.

import { Problem, unreachable } from "./problem.js";

// The server's own message serves for the rest.
const ADVICE = {
  invalid_api_key: [
    "The server needs its key",
    "That is not this server’s key, or the key has been changed. Enter it again.",
  ],
  foreign_origin: [
    "The server does not know this address",
    `Have the proxy pass on the Host header, or start the server with --allow-origin ${location.origin}. ` +
      "A server with no API key must be reached as localhost.",
  ],
  busy: ["The server is busy", "It has no room for another caller just now. Try again in a moment."],
};
const TITLES = { file: "That file cannot be used", grammar: "That grammar cannot be used" };

export class Client {
  key = "";

  async catalog() {
    return (await this.#request("v1/models")).json();
  }

  async sample(signal) {
    const response = await this.#request("sample.wav", { signal });
    return new File([await response.blob()], "sample.wav");
  }

  /** The words whose sound was guessed, and the phrases that are not said as they are written. */
  async checkPhrases(phrases, signal) {
    const body = new Blob([JSON.stringify({ phrase_list: phrases })], { type: "application/json" });
    return (await this.#request("v1/grammars", { method: "POST", body, signal })).json();
  }

  async transcribe(file, choice, signal) {
    const body = new FormData();
    body.append("file", await inMemory(file), file.name);
    body.append("response_format", "verbose_json");
    body.append("timestamp_granularities[]", "word");
    body.append("include[]", "peaks");
    for (const [name, value] of Object.entries(choice)) {
      body.append(name, typeof value === "string" ? value : JSON.stringify(value));
    }
    const upload = this.#request("v1/audio/transcriptions", { method: "POST", body, signal });
    return (await upload.catch((error) => this.#explain(error, signal))).json();
  }

  /** One live turn: `send` takes floats, and `result` settles at the endpoint or after `end`. */
  async call(sampleRate, choice, onPartial, signal) {
    const socket = await this.#connect(signal);
    const config = { ...choice, sample_rate: sampleRate, max_alternatives: 5 };
    socket.send(JSON.stringify({ config }));
    const result = new Promise((resolve, reject) => {
      const advice = "The server stopped, or the network was lost. Press Speak to try again.";
      socket.onclose = () => reject(new Problem("The call was cut off", advice));
      let latest;
      socket.onmessage = ({ data }) => {
        if (data === latest) return; // most partials repeat the one before
        latest = data;
        const reply = JSON.parse(data);
        if ("partial" in reply) return onPartial(reply.partial);
        socket.close();
        if (reply.error) reject(refusal({ message: reply.error, code: reply.code }));
        else resolve(fromVosk(reply));
      };
    });
    const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(message);
    return { result, send: (floats) => send(toPcm(floats)), end: () => send('{"eof": 1}') };
  }

  async #connect(signal) {
    signal.throwIfAborted();
    const address = new URL(`?${new URLSearchParams({ api_key: this.key })}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    signal.addEventListener("abort", () => socket.close());
    const { type } = await new Promise((resolve) => (socket.onopen = socket.onerror = resolve));
    if (type === "open") return socket;
    const advice =
      "It may be full, so try again. If it is behind a proxy, have that pass on WebSockets " +
      "(the Upgrade and Connection headers).";
    return this.#explain(new Problem("The server did not take the call", advice), signal);
  }

  /**
   * A browser hides why a WebSocket failed, and an upload that is refused early may just break off.
   * A small request meets the same refusal, if there was one, and can tell.
   */
  async #explain(problem, signal) {
    if (!problem.code) await this.checkPhrases(undefined, signal);
    throw problem;
  }

  async #request(path, options) {
    const keyBytes = String.fromCharCode(...new TextEncoder().encode(this.key));
    const headers = this.key ? { Authorization: `Bearer ${keyBytes}` } : {};
    const response = await fetch(path, { ...options, headers }).catch(() => null);
    if (!response) throw unreachable();
    const isPage = response.headers.get("Content-Type")?.startsWith("text/html");
    if (response.ok && !isPage) return response;
    const reply = await response.json().catch(() => null);
    throw reply?.error?.code ? refusal(reply.error) : fromProxy(response.status);
  }
}

function refusal({ message, code, param }) {
  const [title, advice] = ADVICE[code] ?? [TITLES[param] ?? "The server refused that", message];
  return new Problem(title, advice, code);
}

function fromProxy(status) {
  if (status === 413) {
    const advice = "Send a shorter recording, or raise the proxy’s limit on the size of a request.";
    return new Problem("The file is too large for the proxy", advice);
  }
  const advice =
    status >= 500
      ? "Check that “brogue serve” is running where the proxy looks for it, then try again."
      : "Reload this page, in case it wants you to sign in, or check its settings.";
  return new Problem("The server did not answer", `A proxy answered in its place (${status}). ${advice}`);
}

/** Otherwise a file that cannot be read would fail just as a lost server does. */
async function inMemory(file) {
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Problem(TITLES.file, "It is a folder, or it has moved or changed. Choose it again.");
  }
}

function toPcm(floats) {
  return Int16Array.from(floats, (sample) => Math.max(-1, Math.min(1, sample)) * 32767);
}

function fromVosk(reply) {
  const words = (reply.result ?? []).map((word) => ({ ...word, confidence: word.conf }));
  return { ...reply, words, alternatives: reply.alternatives.slice(1) };
}
