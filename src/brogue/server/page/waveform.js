// A recording's loudness over time, on a canvas with a time axis.

const PEAKS_PER_SECOND = 100; // as the server gives them
const BAR_PITCH = 4; // pixels
const BAR_WIDTH = 2;
const AXIS_HEIGHT = 24;
const MIN_TICK_GAP = 60;
const TICK_SECONDS = [0.5, 1, 2, 5, 10, 30, 60, 300];
const QUIETEST_PEAK = 0.05; // so that a silent room is not drawn at full height

export class Waveform {
  #canvas;
  #peaks = [];
  #heard = 0; // seconds
  #span = 0;

  constructor(canvas) {
    this.#canvas = canvas;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  get seconds() {
    return this.#heard;
  }

  clear() {
    this.replace([]);
    this.show(0);
  }

  add(samples, sampleRate) {
    samples.forEach((sample, index) => {
      const at = Math.floor((this.#heard + index / sampleRate) * PEAKS_PER_SECOND);
      this.#peaks[at] = Math.max(this.#peaks[at] ?? 0, Math.abs(sample));
    });
    this.#heard += samples.length / sampleRate;
  }

  replace(peaks) {
    this.#peaks = peaks;
    this.#heard = peaks.length / PEAKS_PER_SECOND;
  }

  /** Draw with this many seconds across the canvas. */
  show(span) {
    this.#span = span;
    this.#draw();
  }

  #draw() {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    pen.fillStyle = style.color;
    pen.font = `12px ${style.fontFamily}`;
    if (this.#span) this.#drawAxis(pen, width, height);
    if (this.#peaks.length) pen.fillStyle = style.accentColor;
    this.#drawBars(pen, width, height - AXIS_HEIGHT);
  }

  #drawBars(pen, width, height) {
    const loudest = this.#peaks.reduce((most, peak) => Math.max(most, peak), QUIETEST_PEAK);
    const peaksPerPixel = (this.#span * PEAKS_PER_SECOND) / width;
    pen.beginPath();
    for (let x = 0; x < width; x += BAR_PITCH) {
      const peaks = this.#peaks.slice(x * peaksPerPixel, Math.ceil((x + BAR_PITCH) * peaksPerPixel));
      const bar = Math.max(BAR_WIDTH, (0.88 * height * Math.max(0, ...peaks)) / loudest);
      pen.roundRect(x, (height - bar) / 2, BAR_WIDTH, bar, BAR_WIDTH);
    }
    pen.fill();
  }

  #drawAxis(pen, width, height) {
    const scale = width / this.#span;
    const step = TICK_SECONDS.find((seconds) => seconds * scale >= MIN_TICK_GAP) ?? this.#span;
    for (let time = 0; time * scale < width - MIN_TICK_GAP / 2; time += step) {
      pen.textAlign = time ? "center" : "left";
      pen.fillText(`${time} s`, time * scale, height - 4);
    }
  }
}
