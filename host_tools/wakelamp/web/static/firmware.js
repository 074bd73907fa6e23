// The choice of a board, and the download of its firmware.

import { $, element, notify, onPress } from "./dom.js";
import { bytesOf, fromHex, toHex } from "./files.js";

export function offerFirmware({ boards, python, choices }) {
  const options = Object.entries(boards).map(([key, { title }]) => new Option(title, key));
  $("board").append(...options);

  function explain() {
    const { drive } = boards[$("board").value];
    $("flashing").replaceChildren(
      ...(drive
        ? ["Plug the board in and tap its reset button twice. Copy the file to the drive ", element("b", drive), "."]
        : ["This board shows no drive. Plug it in, and run ", element("b", "wakelamp flash lamp.uf2"), "."]),
      " The firmware has run only in an emulator so far.",
    );
  }
  $("board").addEventListener("change", explain);
  explain();

  onPress("download", "download-notice", async () => {
    const chosen = choices();
    notify("download-notice", "Making the file…", { good: true });
    const program = await bytesOf(boards[chosen.board].program);
    const file = new Blob([fromHex(await python("make_firmware", chosen, toHex(program)))]);
    const link = Object.assign(element("a"), { href: URL.createObjectURL(file), download: "lamp.uf2" });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    notify("download-notice", `Your lamp.uf2 answers to “${chosen.name}”.`, { good: true });
  });
}
