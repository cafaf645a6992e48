/** Ask for the microphone. `start` passes each block of samples on, until `close`. */
export async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw new Error("A browser lends its microphone only to localhost or to HTTPS.");
  }
  // Noise suppression clips the quiet ends of words, such as the s of "six".
  const audio = { channelCount: 1, noiseSuppression: false, echoCancellation: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const context = new AudioContext();
  await context.audioWorklet.addModule("tap.js");
  const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0 });
  const source = context.createMediaStreamSource(stream);
  return {
    sampleRate: context.sampleRate,
    start(onBlock) {
      tap.port.onmessage = ({ data }) => onBlock(data);
      source.connect(tap);
    },
    close() {
      tap.port.onmessage = null;
      for (const track of stream.getTracks()) track.stop();
      context.close();
    },
  };
}
