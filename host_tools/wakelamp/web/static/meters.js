// The meters of the microphone's level, of the best match and of the phonemes.

import { $, appendTo, element } from "./dom.js";

const PAUSE_STEPS = 12; // with no phoneme, which shows as a gap
const MATCH_STEPS = 70; // for which the meter holds a score

function setMeter(id, value) {
  const [least, most] = [$(id).ariaValueMin, $(id).ariaValueMax].map(Number);
  const shown = Math.min(most, Math.max(least, value));
  $(id).ariaValueNow = Math.round(shown);
  $(id).style.setProperty("--share", (shown - least) / (most - least));
}

export class Meters {
  #phonemes;
  #label = 0;
  #quietSteps = 0;
  #margin = -Infinity;
  #matchSteps = 0;

  constructor(phonemes) {
    this.#phonemes = phonemes;
  }

  #setMatch(margin) {
    [this.#margin, this.#matchSteps] = [margin, MATCH_STEPS];
    setMeter("match", margin);
    $("match").classList.toggle("passed", margin >= 0);
  }

  rest() {
    this.level(-Infinity);
    this.#setMatch(-Infinity);
  }

  level(dbfs) {
    setMeter("level", dbfs);
  }

  step(label) {
    if (label && label !== this.#label) {
      const className = this.#quietSteps > PAUSE_STEPS ? "after-pause" : "";
      appendTo($("phonemes"), element("span", this.#phonemes[label - 1], className), 40);
    }
    this.#label = label;
    this.#quietSteps = label ? 0 : this.#quietSteps + 1;
    if (--this.#matchSteps === 0) this.#setMatch(-Infinity);
  }

  candidate({ score, threshold }) {
    const isFresh = this.#matchSteps > MATCH_STEPS / 2;
    if (!isFresh || score - threshold > this.#margin) this.#setMatch(score - threshold);
  }
}
