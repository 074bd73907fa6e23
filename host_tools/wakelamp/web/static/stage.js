// The drawn lamp, with its meters and its list of what it heard. It is the engine's listener.

import { $, appendTo, element } from "./dom.js";

const STEP_PERCENT = 20;
const NIGHT_PERCENT = 5;
const PAUSE_STEPS = 12; // with no phoneme, which shows as a gap
const MATCH_STEPS = 70; // for which the meter holds a score
const STEP_MS = 30;
const WHY_NOT = {
  name: "The name was not clear enough.",
  words: "The command was not clear enough, or more speech followed it.",
  filler: "It was too like everyday words, such as “come on” or “don't”.",
  rival: "Another command fitted about as well, so it did neither.",
};

function setMeter(id, value) {
  const [least, most] = [$(id).ariaValueMin, $(id).ariaValueMax].map(Number);
  const shown = Math.min(most, Math.max(least, value));
  $(id).ariaValueNow = Math.round(shown);
  $(id).style.setProperty("--share", (shown - least) / (most - least));
}

export class Stage {
  #phonemes;
  #isOn = false;
  #percent = 100;
  #label = 0;
  #quietSteps = 0;
  #margin = -Infinity;
  #matchSteps = 0;
  #waitingSteps = 0;
  #otherWording = "";
  #wordings = {};
  #name = "";

  constructor(phonemes) {
    this.#phonemes = phonemes;
  }

  setName(name, wordings) {
    [this.#name, this.#wordings] = [name, wordings];
    this.#draw();
  }

  #draw() {
    const [wording] = this.#wordings[this.#isOn ? "off" : "on"] ?? Object.values(this.#wordings)[0];
    const step = this.#wordings[this.#isOn && this.#percent > 40 ? "dimmer" : "brighter"];
    $("prompt").replaceChildren("Say ", element("b", `“${this.#name}, ${wording}”`));
    this.#otherWording = step ? `or “${this.#name}, ${step[0]}”` : "";
    this.#wait(this.#waitingSteps);
    $("light").textContent = this.#isOn ? `On, ${this.#percent}%` : "Off";
    $("lamp").ariaLabel = this.#isOn ? `The lamp is on, at ${this.#percent}%` : "The lamp is off";
    $("stage").style.setProperty("--light", this.#isOn ? 0.15 + 0.0085 * this.#percent : 0);
  }

  // As a dimmer does, though it has no sleep timer.
  #obey(action) {
    const steps = (this.#isOn ? this.#percent : 0) / STEP_PERCENT;
    const percent = {
      on: this.#percent,
      brighter: Math.min(100, STEP_PERCENT * (Math.floor(steps) + 1)),
      dimmer: this.#isOn && Math.max(1, STEP_PERCENT * (Math.ceil(steps) - 1)),
      night: NIGHT_PERCENT,
      full: 100,
    }[action];
    if (percent) [this.#isOn, this.#percent] = [true, percent];
    if (action === "off") this.#isOn = false;
    this.#draw();
  }

  #setMatch(margin) {
    [this.#margin, this.#matchSteps] = [margin, MATCH_STEPS];
    setMeter("match", margin);
    $("match").classList.toggle("passed", margin >= 0);
  }

  #wait(steps) {
    this.#waitingSteps = steps;
    $("hint").textContent = steps > 0 ? "It heard its name, and waits for a command…" : this.#otherWording;
  }

  name(waitingMs) {
    this.#wait(Math.round(waitingMs / STEP_MS));
  }

  rest() {
    this.#wait(0);
    setMeter("level", -Infinity);
    this.#setMatch(-Infinity);
  }

  level(samples) {
    const power = samples.reduce((sum, one) => sum + one * one, 0) / samples.length;
    setMeter("level", 10 * Math.log10(power));
  }

  step(label) {
    if (label && label !== this.#label) {
      const className = this.#quietSteps > PAUSE_STEPS ? "after-pause" : "";
      appendTo($("phonemes"), element("span", this.#phonemes[label - 1], className), 40);
    }
    this.#label = label;
    this.#quietSteps = label ? 0 : this.#quietSteps + 1;
    if (--this.#waitingSteps === 0) this.#wait(0);
    if (--this.#matchSteps === 0) this.#setMatch(-Infinity);
  }

  candidate({ score, threshold }) {
    const isFresh = this.#matchSteps > MATCH_STEPS / 2;
    if (!isFresh || score - threshold > this.#margin) this.#setMatch(score - threshold);
  }

  event(found) {
    const { counts, timeS, phrase, action, score, threshold } = found;
    const needs = score < threshold ? `, needs ${threshold.toFixed(1)}` : "";
    const figures = `score ${score.toFixed(1)}${needs}`;
    const parts = [element("span", counts ? phrase : `Nearly “${phrase}”`), element("small", figures)];
    if (!counts) parts.push(element("small", WHY_NOT[found.doubt], "why"));
    const item = element("li", parts, counts ? "detection" : "near-miss");
    Object.assign(item.dataset, { timeS, phrase, action, score });
    appendTo($("events"), item, 200);
    if (counts) this.#wait(0);
    if (counts) this.#obey(action);
  }
}
