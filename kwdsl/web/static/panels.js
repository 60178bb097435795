// The parts of the page that only show the view: tracks, the sequence of play, boxes, the key and the hex in hand.

import { $, capital, drawn, fill, h, s, shown, spaced, titleOf } from "./dom.js";

const HEADLINE_TRACKS = 4;
const isSet = (value) => (Array.isArray(value) ? value.length > 0 : value !== null && value !== false && value !== "");

function trackName(view, name) {
  const [side, own] = name.split(".");
  return own ? `${titleOf(view, side)} ${spaced(own)}` : capital(spaced(name));
}

export function showTracks(panel, { view, notice }) {
  const tracks = Object.entries(view.tracks).filter(([name]) => name !== "scenario");
  const notable = tracks.filter(([, value]) => isSet(value) && value !== 0).slice(0, HEADLINE_TRACKS);
  fill(
    $("headline"),
    notable.map(([name, value]) => h("span", `${trackName(view, name)} `, h("b", shown(view, value)))),
  );
  const present = view.sequence.findLast((phase) => phase.open);
  const steps = view.sequence.map((phase) =>
    h(
      `li.depth${Math.min(phase.depth, 4)}`,
      { "aria-current": phase === present && "step" },
      phase.open ? h("b", phase.title) : phase.title,
    ),
  );
  const rows = tracks.map(([name, value]) =>
    h(isSet(value) && value !== 0 ? "tr" : "tr.note", h("th", trackName(view, name)), h("td", shown(view, value))),
  );
  fill(
    panel,
    notice && h("p.note", notice),
    steps.length > 0 && h("h3", "Sequence of play"),
    h("ol.sequence", steps),
    rows.length > 0 && [h("h3", "Tracks"), h("table.tracks", rows)],
  );
}

export function showBoxes(panel, table) {
  const { view } = table.snapshot;
  const wasOpen = new Map([...panel.querySelectorAll("details")].map((box) => [box.dataset.box, box.open]));
  const named = (box) => capital(titleOf(view, box).replace(/^the /, ""));
  const empty = view.boxes.filter((box) => !table.board.stacks.has(box));
  const boxes = view.boxes
    .filter((box) => !empty.includes(box))
    .map((box) => {
      const names = table.board.stacks.get(box);
      const title = `${named(box)} (${names.length})`;
      const open = wasOpen.get(box) ?? names.length <= 24;
      return h(
        "details.box",
        { open, "data-box": box },
        h("summary", title),
        names.map((name) => table.counterButton(name)),
      );
    });
  fill(
    panel,
    boxes,
    empty.length > 0 && h("p.note.empty", `Empty: ${empty.map(named).join(" · ")}`),
    !view.boxes.length && h("p.note", "This game has no boxes."),
  );
}

export function showKey(panel, drawing) {
  const rows = drawing.key.map(([caption, sample]) =>
    h("li", s("svg.sample", { viewBox: "-18 -12 36 24" }, drawn(sample)), caption),
  );
  const help =
    "Drag to pan; scroll or pinch to zoom. On the map, the arrow keys move the cursor and Enter clicks. Escape cancels.";
  fill(panel, h("ul.key", rows), h("p.note", help));
}

const fact = (view, key, value) => (value === true ? spaced(key) : `${spaced(key)}: ${shown(view, value)}`);

/** A piece in words: its names and figures, what its markers mean, and each state that is set. */
export function describe({ view }, name) {
  const { attributes = {}, type, label, hidden } = view.pieces.find((one) => one.name === name) ?? {};
  const markers = view.looks.filter(({ members, traits }) => (traits.badge || traits.stripe) && members.includes(name));
  const states = Object.entries(attributes).filter(
    ([key, value]) => view.states.includes(`${type}.${key}`) && isSet(value) && value !== 0,
  );
  const notes = [
    ...markers.map((look) => look.caption.toLowerCase()),
    ...states.map(([key, value]) => fact(view, key, value)),
  ];
  return [name, attributes.name, label, ...new Set(notes), hidden && "hidden"].filter(Boolean).join(" · ");
}

export function showInspector(table, place) {
  const { view } = table.snapshot;
  if (!table.hexes.has(place)) return;
  const { name, row, column, ...rest } = table.hexes.get(place);
  const facts = Object.entries(rest).filter(([, value]) => isSet(value) && value !== 0);
  const words = facts.map(([key, value], index) =>
    (index === 0 && typeof value === "string") || Array.isArray(value) ? shown(view, value) : fact(view, key, value),
  );
  const stack = (table.board.stacks.get(place) ?? []).toReversed();
  fill(
    $("inspector"),
    h("p", h("b", `${place} ${name ?? ""}`), " ", words.join(" · ")),
    stack.map((one) => h("p.note", describe(table.snapshot, one))),
  );
}
