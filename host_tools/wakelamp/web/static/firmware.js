// The card that gives the firmware and lamp.toml, and the steps for the board that is chosen.

import { fromHex, keptBytesOf, toHex } from "./assets.js";
import { choices, link } from "./choices.js";
import { $, notify, onPress, rows, save, sentence } from "./dom.js";

const OUTPUTS = { relay: "relay", pwm: "dimmer" };

const chosenBoard = () => $("board").selectedOptions[0];

// Such as "lamp-hey-anna-xiao-relay.uf2". It is safe to type in any shell.
function fileName({ name, board, output }) {
  const words = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const stem = ["lamp", ...words, board.split("-")[0], OUTPUTS[output]].join("-");
  return stem + chosenBoard().dataset.suffix;
}

function contents({ name, sensitivity, output, commands }) {
  const edited = Object.keys(commands).map((action) => `“${action}”`);
  return [
    ["Name", name || "None"],
    ["Sensitivity", sensitivity.toFixed(2)],
    ["Wordings", edited.length ? `Your own for ${edited.join(", ")}` : "The usual ones"],
    ["For", `${chosenBoard().text}, with a ${OUTPUTS[output]} on pin ${chosenBoard().dataset.pin}`],
  ];
}

// Shows what a download would hold now. `examples` has a wording of each command.
export function showFirmware(examples = { on: "turn on" }) {
  const example = examples.on ?? Object.values(examples)[0];
  const chosen = choices();
  $("contents").replaceChildren(...rows(contents(chosen)));
  for (const part of document.querySelectorAll("[data-board], [data-output]")) {
    const { board = chosen.board, output = chosen.output } = part.dataset;
    part.hidden = board !== chosen.board || output !== chosen.output;
  }
  const texts = { ".file-name": fileName(chosen), ".example": sentence(chosen.name, example) };
  for (const [selector, text] of Object.entries(texts)) {
    for (const part of document.querySelectorAll(selector)) part.textContent = text;
  }
}

// `loading` is a promise of the page's `python` and `boards`.
export function offerFirmware(loading, definition) {
  const good = (text) => notify("download-notice", text, { good: true });

  onPress("download", "download-notice", async () => {
    good("Making the file…");
    const { python, boards } = await loading;
    const chosen = await definition.accepted();
    const name = fileName(chosen);
    const { title, program } = boards[chosen.board];
    save(name, fromHex(await python("make_firmware", chosen, toHex(await keptBytesOf(program)))));
    good(`Saved ${name}. It ${chosen.name ? `answers to “${chosen.name}”` : "has no name"}, on the ${title} with a ${OUTPUTS[chosen.output]}.`);
  });
  onPress("download-settings", "download-notice", async () => {
    const { python } = await loading;
    const chosen = await definition.accepted();
    save("lamp.toml", await python("make_lamp_toml", chosen));
    good("Saved its settings. Wakelamp's own tools build the same lamp from them.");
  });
  onPress("copy-link", "download-notice", async () => {
    try {
      await navigator.clipboard.writeText(link());
      good("The link is copied. It opens this page with your choices.");
    } catch {
      good(`Copy this link: ${link()}`);
    }
  });
}

// Fetches each board's program before it is wanted, in case the network goes. One that cannot be
// had says why when it is downloaded.
export async function keepPrograms(boards) {
  for (const board of new Set([$("board").value, ...Object.keys(boards)])) {
    await keptBytesOf(boards[board].program).catch(() => {});
  }
}
