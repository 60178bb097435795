// Play aids that only show the view: the standing, the turn track, the boxes and the key.

import { button, capital, drawn, h, s, shown, spaced } from "../../dom.js";
import { askable, counterPicture, heading, LARGEST_HAND, pieceButton } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Scene } from "../state.js" */
/** @typedef {(questions: string[]) => void} Ask */

const OPEN_BOX = 24;
const KEYS = [
  ["Click", "pick a counter or hex, or open its card"],
  ["Right-click, or hold", "open the card at any time"],
  ["Drag, scroll, pinch", "pan and zoom"],
  ["Arrows, then Enter", "move the cursor on the map, and click"],
  ["N; I", "go to the next choice on the map; open the card"],
  ["Escape", "close the card, or drop what you were building"],
];
const MARKS = [
  [
    "A counter that you can pick",
    s("g.stack.offered", s("rect.frame", { x: -10, y: -10, width: 20, height: 20, rx: 3 })),
  ],
  ["One that you have picked", s("g.stack.chosen", s("rect.frame", { x: -9, y: -9, width: 18, height: 18, rx: 3 }))],
  ["Another side's recent move", s("g.line.other", s("path.core", { d: "M-16 0H16" }))],
  ["Your own, in this phase", s("g.line.own", s("path.core", { d: "M-16 0H16" }))],
  ["A recent battle", s("path.burst", { d: "M0-11l3 6 7-3-3 7 5 4-7 1-1 7-4-6-6 4 1-7-7-3 7-2-1-7z" })],
];

/**
 * @param {readonly Schema["Line"][]} lines
 * @param {Ask} ask
 */
const listed = (lines, ask) =>
  h(
    "ul.lines",
    lines.map((line) => h("li", askable(line.text, line.questions, ask))),
  );

/**
 * The tracks that players follow. If the rulebook names none, every state of the game that is set.
 * @param {Schema["View"]} view
 * @returns {Schema["Line"][]}
 */
export function tracksOf(view) {
  if (view.status.length) return view.status;
  return Object.entries(view.tracks)
    .filter(([name, value]) => name !== "scenario" && value !== null && value !== false && String(value) !== "")
    .map(([name, value]) => ({
      text: `${capital(spaced(name.replace(".", " ")))}: ${shown(view, value)}`,
      questions: [name],
      key: null,
    }));
}

/**
 * @param {Schema["Line"]} line "Label: value" has its value in bold.
 * @param {Ask} ask
 */
export function track({ text, questions }, ask) {
  const [, label, value] = /^(.*?: )?(.*)$/s.exec(text) ?? [];
  return askable([label, h("b", value)], questions, ask);
}

/**
 * @param {Scene} scene
 * @param {Ask} ask
 */
export function scorePanel({ view, snapshot }, ask) {
  const { scenario, options, variants, descriptions, notice } = snapshot;
  const chosen = Object.entries(options).filter(([, option]) => option.value !== false);
  const option = (/** @type {[string, Schema["OptionInForce"]]} */ [name, { value, description }]) =>
    h("li", h("b", capital(spaced(name)), value !== true && `: ${spaced(value)}`), " ", description);
  return [
    notice && h("p.notice", notice),
    view.standing.length > 0 && [h("h3", "How the game is won"), listed(view.standing, ask)],
    h("h3", "Tracks"),
    h(
      "ul.lines",
      tracksOf(view).map((line) => h("li", track(line, ask))),
    ),
    h("h3", "In force"),
    h(
      "ul.lines",
      h("li", h("b", `Scenario: ${spaced(scenario.name)}`), " ", scenario.title),
      chosen.length ? chosen.map(option) : h("li", "No optional rule."),
      variants.map((title) => h("li", h("b", `Variant: ${title}`))),
    ),
    descriptions.map((text) => h("p.note", text)),
  ];
}

/**
 * @param {Scene} scene
 * @param {Ask} ask
 */
export function turnPanel({ view }, ask) {
  const present = view.sequence.findLast((phase) => phase.open);
  const phases = view.sequence.map((phase) =>
    h(
      `li.depth${Math.min(phase.depth, 4)}`,
      { "aria-current": phase === present && "step" },
      phase.open ? h("b", phase.title) : phase.title,
    ),
  );
  const turns = [...Map.groupBy(view.schedule, (line) => line.key)].map(([key, lines]) => {
    const rest = lines.map((line) => ({
      ...line,
      text: capital(line.text.replace(new RegExp(`^\\w+ ${Number(key)}[,:] `), "")),
    }));
    return h(
      "tr",
      h("th", { scope: "row" }, typeof key === "number" ? key : ""),
      h("td", listed(typeof key === "number" ? rest : lines, ask)),
    );
  });
  return [
    phases.length > 0 && [h("h3", "Sequence of play"), h("ol.sequence", phases)],
    turns.length > 0 && [h("h3", "Still to come"), h("table.schedule", h("tr", h("th", "Turn"), h("th")), turns)],
  ];
}

/**
 * @param {Scene} scene
 * @param {{ pick: (box: string, piece: string) => void, card: (subject: string) => void, wasOpen: Map<string, boolean> }} tools
 */
export function boxesPanel(scene, { pick, card, wasOpen }) {
  const { view, stacks, pieces } = scene;
  const empty = view.boxes.filter((box) => !stacks.has(box));
  const boxes = view.boxes
    .filter((box) => stacks.has(box))
    .map((box) => {
      const names = (stacks.get(box) ?? []).toReversed();
      const sides = Map.groupBy(names, (name) => String(pieces.get(name)?.attributes.side ?? ""));
      const ontoggle = (/** @type {Event} */ event) =>
        wasOpen.set(box, /** @type {HTMLDetailsElement} */ (event.target).open);
      return h(
        "details.box",
        { open: wasOpen.get(box) ?? names.length <= OPEN_BOX, "data-box": box, ontoggle },
        h(
          "summary",
          `${heading(view, box)} (${names.length}) `,
          button("What is it?", () => card(box), { class: "further" }),
        ),
        [...sides].map(([side, own]) => [
          sides.size > 1 && side && h("h4", heading(view, side)),
          own.map((name) => pieceButton(scene, name, own.length <= LARGEST_HAND, () => pick(box, name))),
        ]),
      );
    });
  const unused = empty.map((box) => button(heading(view, box), () => card(box), { "data-box": box }));
  return [
    boxes,
    unused.length > 0 && h("p.row.minor.empty", h("small", "Empty:"), unused),
    !view.boxes.length && h("p.note", "This game has no boxes."),
  ];
}

/** @param {Scene} scene */
export function keyPanel(scene) {
  const { view, drawing } = scene;
  const sample = (/** @type {Node} */ picture) => s("svg.sample", { viewBox: "-18 -12 36 24" }, picture);
  const shownPieces = view.pieces.filter((piece) => piece.place !== null);
  const kinds = Map.groupBy(
    shownPieces.filter((piece) => piece.figures.length),
    (piece) => `${piece.type} ${piece.figures}`,
  );
  const figures = [...kinds.values()].map(([{ name, label, figures }]) =>
    h(
      "li",
      counterPicture(scene, name),
      h("span", h("b", label), figures.length > 1 ? ", from the left: " : ": ", figures.join(" · ")),
    ),
  );
  const looks = Map.groupBy(
    view.looks.filter((look) => !["hex", "hexside"].includes(look.subject)),
    (look) => look.caption,
  );
  const counters = [...looks].map(([caption, same]) => {
    const name = same.flatMap((look) => look.members).find((member) => counterPicture(scene, member));
    const { badge, stripe } = same[0].traits;
    return (
      name && h("li", counterPicture(scene, name), h("span", caption, badge ? ` (“${badge}”)` : stripe && " (stripe)"))
    );
  });
  return [
    h("h3", "Counters"),
    h("ul.key.wide", figures),
    h("ul.key", counters),
    h("h3", "The map"),
    h(
      "ul.key",
      drawing.key.map(([caption, markup]) => h("li", sample(drawn(markup)), caption)),
    ),
    h(
      "ul.key",
      MARKS.map(([caption, mark]) => h("li", sample(/** @type {Node} */ (mark).cloneNode(true)), caption)),
    ),
    h("h3", "Mouse, touch and keys"),
    h(
      "ul.lines",
      KEYS.map(([keys, use]) => h("li", h("b", keys), `: ${use}.`)),
    ),
  ];
}
