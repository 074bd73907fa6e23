// The drawn lamp, and the words under it that say what to try.

import { choose } from "./choices.js";
import { $, element, sentence } from "./dom.js";
import { clock } from "./heard.js";

const TICK_MS = 250;
const NOT_LISTENING = {
  checking: "One moment…",
  "bad name": "Choose a name that works",
  "bad wordings": "Mend the wordings first",
};

// Replaces what an element holds, unless it holds the same words already.
function show(id, ...parts) {
  const made = element("span", parts);
  if ($(id).textContent !== made.textContent) $(id).replaceChildren(...made.childNodes);
}

export class Stage {
  #light;
  #definition;
  #hardware;
  #isWaiting = false;

  constructor(light, definition, boards) {
    [this.#light, this.#definition] = [light, definition];
    const follow = () => {
      const hardware = boards[$("board").value].hardware[$("output").value];
      if (hardware.output !== this.#hardware?.output) light.start(hardware);
      this.#hardware = hardware;
      this.#draw();
    };
    definition.addEventListener("change", follow);
    follow();
    $("try-dimmer").onclick = () => {
      choose($("output"), "pwm");
      $("listen").focus();
    };
    let lastMs = Date.now();
    setInterval(() => {
      const nowMs = Date.now();
      this.advance(Math.max(0, nowMs - lastMs));
      lastMs = nowMs;
    }, TICK_MS);
  }

  get #lightText() {
    const { isOn, percent, timerMs, canDim } = this.#light;
    const level = isOn && canDim ? `, ${percent}%` : "";
    const timer = isOn && timerMs ? `, off in ${clock(Math.ceil(timerMs / 1000))}` : "";
    return `${isOn ? "On" : "Off"}${level}${timer}`;
  }

  #draw() {
    const { isOn, percent, canDim } = this.#light;
    show("light", this.#lightText);
    $("lamp").ariaLabel = `The lamp: ${this.#lightText}`;
    $("stage").style.setProperty("--light", isOn ? 0.15 + 0.0085 * percent : 0);
    $("try-dimmer").hidden = canDim;

    const { current, state } = this.#definition;
    if (!current) {
      if (state in NOT_LISTENING) show("prompt", NOT_LISTENING[state]);
      return show("hint");
    }
    const { name, examples } = current;
    const first = examples[isOn ? "off" : "on"] ?? Object.values(examples)[0];
    const others = canDim ? [examples[isOn && percent > 40 ? "dimmer" : "brighter"], examples.level] : [];
    show("prompt", "Say ", element("b", sentence(name, first)));
    if (this.#isWaiting) show("hint", "It heard its name, and waits for a command…");
    else show("hint", others.filter(Boolean).map((one) => `or ${sentence(name, one)}`).join(" "));
  }

  setWaiting(isWaiting) {
    this.#isWaiting = isWaiting;
    this.#draw();
  }

  // Lets the lamp's time pass, which a recording makes run faster than the clock.
  advance(ms) {
    const before = this.#lightText;
    this.#light.advance(ms);
    if (this.#lightText !== before) this.#draw();
  }

  // Carries out one of the engine's events. Returns words for what that did, if it needs any.
  obey(found) {
    const before = this.#lightText;
    this.#light.obey(found);
    this.setWaiting(false);
    if (this.#lightText !== before) return this.#lightText;
    if (!found.actionNumber) {
      return [found.action, ...Object.entries(found.slots).map((pair) => pair.join(" "))].join(", ");
    }
    const isSwitching = ["on", "off", "sleep", "timer"].includes(found.action);
    return this.#light.canDim || isSwitching ? "" : "No change: a relay cannot dim";
  }
}
