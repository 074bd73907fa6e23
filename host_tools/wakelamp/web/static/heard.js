// One of the engine's events, as a row of a list.

import { element } from "./dom.js";

const NOT_UNDERSTOOD = "Its name, but no command that it knows";
const WHY_NOT = {
  name: "The name was not clear enough.",
  words: "The command was not clear enough, or more speech followed it.",
  filler: "It was too like everyday words, such as “come on” or “don't”.",
  rival: "Another command fitted about as well, so it did neither.",
};

// Gives 62.51 as "1:02", or with one decimal as "1:02.5".
export function clock(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals);
  return `${Math.floor(rounded / 60)}:${rest.padStart(decimals ? 3 + decimals : 2, "0")}`;
}

// `outcome` says what the lamp did.
export function heardRow(found, outcome, { hasTime = false } = {}) {
  const { counts, timeS, phrase, score, threshold, alternative } = found;
  const time = hasTime ? [element("time", clock(timeS, 1))] : [];
  if (!phrase) return element("li", [...time, element("span", NOT_UNDERSTOOD)], "near-miss");
  const needs = score < threshold ? `, needs ${threshold.toFixed(1)}` : "";
  const parts = [
    ...time,
    element("span", counts ? phrase : `Nearly “${phrase}”`),
    outcome && element("small", `→ ${outcome}`, "outcome"),
    element("small", `score ${score.toFixed(1)}${needs}`, "score"),
    !counts && element("small", WHY_NOT[alternative], "why"),
  ];
  return element("li", parts.filter(Boolean), counts ? "detection" : "near-miss");
}
