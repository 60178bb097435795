// The server's calls. A refusal is thrown as an Error that carries the reply's fields.

/** @typedef {Error & { error?: string }} Refusal `error` is the kind of refusal, if the server gave one. */

const RETRY_MS = 1500;
const HIDDEN_RETRY_MS = 300;

/**
 * @param {string} name
 * @param {object} request
 * @param {AbortSignal} [signal]
 */
async function post(name, request, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`v1/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal }).catch(
    () => {
      throw new Error("The server does not answer. Every action that it accepted is saved.");
    },
  );
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({ message: `The server failed (${response.status}).` }));
  throw Object.assign(new Error(), failure);
}

/**
 * @param {string} name
 * @param {object} [request]
 */
export async function call(name, request = {}) {
  return (await post(name, request)).json();
}

/**
 * Reports each status and each break, and connects again after a break unless the seat is denied.
 * A hidden tab disconnects, since a browser allows few connections to one server.
 * @param {string} seat
 * @param {(status: object) => void} onStatus
 * @param {(error: Refusal) => void} onBreak
 */
export async function watch(seat, onStatus, onBreak) {
  let stop = new AbortController();
  document.addEventListener("visibilitychange", () => document.hidden && stop.abort());
  for (;;) {
    try {
      if (!document.hidden) await readEvents(await post("watch", { seat }, stop.signal), onStatus);
    } catch (thrown) {
      const error = /** @type {Refusal} */ (thrown);
      if (!stop.signal.aborted) onBreak(error);
      if (error.error === "denied") return;
    }
    await new Promise((resolve) => setTimeout(resolve, document.hidden ? HIDDEN_RETRY_MS : RETRY_MS));
    stop = new AbortController();
  }
}

/**
 * Each event is one `data:` line. Other lines, such as the comments that keep a proxy's connection open, are skipped.
 * Of the events that arrive together, only the last matters.
 * @param {Response} response
 * @param {(status: object) => void} onStatus
 */
async function readEvents(response, onStatus) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (unfinished + part.value).split("\n");
    unfinished = lines.pop() ?? "";
    const latest = lines.findLast((line) => line.startsWith("data:"));
    if (latest) onStatus(JSON.parse(latest.slice("data:".length)));
  }
}

/** @param {string} seat */
export async function download(seat) {
  const file = await call("record", { seat });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file.text], { type: "application/json" }));
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Adds a record to the server's games. Unlike `File.text`, a `FileReader` reads UTF-16 by its byte-order mark.
 * @param {string} key
 * @param {File} file
 */
export async function upload(key, file) {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
  return call("upload", { key, record: reader.result });
}
