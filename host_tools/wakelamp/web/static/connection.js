// The card for a lamp that is plugged in: its log, and renaming it.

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

const change = (before, after) => (before === after ? `Stays ${after}` : `From ${before} to ${after}`);

function changes(status, { name, sensitivity, commands }) {
  const wordings = Object.keys(commands).length ? "your own wordings" : "the usual wordings";
  return [
    ["Name", change(`“${status.name}”`, `“${name}”`), ". It will be its only name."],
    ["Sensitivity", change(status.sensitivity?.toFixed(2) ?? "its own", sensitivity.toFixed(2))],
    ["The rest", `It gets ${wordings} and this page's other settings, in place of its own. Its wiring stays.`],
  ];
}

// `loading` is a promise of the page's `python`. Returns a function to call when a choice changes.
export function offerConnection(loading, definition) {
  let [link, status] = [null, null];
  const good = (text) => notify("serial-notice", text, { good: true });

  function update() {
    $("connect").textContent = status ? "Disconnect" : "Connect";
    $("connected").hidden = !status;
    if (status) $("changes").replaceChildren(...rows(changes(status, choices())));
  }

  function showLine({ line, words }) {
    if (line.state !== "ready") appendTo($("log"), element("li", words), 500);
    if (["boot", "status"].includes(line.event)) status = line;
    if (line.event === "name" && status) status = { ...status, name: line.name };
    if (["boot", "status", "name"].includes(line.event)) update();
  }

  async function connect() {
    const port = await openPort();
    good("Asking whether it is a lamp…");
    const own = (link = new Link(port, (await loading).python));
    $("log").replaceChildren();
    const ended = own.read(showLine).then((isLost) => {
      link = status = null;
      update();
      if (isLost) notify("serial-notice", "The lamp was unplugged or reset. Connect it again.");
    });
    if (await own.run(GREETING_TRIES, "greet")) return notify("serial-notice");
    own.close();
    await ended;
    throw new Error(NO_LAMP);
  }

  if (!navigator.serial) {
    $("connect").disabled = $("log-scroller").hidden = true;
    notify("serial-notice", NO_SERIAL);
  }
  onPress("connect", "serial-notice", () => (link ? link.close() : connect()));
  onPress("rename", "serial-notice", async () => {
    good("Renaming…");
    const [own, chosen] = [link, await definition.accepted()];
    if (!(await own.run(TRIES, "rename", chosen))) throw new Error(NO_ANSWER);
    good(`The lamp now answers to “${chosen.name}”.`);
  });
  return update;
}
