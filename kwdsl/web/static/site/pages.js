// What a published site shows: its start page, a saved game, or the position that a link carries.

import { Refusal, call, refusal, site } from "../api.js";
import { $, h } from "../dom.js";
import { tellHost } from "../framing.js";
import { SavedGames } from "../start/saved.js";
import { Setup } from "../start/setup.js";
import { showTable } from "../table/page.js";

/** @import { Settings } from "./main.js" */
/** @import { WorkerTransport } from "./transport.js" */

const ELSEWHERE =
  "This game is not in this browser. It may have been deleted. A game stays in the browser that it was played in: " +
  "to pass one on, send the link that Share gives, or the record that Download gives.";

const fragment = () => new URLSearchParams(location.hash.slice(1));

/**
 * @param {Settings} settings
 * @param {WorkerTransport} transport
 */
export async function showPage(settings, transport) {
  const template = $("table");
  async function show() {
    const link = fragment();
    const position = link.get("position");
    try {
      const seat = position === null ? link.get("seat") : await transport.open(position);
      await (seat ? showTable(seat, link) : showStart(settings));
    } catch (thrown) {
      const { message } = refusal(thrown).code === "denied" ? new Refusal("denied", ELSEWHERE) : refusal(thrown);
      const problem = h("p.error", { role: "alert" }, message);
      document.body.replaceChildren(
        h("main.loading", h("h1", settings.title), problem, h("a", { href: "./" }, "Start page")),
      );
      tellHost("error", { message });
    }
  }
  // From the start page to a table, Python goes on running. If games cannot be stored, it holds the only copy.
  addEventListener("hashchange", () => {
    if (!document.querySelector(".lobby") || fragment().has("position")) return location.reload();
    document.body.append(template);
    show();
  });
  await show();
}

/** @param {Settings} settings */
async function showStart({ title, ticked }) {
  const { games, saved } = await call("catalogue", {});
  const [game] = games;
  const savedGames = new SavedGames("");
  const setup = new Setup("", game, () => savedGames.refresh(), null, ticked);
  const masthead = h(
    "div.masthead",
    h("h1", h("img", { src: "icon.svg", alt: "" }), title),
    savedGames.shortcut,
    h("p", game.description, " A referee keeps the rules, gives the odds, and tells you why."),
  );
  const warning =
    "This browser does not let the site save anything. You can play, but download your game before you leave.";
  const small = h(
    "p.small",
    h("b", "Everything runs in your browser, and nothing is sent anywhere. "),
    "So this site can keep no secrets from you: the table hides what your side should not see, but the saved game holds it all. ",
    "Made with kwdsl. ",
    h("a", { href: "LICENCES.txt", target: "_blank" }, "Licences"),
  );
  document.body.replaceChildren(
    h(
      "main.start.lobby.published",
      masthead,
      !site?.isKept && h("p.error", warning),
      setup.element,
      savedGames.element,
      small,
    ),
  );
  savedGames.show(saved);
  await setup.read();
}
