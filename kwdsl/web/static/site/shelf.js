// The games in this browser's IndexedDB, which every tab of a site shares.

/** @typedef {[version: string, modified: number, text: string]} Entry */
/** @typedef {Record<string, Entry | null>} Changes Null is an entry that has been removed. */

/** Versions are kept apart from the entries, so that looking for changes reads no record. */
const STORES = ["versions", "entries"];

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
const answer = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class Shelf {
  /** @type {Map<string, string>} The version of each entry when this tab last read or wrote it. */
  #known = new Map();
  #database;
  #channel;

  /**
   * @param {IDBDatabase} database
   * @param {() => void} onChange Called when another tab has written.
   */
  constructor(database, onChange) {
    this.#database = database;
    this.#channel = new BroadcastChannel(database.name);
    this.#channel.onmessage = onChange;
  }

  /**
   * Gives null if the browser lets this site store nothing.
   * @param {string} name
   * @param {() => void} onChange
   */
  static async opened(name, onChange) {
    try {
      const request = indexedDB.open(name, 1);
      request.onupgradeneeded = () => STORES.forEach((store) => request.result.createObjectStore(store));
      return new Shelf(await answer(request), onChange);
    } catch {
      return null;
    }
  }

  /** The next `read` gives everything. */
  forget() {
    this.#known.clear();
  }

  /** What other tabs have changed. */
  async read() {
    const transaction = this.#database.transaction(STORES);
    const [versions, entries] = STORES.map((store) => transaction.objectStore(store));
    const [names, found] = await Promise.all([answer(versions.getAllKeys()), answer(versions.getAll())]);
    const now = new Map(names.map((name, index) => [String(name), found[index]]));
    const changed = [...new Set([...now.keys(), ...this.#known.keys()])].filter(
      (name) => now.get(name) !== this.#known.get(name),
    );
    const read = await Promise.all(changed.map((name) => answer(entries.get(name))));
    this.#known = now;
    return /** @type {Changes} */ (Object.fromEntries(changed.map((name, index) => [name, read[index] ?? null])));
  }

  /**
   * Writes all or nothing. Gives false if another tab has changed any of these, and throws if the browser refuses.
   * @param {Changes} changes
   */
  async write(changes) {
    const transaction = this.#database.transaction(STORES, "readwrite");
    const [versions, entries] = STORES.map((store) => transaction.objectStore(store));
    const names = Object.keys(changes);
    const found = await Promise.all(names.map((name) => answer(versions.get(name))));
    if (names.some((name, index) => found[index] !== this.#known.get(name))) return false;
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
      for (const [name, entry] of Object.entries(changes)) {
        if (entry) (entries.put(entry, name), versions.put(entry[0], name));
        else (entries.delete(name), versions.delete(name));
      }
    });
    for (const [name, entry] of Object.entries(changes)) {
      if (entry) this.#known.set(name, entry[0]);
      else this.#known.delete(name);
    }
    this.#channel.postMessage(null);
    return true;
  }
}
