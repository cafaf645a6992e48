// The server's two interfaces. `choice` is {}, {grammar} or {phrase_list}, and both give a result
// with status, value, text, confidence, words and alternatives.

export class NeedsKey extends Error {}

export class Client {
  key = "";

  async grammars() {
    return (await this.#request("v1/models")).data.map((model) => model.id);
  }

  transcribe(file, choice) {
    const body = new FormData();
    body.append("file", file);
    body.append("response_format", "verbose_json");
    body.append("timestamp_granularities[]", "word");
    if (choice.grammar) body.append("grammar", choice.grammar);
    for (const phrase of choice.phrase_list ?? []) body.append("phrase_list[]", phrase);
    return this.#request("v1/audio/transcriptions", { method: "POST", body });
  }

  /** One live turn: `send` takes floats, and `result` settles at the end-point or after `end`. */
  async call(sampleRate, choice, onPartial) {
    const socket = await this.#connect();
    const config = { ...choice, sample_rate: sampleRate, max_alternatives: 5 };
    socket.send(JSON.stringify({ config }));
    const result = new Promise((resolve, reject) => {
      socket.onclose = () => reject(new Error("The server hung up."));
      socket.onmessage = ({ data }) => {
        const reply = JSON.parse(data);
        if ("partial" in reply) return onPartial(reply.partial);
        socket.close();
        return reply.error ? reject(new Error(reply.error)) : resolve(fromVosk(reply));
      };
    });
    const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(message);
    return { result, send: (floats) => send(toPcm(floats)), end: () => send('{"eof": 1}') };
  }

  #connect() {
    const address = new URL(`?${new URLSearchParams({ api_key: this.key })}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address);
    return new Promise((resolve, reject) => {
      socket.onopen = () => resolve(socket);
      socket.onerror = () => reject(new Error("The server did not take the call."));
    });
  }

  async #request(path, options) {
    const headers = this.key ? { Authorization: `Bearer ${this.key}` } : {};
    const response = await fetch(path, { ...options, headers });
    const reply = await response.json();
    if (response.ok) return reply;
    throw new (response.status === 401 ? NeedsKey : Error)(reply.error.message);
  }
}

function toPcm(floats) {
  return Int16Array.from(floats, (sample) => Math.max(-1, Math.min(1, sample)) * 32767);
}

function fromVosk(reply) {
  const words = (reply.result ?? []).map((word) => ({ ...word, confidence: word.conf }));
  return { ...reply, words, alternatives: reply.alternatives.slice(1) };
}
