// Links to seats, and what this browser remembers of them.

/** @import { Schema } from "../api.js" */
import { storageKey } from "../dom.js";

/** @param {string} seat */
export const linkTo = (seat) => `${location.origin}${location.pathname}#seat=${seat}`;

/**
 * The seat at which this browser sits down, or null if the host must say which side is his.
 * The referee's seat sees every secret, so it is given only when no person plays.
 * @param {Schema["Seats"]} seats
 */
export function ownSeat(seats) {
  const players = Object.values(seats.players);
  if (players.includes("here")) return seats.here;
  return players.includes("link") ? null : seats.referee;
}

/**
 * The games that were started in this browser, newest first. Without the host's key, only these are listed.
 * @returns {{ name: string, referee: string }[]}
 */
export function remembered() {
  try {
    // Earlier releases used the bare name under any prefix.
    const text = localStorage.getItem(storageKey("saved")) ?? localStorage.getItem("saved");
    return [...JSON.parse(text ?? "[]")].filter((one) => typeof one?.referee === "string");
  } catch {
    return [];
  }
}

/**
 * @param {Schema["Seats"]} seats
 * @param {string} [replaced] The token that its referee had before.
 */
export function remember({ name, referee }, replaced) {
  const others = remembered().filter((one) => one.referee !== referee && one.referee !== replaced);
  localStorage.setItem(storageKey("saved"), JSON.stringify([{ name, referee }, ...others]));
}
