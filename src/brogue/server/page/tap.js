// Runs on the audio thread, and hands the page the microphone's samples a block at a time.

const BLOCK = 1024;

class Tap extends AudioWorkletProcessor {
  #samples = [];

  process([channels]) {
    this.#samples.push(...(channels[0] ?? []));
    if (this.#samples.length >= BLOCK) this.port.postMessage(Float32Array.from(this.#samples.splice(0)));
    return true;
  }
}

registerProcessor("tap", Tap);
