// Fetching the page's own files, and bytes as the hexadecimal that Python takes and gives.

export async function fetched(name) {
  const response = await fetch(name).catch(() => {
    throw new Error("Part of the page has not arrived. Check your connection, and try again.");
  });
  if (!response.ok) {
    // `wakelamp web` says why it cannot make a file.
    const cause = response.status === 503 ? await response.text() : `The page lacks ${name}.`;
    throw new Error(cause);
  }
  return response;
}

export const bytesOf = async (name) => new Uint8Array(await (await fetched(name)).arrayBuffer());

const kept = new Map();

// Fetches a file once, so that it is still there when the network has gone. A failure is not kept.
export function keptBytesOf(name) {
  if (!kept.has(name)) {
    kept.set(name, bytesOf(name));
    kept.get(name).catch(() => kept.delete(name));
  }
  return kept.get(name);
}

const DIGITS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export const toHex = (bytes) => Array.from(bytes, (byte) => DIGITS[byte]).join("");

export const fromHex = (text) =>
  new Uint8Array(text.length / 2).map((_, at) => parseInt(text.slice(2 * at, 2 * at + 2), 16));
