// Opens the microphone, and gives its samples at the engine's rate.

import { keptBytesOf } from "./assets.js";
import { RATE_HZ } from "./engine.js";

const OR_A_FILE = "Or try a recording instead.";
const MICROPHONE_FAULTS = {
  NotAllowedError: `The microphone is blocked. Allow it with the icon beside the address, and try again. ${OR_A_FILE}`,
  NotFoundError: `No microphone was found. Plug one in, and try again. ${OR_A_FILE}`,
};

async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw new Error(`A browser gives the microphone only to https:// pages. ${OR_A_FILE}`);
  }
  // The model expects sound as a lamp's microphone gives it.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  try {
    return await navigator.mediaDevices.getUserMedia({ audio });
  } catch (error) {
    const busy = `The microphone did not start. Close other programs that use it. ${OR_A_FILE}`;
    throw new Error(MICROPHONE_FAULTS[error.name] ?? busy);
  }
}

// Returns a node whose sound has nothing above half the engine's rate.
function narrowBand(stream, newContext) {
  try {
    return newContext({ sampleRate: RATE_HZ }).createMediaStreamSource(stream);
  } catch {
    // Firefox takes a microphone only at the device's own rate.
    const context = newContext();
    const lowPass = (Q) => new BiquadFilterNode(context, { frequency: 7400, Q });
    const butterworth = [-5.85, -4.42, -0.92, 8.17].map(lowPass); // in dB, for the eighth order
    return butterworth.reduce((from, to) => from.connect(to), context.createMediaStreamSource(stream));
  }
}

// Returns the address of the audio worklet, which then needs no network.
export async function loadCapture() {
  return URL.createObjectURL(new Blob([await keptBytesOf("capture.js")], { type: "text/javascript" }));
}

// Calls `take` with samples until `signal` is aborted, or `lost` if the microphone ends by itself.
// The caller aborts it after any failure too, since that alone closes the microphone.
export async function listen({ worklet, signal, opened, take, lost }) {
  const onAbort = (close) => (signal.aborted ? close() : signal.addEventListener("abort", close));
  const stream = await openMicrophone();
  onAbort(() => stream.getTracks().forEach((track) => track.stop()));
  if (signal.aborted) return;
  opened();
  stream.getTracks()[0].onended = lost;
  try {
    const source = narrowBand(stream, (options) => {
      const context = new AudioContext(options);
      onAbort(() => context.close());
      return context;
    });
    const { context } = source;
    await context.audioWorklet.addModule(worklet);
    const capture = new AudioWorkletNode(context, "capture", {
      channelCount: 1,
      channelCountMode: "explicit",
      processorOptions: { rateHz: RATE_HZ },
    });
    capture.port.onmessage = ({ data }) => signal.aborted || take(data);
    source.connect(capture).connect(context.destination); // it is silent, but keeps the graph running
    context.resume();
  } catch (cause) {
    throw new Error(`This browser could not take sound from the microphone. ${OR_A_FILE}`, { cause });
  }
}
