// A lamp on a serial port. Python reads its lines, and chooses the commands to send.

const BAUD = 115200;
const RETRY_MS = 1000;
const MAX_LINE = 4096;
const DISCONNECTED = "The lamp was disconnected. Connect it, and try again.";

export async function openPort() {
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

export class Link {
  #port;
  #python;
  #reader;
  #writer;
  #isOpen = true;
  #lastJob = Promise.resolve();
  #wake = () => {};

  constructor(port, python) {
    [this.#port, this.#python] = [port, python];
    this.#writer = port.writable.getWriter();
  }

  // The empty line before it ends whatever noise has begun. If the port has gone, `read` says so.
  #send(command) {
    this.#writer.write(new TextEncoder().encode(`\n${command}\n`)).catch(() => {});
  }

  // Gives `show` each line of the log until the port is closed or lost. Returns whether it was lost.
  async read(show) {
    const decoder = new TextDecoder();
    let rest = "";
    // After a fault such as a framing error, the port has a new stream. After a loss it has none.
    while (this.#port.readable && this.#isOpen) {
      this.#reader = this.#port.readable.getReader();
      while (this.#isOpen) {
        const piece = await this.#reader.read().catch(() => null);
        if (!piece) break;
        this.#isOpen &&= !piece.done;
        const texts = (rest + decoder.decode(piece.value, { stream: true })).split("\n");
        rest = texts.pop().slice(-MAX_LINE);
        // Only a line that may be JSON is worth Python's time: another device may send a flood.
        for (const text of texts.filter((one) => one.includes("{"))) {
          if (this.#isOpen) await this.#take(text, show);
        }
      }
      this.#reader.releaseLock();
    }
    const isLost = this.#isOpen;
    this.#isOpen = false;
    this.#wake();
    await this.#writer.abort().catch(() => {});
    this.#writer.releaseLock();
    await this.#port.close().catch(() => {});
    return isLost;
  }

  async #take(text, show) {
    const found = await this.#python("console", "read_line", text).catch(() => null);
    if (!found) return;
    show(found);
    if (found.is_news) this.#wake();
  }

  close() {
    this.#isOpen = false;
    this.#reader.cancel().catch(() => {});
  }

  // Does one of the jobs of wakelamp/web/browser/console.py, after any that are under way. Returns
  // its result, or null if a command has had no answer after so many tries.
  run(tries, ...job) {
    const result = this.#lastJob.then(() => this.#run(tries, job));
    this.#lastJob = result.catch(() => {});
    return result;
  }

  async #run(tries, job) {
    await this.#python("console", "start_job", ...job);
    for (let [tried, last] = [0, null]; ; tried++) {
      const { command, result } = await this.#python("console", "job_state");
      if (result) return result;
      if (!this.#isOpen) throw new Error(DISCONNECTED);
      if (command !== last) [tried, last] = [0, command];
      if (tried === tries) return null;
      this.#send(command);
      await new Promise((resolve) => setTimeout((this.#wake = resolve), RETRY_MS));
    }
  }
}
