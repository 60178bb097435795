// The Seats dialog: who plays each side of a game, and the links to its seats.

/** @import { Request, Schema } from "../api.js" */
import { call, site } from "../api.js";
import { button, confirmed, copyLink, fill, h } from "../dom.js";
import { linkTo, ownSeat, remember } from "./links.js";
import { BOT_PLAYS, STRENGTHS, attempt, oneAtATime, problemBox } from "./parts.js";

/** @typedef {Schema["Seats"]["players"][string]} Player */

/** @type {Record<Player, string>} */
const PLAYERS = { here: "At this screen", link: "A friend, by link", bot: "The bot" };
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/**
 * Opens the dialog, or throws a `Refusal`. Once it has closed, gives the referee's token, which may have been replaced.
 * @param {string} refereeToken
 */
export async function showSeats(refereeToken) {
  return showSeatsOf(await call("seats", { seat: refereeToken }));
}

/**
 * @param {Schema["Seats"]} seats
 * @returns {Promise<string>}
 */
export function showSeatsOf(seats) {
  const dialog = new SeatsDialog(seats);
  document.body.append(dialog.element);
  dialog.element.showModal();
  return new Promise((resolve) =>
    dialog.element.addEventListener("close", () => {
      dialog.element.remove();
      resolve(dialog.seats.referee);
    }),
  );
}

class SeatsDialog {
  element = h("dialog.seats", { "aria-label": "Seats" });
  /** @type {Map<string, Player>} Changes of player that have been chosen, and have yet to be confirmed. */
  #changes = new Map();
  #problem = problemBox();
  #foot = h("div.foot");

  /** @param {Schema["Seats"]} seats */
  constructor(seats) {
    this.seats = seats;
    this.#show();
  }

  #show() {
    const { title, players, referee } = this.seats;
    const isLocal = Object.values(players).includes("link") && LOOPBACK.test(location.hostname);
    const wasOpen = this.element.querySelector("details")?.open;
    fill(
      this.element,
      h("h2", { tabindex: -1, autofocus: true }, "Seats"),
      h("p.game", title),
      Object.keys(players).map((side) => this.#side(side)),
      Object.values(players).includes("bot") && this.#strength(),
      isLocal &&
        h(
          "p.aside",
          "These links work only on this computer. For a friend elsewhere, start the server with ",
          h("code", "--host 0.0.0.0"),
          ".",
        ),
      !site &&
        h(
          "details",
          { open: wasOpen },
          h("summary", "The referee's link"),
          h("small", "It sees every secret, may act for any person, and can download the record."),
          this.#link("the referee", referee),
        ),
      this.#problem,
      this.#foot,
    );
    this.#showFoot();
  }

  #strength() {
    const options = Object.entries(STRENGTHS).map(([value, text]) =>
      h("option", { value, selected: value === this.seats.strength }, text),
    );
    /** @type {() => unknown} */
    const onchange = () => this.#send({ strength: /** @type {keyof STRENGTHS} */ (select.value) });
    const select = h("select", { "aria-label": "The bot's strength", onchange }, options);
    return h("div.side", h("label", h("b", "The bot's strength"), select));
  }

  /** @param {string} side */
  #side(side) {
    const { players, titles, sides, bot } = this.seats;
    const chosen = this.#changes.get(side) ?? players[side];
    const options = Object.entries(PLAYERS)
      .filter(([value]) => !site || value !== "link")
      .map(([value, text]) => h("option", { value, selected: value === chosen }, text));
    const onchange = () => {
      if (select.value === players[side]) this.#changes.delete(side);
      else this.#changes.set(side, /** @type {Player} */ (select.value));
      this.#showFoot();
    };
    const select = h("select", { "aria-label": titles[side], onchange }, options);
    return h(
      "div.side",
      h("label", h("b", titles[side]), select),
      players[side] === "bot" && h("small", BOT_PLAYS[bot]),
      players[side] === "link" && [
        h("small", `Send this link. Whoever has it plays ${titles[side]}, and sees only what that side may know.`),
        this.#link(titles[side], sides[side]),
      ],
    );
  }

  /**
   * @param {string} title
   * @param {string} seat
   */
  #link(title, seat) {
    const input = h("input", { readonly: true, value: linkTo(seat), "aria-label": `Link for ${title}` });
    input.addEventListener("focus", () => input.select());
    const copied = h("small", { role: "status" });
    const replace = async () => {
      const body = h("p", "The old link stops working at once, and any table that is open on it closes.");
      if (await confirmed(`Replace the link for ${title}?`, body, "Replace the link"))
        await this.#send({ withdraw: [seat] });
    };
    return h(
      "div.address",
      input,
      button("Copy", () => copyLink(input, copied), { "aria-label": `Copy the link for ${title}` }),
      button("Replace", oneAtATime(replace), { "aria-label": `Replace the link for ${title}` }),
      h("a", { href: input.value, target: "_blank", "aria-label": `Open the link for ${title}` }, "Open"),
      copied,
    );
  }

  /** Changes that wait to be confirmed take the place of the ways in, so that nobody leaves believing them made. */
  #showFoot() {
    if (!this.#changes.size)
      return fill(
        this.#foot,
        h(
          "p.buttons",
          this.#waysIn(),
          button("Close", () => this.element.close()),
        ),
      );
    const apply = oneAtATime(() => this.#send({ players: Object.fromEntries(this.#changes) }));
    const discard = () => {
      this.#changes.clear();
      this.#show();
      this.element.querySelector("select")?.focus();
    };
    const lines = [...this.#changes].map(([side, player]) => h("li", this.#consequence(side, player)));
    fill(
      this.#foot,
      h("div.pending", { role: "status" }, h("b", "Nothing has changed yet. If you confirm:"), h("ul", lines)),
      h("p.buttons", button("Confirm the change", apply, { class: "primary" }), button("Leave as it is", discard)),
    );
  }

  /**
   * @param {string} side
   * @param {Player} player
   */
  #consequence(side, player) {
    const { titles, players, bot } = this.seats;
    const gain = {
      here: `${titles[side]} is played at this screen, which then sees its secrets.`,
      link: `${titles[side]} gets a link for you to send.`,
      bot: `The bot takes over ${titles[side]}, and may move at once. ${BOT_PLAYS[bot]}`,
    };
    return gain[player] + (players[side] === "link" ? " The side's link stops working." : "");
  }

  #waysIn() {
    const { players, sides, titles } = this.seats;
    // The second click of a double click on Confirm lands here, before the new link has been seen.
    const onclick = (/** @type {MouseEvent} */ event) =>
      event.detail > 1 ? event.preventDefault() : this.element.close();
    /** @type {(seat: string, label: string) => HTMLElement} */
    const way = (seat, label) => h("a.primary", { href: linkTo(seat), onclick }, label);
    const own = ownSeat(this.seats);
    if (own) return way(own, "Go to the table");
    const linked = Object.keys(players).filter((side) => players[side] === "link");
    return [h("b", "Which side do you play?"), linked.map((side) => way(sides[side], titles[side]))];
  }

  /** @param {Request<"seats">} request */
  #send(request) {
    return attempt(this.#problem, async () => {
      const old = this.seats.referee;
      this.seats = await call("seats", { seat: old, ...request });
      for (const [side, player] of this.#changes) if (player === this.seats.players[side]) this.#changes.delete(side);
      this.#show();
      if (!this.element.contains(document.activeElement)) this.element.querySelector("h2")?.focus();
      if (this.seats.referee === old) return;
      remember(this.seats, old);
      if (location.hash.includes(old)) location.replace(location.href.replace(old, this.seats.referee));
    });
  }
}
