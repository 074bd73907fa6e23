// What the visitor has chosen. The address carries it, so a reload, Back and a link all keep it.
// It stands after the "#", which a browser never sends to the host.

import { $, notify } from "./dom.js";

// Browsers refuse a page that changes its address much more often than this.
const [MOST_WRITES, WRITES_MS] = [80, 10_000];

const SETTINGS = ["name", "sensitivity", "board", "output"].map($);
const BOXES = [...document.querySelectorAll("#wordings textarea")];
const CONTROLS = [...SETTINGS, ...BOXES];

const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const defaultOf = (control) => control.defaultValue ?? control.querySelector("[selected]").value;

export const isEdited = (control) =>
  linesOf(control.value).join("\n") !== linesOf(defaultOf(control)).join("\n");

// As wakelamp/web/browser/definition.py takes them.
export const choices = () => ({
  name: $("name").value.trim(),
  sensitivity: Number($("sensitivity").value),
  board: $("board").value,
  output: $("output").value,
  commands: Object.fromEntries(BOXES.filter(isEdited).map((box) => [box.name, linesOf(box.value)])),
});

export function link() {
  const pairs = [...SETTINGS, ...BOXES.filter(isEdited)].map((one) => [one.name, one.value]);
  return new URL(`#${new URLSearchParams(pairs)}`, location).href;
}

// Changes a control as the visitor would.
export function choose(control, value) {
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

let [writes, isBehind] = [0, false];

function writeAddress() {
  isBehind = writes >= MOST_WRITES;
  if (isBehind || link() === location.href) return;
  history.replaceState(null, "", link());
  writes++;
  setTimeout(() => {
    writes--;
    if (isBehind) writeAddress();
  }, WRITES_MS);
}

function isAllowed(control, value) {
  if (control.options) return [...control.options].some((option) => option.value === value);
  if (control.type === "range") return value.trim() !== "" && value >= 0 && value <= 1;
  return value.length <= control.maxLength;
}

function readAddress(controls) {
  const given = new URLSearchParams(location.hash.slice(1));
  const refused = [];
  for (const control of controls) {
    const value = given.get(control.name) ?? defaultOf(control);
    if (!isAllowed(control, value)) refused.push(`“${control.name}”`);
    control.value = isAllowed(control, value) ? value : defaultOf(control);
  }
  const complaint = `This link's choice for ${refused.join(" and ")} cannot be used here, so the usual one is shown.`;
  notify("link-notice", refused.length ? complaint : "");
}

// Calls `changed` now, and after each change with the control that was changed, if there is one.
export function followChoices(changed) {
  const chosenEarly = CONTROLS.filter(isEdited);
  readAddress(CONTROLS.filter((control) => !chosenEarly.includes(control)));
  if (chosenEarly.length) writeAddress();
  for (const control of CONTROLS) {
    control.oninput = control.onchange = () => {
      notify("link-notice");
      writeAddress();
      changed(control);
    };
  }
  addEventListener("hashchange", () => {
    readAddress(CONTROLS);
    changed();
  });
  changed();
}
