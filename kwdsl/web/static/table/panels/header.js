// Above the map: the game and seat, the tracks, the question box, and any trouble.

import { download, site } from "../../api.js";
import { button, coded, fill, h, titleOf } from "../../dom.js";
import { isFramed } from "../../framing.js";
import { showSeats } from "../../start/seats.js";
import { isPlayers } from "../draft.js";
import { track, tracksOf } from "./aids.js";
import { playedAs } from "./parts.js";
import { showSharing } from "./sharing.js";

/** @import { Analysis } from "../analysis.js" */
/** @import { Link } from "../link.js" */
/** @import { Questions } from "../questions.js" */
/** @import { Session } from "../session.js" */
/** @import { Store } from "../store.js" */

const HIDDEN_POLL_MS = 10_000;

/**
 * @param {{ title: HTMLElement, tools: HTMLElement, tracks: HTMLElement }} elements
 * @param {Store} store
 * @param {{ link: Link, analysis: Analysis, questions: Questions, undo: () => void }} tools
 */
export function showHeader(elements, store, { link, analysis, questions, undo }) {
  const undoing = button("Undo", undo);
  const analysing = button("", () =>
    link.run(() => (store.state.scene.supposed ? analysis.leave() : analysis.enter())),
  );
  const saving = button("Download", () => link.run(() => download(link.seat)), { class: "spare" });
  const seating = button("Seats", () => link.run(() => showSeats(link.seat)), { class: "spare" });
  const sharing = button("Share", () => link.run(() => site && showSharing(site, link.seat, store.state)), {
    title: "Get a link to this position, with a question",
  });
  fill(elements.tools, undoing, analysing, site && sharing, saving, seating);
  const copy =
    site?.isLinked && !isFramed && h("span.copy", { title: "Download it to keep what you play" }, "A copy, not saved");
  // A page that shows one game or position has no use for the start page.
  if (isFramed && (!site || site.isLinked)) document.querySelector(".home")?.remove();

  store.watch(["scene"], ({ scene }) => {
    const { view, snapshot, supposed } = scene;
    // In a past or supposed position, the seat's side may have another player.
    const isPresent = !supposed && scene.at >= snapshot.count;
    const own = isPresent ? playedAs(view, view.side) : titleOf(view, view.side);
    const seat = view.side === "referee" ? "Referee" : `You: ${own}`;
    const others = Object.keys(view.players).filter((side) => side !== view.side || !isPresent);
    markTurn(view.game, snapshot.may_act);
    fill(
      elements.title,
      h("h1", [view.game, ...snapshot.variants].join(" + ")),
      h("span.pill", seat),
      others.map((side) => h("span.pill", playedAs(view, side))),
      copy,
    );
    fill(
      elements.tracks,
      tracksOf(view).map((line) => track(line, (texts) => questions.ask(texts))),
    );
    analysing.textContent = supposed ? "Back to the game" : "Analyse";
    analysing.title = supposed ? "" : "Try moves and changes on a copy that nobody else sees";
    saving.hidden = !snapshot.may_download && !site;
    seating.hidden = !snapshot.is_referee || Boolean(site?.isLinked);
    document.body.classList.toggle("analysing", supposed !== null);
  });
  store.watch(["scene", "draft", "isLookingBack", "isReplaying"], ({ scene, draft, isLookingBack, isReplaying }) => {
    const canUndo = scene.supposed ? scene.supposed.length > 0 : scene.at > 0 && !isLookingBack && !isReplaying;
    undoing.disabled = !canUndo && !isPlayers(draft);
  });

  // A hidden tab gives up its stream, so it asks now and then whether its turn has come.
  let seen = "";
  setInterval(() => {
    if (!document.hidden) return;
    link.background(async () => {
      const { revision } = await link.call("status", {});
      if (revision === seen) return;
      const { view, may_act: mayAct } = await link.call("view", { hexes: false });
      seen = revision;
      markTurn(view.game, mayAct);
    });
  }, HIDDEN_POLL_MS);
}

/**
 * @param {string} game
 * @param {boolean} mayAct
 */
function markTurn(game, mayAct) {
  document.title = mayAct ? `● Your move: ${game}` : game;
}

/**
 * @param {HTMLElement} element
 * @param {Store} store
 * @param {{ link: Link, session: Session }} tools
 */
export function showBanner(element, store, { link, session }) {
  store.watch(["status", "trouble", "scene", "carried"], ({ status, trouble, scene, carried }) => {
    const { rules, diagnostics, halted } = status;
    const faults = diagnostics.map(({ file, line, column, message, excerpt, help }) =>
      [`${file}:${line}:${column}: ${message}`, excerpt, help].filter(Boolean).join("\n    "),
    );
    const reload = button("Play on under the new rules", () => link.run(() => session.takeNewRules()), {
      class: "primary",
    });
    fill(
      element,
      trouble && h("p", trouble),
      site &&
        !site.isKept &&
        !site.isLinked &&
        h("p", "This browser saves nothing. Download the game before you leave."),
      rules === "changed" &&
        h("p.row", site ? "This site now has newer rules than this game." : "The rule files have changed.", reload),
      rules === "broken" && [
        h("p", "The rule files now have faults. The game goes on under its old rules."),
        h("pre", faults.join("\n")),
      ],
      rules !== "broken" && diagnostics.map(({ message, help }) => h("p", "⚠ ", coded(`${message} ${help}`))),
      halted && [h("p", "The bot cannot move."), h("pre", halted)],
      carried && h("p", `Click where ${carried} goes.`),
      scene.snapshot.warnings.map((text) => h("p", "⚠ ", coded(text))),
    );
  });
}
