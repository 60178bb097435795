// The calls. Their types are generated from its OpenAPI document by `npm run check` in tests/web.

/** @import { components, operations } from "kwdsl-openapi" */
/** @typedef {components["schemas"]} Schema */
/** @typedef {Exclude<keyof operations, "watch" | "events">} CallName */
/**
 * @template {CallName} Name
 * @typedef {Partial<operations[Name]["requestBody"]["content"]["application/json"]>} Request
 */
/**
 * @template {CallName} Name
 * @typedef {operations[Name]["responses"][200]["content"]["application/json"]} Reply
 */

/** A call failed. `code` is the server's kind of refusal, "offline" if it did not answer, or "server" if it broke. */
export class Refusal extends Error {
  /**
   * @param {Schema["Failure"]["error"] | "offline" | "server"} code
   * @param {string} message
   * @param {Partial<Schema["Failure"]>} [failure]
   */
  constructor(code, message, failure = {}) {
    super(message);
    this.code = code;
    this.failure = failure;
  }
}

/**
 * Lets a `catch` handle refusals alone. Anything else is a fault in the page, and is thrown again.
 * @param {unknown} thrown
 */
export function refusal(thrown) {
  if (thrown instanceof Refusal) return thrown;
  throw thrown;
}

/**
 * @typedef {object} Transport What carries the calls: HTTP, unless a published site puts its worker in the place of that.
 * @property {(name: string, request: object) => Promise<any>} call
 * @property {(seat: string, onStatus: (status: Schema["Status"]) => void, onBreak: (error: Refusal) => void) => unknown} watch
 */

/**
 * @typedef {object} Site A published site. It has no server, and so no seats by link and no workshop.
 * @property {boolean} isKept Whether its games outlast the page.
 * @property {boolean} isLinked Whether its one game is a copy of the position in a link.
 * @property {(seat: string, at: number) => Promise<string>} positionAt As a link carries it.
 */

/** @type {Transport} */
let transport = { call: callServer, watch: watchServer };
/** @type {Site | null} */
export let site = null;

/**
 * @param {Transport} carrier
 * @param {Site} published
 */
export function useTransport(carrier, published) {
  [transport, site] = [carrier, published];
}

/**
 * @template {CallName} Name
 * @param {Name} name
 * @param {Request<Name>} request
 * @returns {Promise<Reply<Name>>}
 */
export const call = (name, request) => transport.call(name, request);

/** @type {Transport["watch"]} Reports each status of a seat's game, and each break in hearing of them. */
export const watch = (seat, onStatus, onBreak) => transport.watch(seat, onStatus, onBreak);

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
      throw new Refusal("offline", "The server does not answer. Every action that it accepted is saved.");
    },
  );
  if (response.ok) return response;
  const failure = await response.json().catch(() => null);
  if (!failure?.error) throw new Refusal("server", `The server failed (${response.status}).`);
  throw new Refusal(failure.error, failure.message, failure);
}

/**
 * @param {string} name
 * @param {object} request
 */
async function callServer(name, request) {
  return (await post(name, request)).json().catch(() => {
    throw new Refusal("offline", "The server's answer was cut short.");
  });
}

/**
 * Connects again after a break unless the seat is denied.
 * A hidden tab disconnects, since a browser allows few connections to one server.
 * @param {string} seat
 * @param {(status: Schema["Status"]) => void} onStatus
 * @param {(error: Refusal) => void} onBreak
 */
async function watchServer(seat, onStatus, onBreak) {
  let stop = new AbortController();
  document.addEventListener("visibilitychange", () => document.hidden && stop.abort());
  for (;;) {
    try {
      if (!document.hidden) await readEvents(await post("watch", { seat }, stop.signal), onStatus);
    } catch (thrown) {
      const error = thrown instanceof Refusal ? thrown : new Refusal("offline", "The server does not answer.");
      if (!stop.signal.aborted) onBreak(error);
      if (error.code === "denied") return;
    }
    await new Promise((resolve) => setTimeout(resolve, document.hidden ? HIDDEN_RETRY_MS : RETRY_MS));
    stop = new AbortController();
  }
}

/**
 * Each event is one `data:` line. Other lines, such as the comments that keep a proxy's connection open, are skipped.
 * Of the events that arrive together, only the last matters.
 * @param {Response} response
 * @param {(status: Schema["Status"]) => void} onStatus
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
  save(await call("record", { seat }));
}

/**
 * Hands a file to the browser's downloads.
 * @param {Schema["File"]} file
 */
export function save(file) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file.text], { type: "application/octet-stream" }));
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
  return call("upload", { key, record: String(reader.result) });
}
