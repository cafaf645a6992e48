import { Problem, unreachable } from "./problem.js";

// By the name of the browser's error.
const PROBLEMS = {
  NotAllowedError: [
    "The microphone is blocked",
    "Allow it for this page, from the icon beside the address, and press Speak again. Or choose a file.",
  ],
  NotFoundError: ["There is no microphone", "Plug one in and press Speak again, or choose a file."],
};
const UNUSABLE = [
  "The microphone cannot be used",
  "Check that it is plugged in and that no other program has it, then press Speak again.",
];
const START_MILLISECONDS = 10_000;

/** Run `use` with the microphone, which is off again however that ends. */
export async function withMicrophone(use) {
  if (!navigator.mediaDevices) {
    const advice = "A browser lends it only to localhost or to HTTPS. Use one of those, or choose a file.";
    throw new Problem("This address cannot use the microphone", advice);
  }
  // Noise suppression clips the quiet ends of words, such as the s of "six".
  const audio = { channelCount: 1, noiseSuppression: false, echoCancellation: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch(({ name }) => {
    throw new Problem(...(PROBLEMS[name] ?? UNUSABLE));
  });
  const [track] = stream.getTracks();
  let context;
  try {
    context = new AudioContext();
    return await use({
      sampleRate: context.sampleRate,
      /** Pass on each block of samples. The promise settles only if the microphone is lost. */
      async listen(onBlock) {
        await context.audioWorklet.addModule("tap.js").catch(() => Promise.reject(unreachable()));
        const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0 });
        tap.port.onmessage = ({ data }) => track.readyState === "live" && onBlock(data);
        context.createMediaStreamSource(stream).connect(tap);
        await new Promise((resolve) => {
          track.onended = resolve;
          // With no working sound device a browser gives no error, and never starts.
          setTimeout(() => context.state === "running" || resolve(), START_MILLISECONDS);
        });
        throw new Problem(...UNUSABLE);
      },
    });
  } finally {
    track.stop();
    context?.close();
  }
}
