// The card for a lamp that is plugged in: advice, its sensitivity, teaching it, renaming it, and its log.

import { choices } from "./choices.js";
import { $, appendTo, element, notify, onPress, rows } from "./dom.js";
import { Link, openPort } from "./serial.js";

// A command is sent once a second.
const GREETING_TRIES = 4;
const TRIES = 30;
const NO_LAMP =
  "No lamp answers on that port. Choose another port, or put the firmware on the board first.";
const NO_ANSWER = "The lamp has stopped answering. Check its cable, and try again.";
const NO_SERIAL =
  "This browser cannot connect to a lamp. Open the page in Chrome or Edge on a computer, or download the firmware and copy that to the lamp.";

const good = (id, text) => notify(id, text, { good: true });
const change = (before, after) => (before === after ? `Stays ${after}` : `From ${before} to ${after}`);

function changes(lamp, { name, sensitivity, commands }) {
  const wordings = Object.keys(commands).length ? "your own wordings" : "the usual wordings";
  return [
    ["Name", change(`“${lamp.name}”`, `“${name}”`), ". It will be its only name."],
    ["Sensitivity", change(lamp.sensitivity?.toFixed(2) ?? "its own", sensitivity.toFixed(2))],
    ...(lamp.learns === false ? [["Learning", "Stays off"]] : []),
    ["The rest", `It gets ${wordings} and this page's other settings, in place of its own. Its wiring stays.`],
  ];
}

function showSlider() {
  $("lamp-sensitivity-shown").value = Number($("lamp-sensitivity").value).toFixed(2);
}

function showCheckup({ name, sensitivity, summary, advice }) {
  const facts = [name && `It answers to “${name}”.`, summary].filter(Boolean).join(" ");
  const problems = advice.map(([problem, remedy]) =>
    element("p", [element("b", problem), ` Try this: ${remedy}`], "notice"),
  );
  const verdict = problems.length ? problems : [element("p", "Nothing seems wrong.", "notice good")];
  $("checkup").replaceChildren(element("p", facts), ...verdict);
  $("tuning").hidden = sensitivity === null; // older firmware takes none alone
  $("lamp-sensitivity").value = sensitivity;
  showSlider();
}

// `loading` is a promise of the page's `python`. Returns a function to call when a choice changes.
export function offerConnection(loading, definition) {
  let [link, lamp] = [null, null];

  function update() {
    $("connect").textContent = lamp ? "Disconnect" : "Connect";
    $("connected").hidden = !lamp;
    if (lamp) $("changes").replaceChildren(...rows(changes(lamp, choices())));
  }

  function show(found) {
    showCheckup((lamp = found));
    update();
  }

  // Each job ends with a fresh look at the lamp.
  async function run(...job) {
    const found = await link?.run(TRIES, ...job);
    if (!found) throw new Error(NO_ANSWER);
    show(found);
  }

  function showLine({ line, words }) {
    const isRoutine = line.state === "ready" || ["counts", "help"].includes(line.event);
    if (!isRoutine) appendTo($("log"), element("li", words), 500);
    if (line.event === "teaching") notify("lesson-notice", words, { good: line.state !== "refused" });
    if (line.event === "name" && lamp) {
      lamp.name = line.name;
      update();
    }
  }

  async function connect() {
    const port = await openPort();
    good("serial-notice", "Asking whether it is a lamp…");
    const own = (link = new Link(port, (await loading).python));
    $("log").replaceChildren();
    const ended = own.read(showLine).then((isLost) => {
      link = lamp = null;
      update();
      if (isLost) notify("serial-notice", "The lamp was unplugged or reset. Connect it again.");
    });
    try {
      const found = await own.run(GREETING_TRIES, "examine");
      if (!found) throw new Error(NO_LAMP);
      for (const id of ["serial-notice", "sensitivity-notice", "lesson-notice", "rename-notice"]) notify(id);
      show(found);
    } catch (error) {
      own.close();
      await ended;
      throw error;
    }
  }

  if (!navigator.serial) {
    $("connect").disabled = $("log-scroller").hidden = true;
    notify("serial-notice", NO_SERIAL);
  }
  $("lamp-sensitivity").oninput = () => {
    notify("sensitivity-notice");
    showSlider();
  };
  onPress("connect", "serial-notice", () => (link ? link.close() : connect()));
  onPress("check", "serial-notice", () => run("examine"));
  onPress("set-sensitivity", "sensitivity-notice", async () => {
    notify("rename-notice");
    await run("set sensitivity", Number($("lamp-sensitivity").value));
    good("sensitivity-notice", `Its sensitivity is now ${lamp.sensitivity.toFixed(2)}.`);
  });
  onPress("teach", "lesson-notice", () => run("teach", $("lesson").value));
  onPress("rename", "rename-notice", async () => {
    notify("sensitivity-notice");
    good("rename-notice", "Renaming…");
    const chosen = await definition.accepted();
    await run("rename", chosen);
    good("rename-notice", `The lamp now answers to “${chosen.name}”.`);
  });
  return update;
}
