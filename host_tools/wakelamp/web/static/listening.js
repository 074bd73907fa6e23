// The button that starts and stops listening, and all that the page shows meanwhile.

import { wordsOf } from "./definition.js";
import { $, appendTo, notify } from "./dom.js";
import { STEP_MS } from "./engine.js";
import { heardRow } from "./heard.js";
import { keepLearned, offerLearning } from "./learning.js";
import { Meters } from "./meters.js";
import { listen } from "./microphone.js";

const ASKING_MS = 2500;
const SILENCE_DBFS = -75; // a quiet room is louder than this
const FIRST_SILENCE_MS = 4000;
const LATER_SILENCE_MS = 20_000; // some microphones give silence between words
const ASKING =
  "Your browser is asking whether this page may use the microphone. Choose Allow, beside the address. If you see no question, click the icon there.";
const SILENT =
  "The microphone gives no sound. Check that it is not muted, and that your browser has chosen the right one.";
const LOST = "The microphone has stopped. Check it, and start again.";

function levelDbfs(samples) {
  return 10 * Math.log10(samples.reduce((sum, one) => sum + one * one, 0) / samples.length);
}

export async function offerListening({ newEngine, definition, stage, phonemes, worklet }) {
  const meters = new Meters(phonemes);
  let [session, hintTimer, waitingSteps, loaded] = [null, null, 0, null];

  function waitForCommand(steps) {
    waitingSteps = steps;
    stage.setWaiting(steps > 0);
  }

  const engine = await newEngine({
    step(label) {
      meters.step(label);
      if (--waitingSteps === 0) waitForCommand(0);
    },
    name: (waitingMs) => waitForCommand(Math.round(waitingMs / STEP_MS)),
    candidate: (found) => meters.candidate(found),
    event: (found) => appendTo($("events"), heardRow(found, found.counts && stage.obey(found)), 200),
    learned: keepLearned,
  });
  offerLearning(engine);

  // Takes back the hint that is shown, and shows this one unless something happens first.
  function hintAfter(ms, text) {
    notify("sound-notice");
    clearTimeout(hintTimer);
    hintTimer = setTimeout(() => notify("sound-notice", text), ms);
  }

  // With no usable name the engine hears nothing, and afterwards it starts afresh.
  function feed(samples) {
    const { current } = definition;
    if (current !== loaded) {
      const isRetuned = current && loaded && wordsOf(current) === wordsOf(loaded);
      if (isRetuned) engine.retune(current.phraseList);
      else waitForCommand(0);
      if (current && !isRetuned) engine.start(current.phraseList);
      loaded = current;
    }
    if (current) engine.feed(samples);
  }

  function take(samples) {
    const level = levelDbfs(samples);
    meters.level(level);
    if (level > SILENCE_DBFS) hintAfter(LATER_SILENCE_MS, SILENT);
    feed(samples);
  }

  function showButton(label) {
    $("listen").classList.toggle("running", Boolean(session));
    $("listen-label").textContent = label;
  }

  function stop(message) {
    session?.abort();
    session = loaded = null;
    clearTimeout(hintTimer);
    notify("sound-notice", message);
    meters.rest();
    waitForCommand(0);
    showButton("Start listening");
  }

  async function start() {
    session = new AbortController();
    const { signal } = session;
    showButton("Cancel");
    hintAfter(ASKING_MS, ASKING);
    const opened = () => {
      showButton("Stop listening");
      hintAfter(FIRST_SILENCE_MS, SILENT);
    };
    try {
      await listen({ worklet, signal, opened, take, lost: () => stop(LOST) });
    } catch (error) {
      if (!signal.aborted) stop(error.message);
    }
  }

  $("listen").onclick = () => (session ? stop() : start());
  await definition.settled();
  $("listen").disabled = false;
}
