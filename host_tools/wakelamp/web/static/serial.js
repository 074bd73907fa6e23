// A lamp on a serial port: its log, and renaming it. Python reads the lines and chooses the commands.

import { $, appendTo, element, notify, onPress } from "./dom.js";

const BAUD = 115200;
const RETRY_MS = 1000;
const TRIES = 30;
const MAX_LINE = 4096;
const NO_ANSWER = "The lamp does not answer. Check its cable, and try again.";
const NO_SERIAL =
  "This browser has no Web Serial. Open the page in Chrome or Edge on a computer, or download the firmware and copy that to the lamp.";

class Link {
  #port;
  #python;
  #reader;
  #writer;
  #renaming = null;

  constructor(port, python) {
    [this.#port, this.#python] = [port, python];
    this.#writer = port.writable.getWriter();
  }

  // The empty line before it ends whatever noise has begun. If the port has gone, `read` says so.
  send(command) {
    this.#writer.write(new TextEncoder().encode(`\n${command}\n`)).catch(() => {});
  }

  // Shows the log until the port is closed or lost. Returns whether it was lost.
  async read() {
    const decoder = new TextDecoder();
    let [rest, isClosed] = ["", false];
    // After a fault such as a framing error, the port has a new stream. After a loss it has none.
    while (this.#port.readable && !isClosed) {
      this.#reader = this.#port.readable.getReader();
      while (!isClosed) {
        const piece = await this.#reader.read().catch(() => null);
        if (!piece) break;
        isClosed = piece.done;
        const texts = (rest + decoder.decode(piece.value, { stream: true })).split("\n");
        rest = texts.pop().slice(-MAX_LINE);
        for (const text of texts) this.#take(text);
      }
      this.#reader.releaseLock();
    }
    this.#renaming?.fail(new Error("The lamp was disconnected. Connect it, and try again."));
    await this.#writer.abort().catch(() => {});
    this.#writer.releaseLock();
    await this.#port.close().catch(() => {});
    return !isClosed;
  }

  close() {
    return this.#reader.cancel();
  }

  async #take(text) {
    const renaming = this.#renaming;
    try {
      const found = await this.#python("read_line", text);
      if (!found) return;
      if (found.line.state !== "ready") appendTo($("log"), element("li", found.words), 500);
      renaming?.next(found.command);
    } catch (error) {
      if (renaming) renaming.fail(error);
      else notify("serial-notice", error.message);
    }
  }

  async rename(choices) {
    let [command, tries, timer] = [];
    try {
      await new Promise((succeed, fail) => {
        const repeat = () => {
          if (tries++ === TRIES) fail(new Error(NO_ANSWER));
          this.send(command);
          timer = setTimeout(repeat, RETRY_MS);
        };
        const next = (wanted) => {
          if (wanted === command || !this.#renaming) return;
          clearTimeout(timer);
          [command, tries] = [wanted, 0];
          if (command) repeat();
          else succeed();
        };
        this.#renaming = { next, fail };
        this.#python("start_renaming", choices).then(next, fail);
      });
    } finally {
      this.#renaming = null;
      clearTimeout(timer);
      await this.#python("stop_renaming");
    }
  }
}

async function openPort() {
  const port = await navigator.serial.requestPort().catch(() => {
    throw new Error("No lamp was chosen. If none was listed, try a cable that carries data.");
  });
  await port.open({ baudRate: BAUD }).catch(() => {
    throw new Error("The port did not open. Close any other program that has it. On Linux, join the group dialout.");
  });
  // The lamp logs on USB only while this is raised. Some adapters have no such line.
  await port.setSignals({ dataTerminalReady: true }).catch(() => {});
  return port;
}

// Returns a function that is told whether the name may be used.
export function offerSerial({ python, choices }) {
  let [link, hasName] = [null, false];

  function update() {
    $("connect").textContent = link ? "Disconnect" : "Connect";
    $("rename").disabled = !(link && hasName);
  }

  if (!navigator.serial) {
    $("connect").disabled = $("log").hidden = true;
    notify("serial-notice", NO_SERIAL);
  }
  onPress("connect", "serial-notice", async () => {
    if (link) return link.close();
    link = new Link(await openPort(), python);
    link.read().then((isLost) => {
      link = null;
      update();
      if (isLost) notify("serial-notice", "The lamp was unplugged or reset. Connect it again.");
    });
    link.send("status");
    update();
  });
  onPress("rename", "serial-notice", async () => {
    const chosen = choices();
    notify("serial-notice", "Renaming…", { good: true });
    await link.rename(chosen);
    notify("serial-notice", `The lamp now answers to “${chosen.name}”.`, { good: true });
  });
  return (isUsable) => {
    hasName = isUsable;
    update();
  };
}
