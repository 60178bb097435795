// The web worker that stands in for the server. It answers calls, stores what they change, and moves the bots.

import { resumed } from "./loading.js";
import { Shelf } from "./shelf.js";

/**
 * @typedef {object} Host As in kwdsl/publish/worker/host.py.
 * @property {(name: string, request: string) => string} call
 * @property {() => boolean} move_bots
 * @property {() => string} changes
 * @property {(entries: string) => void} take
 * @property {() => void} reset
 */

const BOT_PACE_MS = 100;
const BOT_RETRY_MS = 5000;
const FULL = "This browser has no room to save the game. Download and delete some saved games, and try again.";
const REFUSED = "This browser would not save the game. Download it, and reload the page.";
const BROKEN = "The referee has failed. Every action that it accepted is saved, so reload the page.";

/** @type {Awaited<ReturnType<typeof resumed>>} */
let python;
/** @type {Host} */
let host;
/** @type {Shelf | null} */
let shelf = null;
/** @type {Map<string, string>} Each seat that is watched, with the status that it was last sent. */
const watched = new Map();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let botTimer = 0;

/** The browser has refused a change, which has therefore been undone. */
class Unsaved extends Error {}

/**
 * Jobs run one at a time, so that none sees a change that may yet be undone.
 * @param {() => Promise<unknown> | void} job
 * @param {(text: string) => void} onFailure
 */
function enqueue(job, onFailure = tellWatchers) {
  queue = queue.then(job).catch((error) => {
    const isUnsaved = error instanceof Unsaved;
    if (!isUnsaved) console.error(error);
    onFailure(JSON.stringify({ error: isUnsaved ? "record" : "server", message: isUnsaved ? error.message : BROKEN }));
  });
}

async function catchUp() {
  if (shelf) host.take(JSON.stringify(await shelf.read()));
}

/**
 * Does some work in Python, and stores what it has changed. If another tab got there first, it is done again.
 * @template Result
 * @param {() => Result} work
 */
async function stored(work) {
  for (;;) {
    const result = work();
    const changes = JSON.parse(host.changes());
    if (!Object.keys(changes).length) return result;
    const outcome = !shelf || (await shelf.write(changes).catch((error) => ({ error })));
    if (outcome === true) return (enqueue(afterChange), result);
    host.reset();
    shelf?.forget();
    // If the browser cannot be read either, the page is told to reload.
    await catchUp();
    if (outcome) throw new Unsaved(outcome.error?.name === "QuotaExceededError" ? FULL : REFUSED);
    enqueue(afterChange);
  }
}

/**
 * @param {string} text
 * @param {Iterable<string>} seats
 */
function tellWatchers(text, seats = watched.keys()) {
  for (const seat of seats) {
    if (watched.get(seat) !== text) postMessage({ kind: "status", seat, text });
    watched.set(seat, text);
  }
}

function tellStatuses() {
  for (const seat of watched.keys()) tellWatchers(host.call("status", JSON.stringify({ seat })), [seat]);
}

function afterChange() {
  tellStatuses();
  wakeBots(BOT_PACE_MS);
}

/**
 * Bots play only while a table is open. The pause lets the page's calls in between their actions.
 * @param {number} pause
 */
function wakeBots(pause) {
  clearTimeout(botTimer);
  const move = async () => (await stored(() => host.move_bots())) || tellStatuses(); // A bot may have halted.
  const retry = (/** @type {string} */ text) => (tellWatchers(text), wakeBots(BOT_RETRY_MS));
  if (watched.size) botTimer = setTimeout(() => enqueue(move, retry), pause);
}

/** @param {{ base: string, shelf: string | null } & Parameters<typeof resumed>[1]} settings */
async function start(settings) {
  const onChange = () => enqueue(() => catchUp().then(afterChange));
  [python, shelf] = await Promise.all([
    resumed(settings.base, settings, (loaded, total) => postMessage({ kind: "progress", loaded, total })),
    settings.shelf === null ? null : Shelf.opened(settings.shelf, onChange),
  ]);
  host = python.host;
  host.reset();
  await catchUp().catch(() => (shelf = null));
  postMessage({ kind: "ready", isKept: shelf !== null });
}

onmessage = async ({ data }) => {
  if (data.kind === "start") {
    enqueue(() => start(data).catch((error) => postMessage({ kind: "failed", message: String(error.message) })));
  } else if (data.kind === "watch") {
    watched.set(data.seat, "");
    enqueue(afterChange);
  } else {
    const reply = (/** @type {string} */ text) => postMessage({ kind: "reply", id: data.id, text });
    if (data.name === "printed_map") await python.loadPictures();
    enqueue(async () => reply(await stored(() => host.call(data.name, data.request))), reply);
  }
};
