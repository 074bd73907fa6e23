// Fetching the page's own files, and bytes as the hexadecimal that Python takes and gives.

export async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) {
    // `wakelamp web` says why it cannot make a file.
    const cause = response.status === 503 ? await response.text() : `The page lacks ${name}.`;
    throw new Error(cause);
  }
  return response;
}

export const bytesOf = async (name) => new Uint8Array(await (await fetched(name)).arrayBuffer());

const DIGITS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export const toHex = (bytes) => Array.from(bytes, (byte) => DIGITS[byte]).join("");

export const fromHex = (text) =>
  new Uint8Array(text.length / 2).map((_, at) => parseInt(text.slice(2 * at, 2 * at + 2), 16));
