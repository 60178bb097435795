// The step in which rivers and borders are dragged along hexsides, and roads through hexes.

/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Editor, Step } from "./editor.js" */
import { button, h, s } from "../../dom.js";
import { distance } from "../../table/map/geometry.js";
import { SIDES, withWord, wordsOf } from "./chart.js";
import { ACCENT } from "./drawing.js";
import { between, nearest } from "./mesh.js";
import { addWord, palette } from "./parts.js";

/** A road takes in a hex only when the pointer comes this near its centre, so that cutting a corner adds none. */
const NEAR_CENTRE = 22;

/**
 * @param {Editor} editor
 * @returns {Step}
 */
export function linesStep(editor) {
  const { mesh, chart, store, data } = editor;
  const feature = () => data.features.find(({ word }) => word === editor.state.feature);
  const isRoad = () => Boolean(feature()?.traits.link);
  const graph = () => (isRoad() ? mesh.hexes : mesh.corners);
  const has = (/** @type {number} */ side) => wordsOf(chart.layer(SIDES)[side]).includes(editor.state.feature);
  const put = (/** @type {number} */ side, /** @type {boolean} */ isIn) =>
    feature() && chart.set(SIDES, side, withWord(chart.layer(SIDES)[side], editor.state.feature, isIn));
  /** @type {{ node: number, side: number, had: boolean }[]} Each with the hexside that led to it. */
  let trail = [];
  let erases = false;

  /** @param {Point} point */
  const nodeAt = (point) => (isRoad() ? mesh.hexAt(point) : mesh.cornerAt(point));

  /** @param {Point} point Going back along the trail takes it up again. */
  function follow(point) {
    const [{ points, links }, goal] = [graph(), nodeAt(point)];
    if (goal === undefined || (isRoad() && trail.length && distance(point, points[goal]) > NEAR_CENTRE)) return;
    if (!trail.length) trail.push({ node: goal, side: -1, had: false });
    const far = (/** @type {number} */ node) => distance(points[node], points[goal]);
    for (let last = trail[trail.length - 1]; last.node !== goal; last = trail[trail.length - 1]) {
      const [node, side] = nearest([...links[last.node]], ([to]) => far(to) + distance(points[to], point) / 100) ?? [];
      if (node === undefined || side === undefined || far(node) >= far(last.node)) {
        trail = [{ node: goal, side: -1, had: false }];
      } else if (side === last.side) {
        put(side, last.had);
        trail.pop();
      } else {
        trail.push({ node, side, had: has(side) });
        put(side, !erases);
      }
    }
  }

  function panel() {
    const [chosen, values] = [feature(), chart.layer(SIDES).filter(Boolean).map(wordsOf)];
    const entries = data.features.map(({ word, title, traits }) => {
      const d = traits.link ? "M-17 0H17" : "M-17 5l8-10h12l8 10h6";
      const dashes = { dashed: "5 4", dotted: "2 3" }[traits.stroke];
      const line = {
        d,
        fill: "none",
        stroke: traits.link ?? traits.line,
        "stroke-width": 4,
        "stroke-dasharray": dashes,
      };
      const note = values.filter((words) => words.includes(word)).length || "";
      return { word, title, note, sample: s("svg", { viewBox: "-20 -14 40 28" }, s("path", line)) };
    });
    const clear = () => {
      mesh.sides.forEach((_, side) => put(side, false));
      chart.commit();
    };
    const how = isRoad() ? "Drag from the middle of one hex to the next." : "Drag along the edges of the hexes.";
    return [
      palette(entries, editor.state.feature, (word) => store.set({ feature: word })),
      button("+ Add another…", () => addWord(editor), { class: "quiet" }),
      chosen && [
        editor.eraser(editor.state.isErasing),
        h("p.note", how, " Go back to take it up again. A click adds or removes one hexside."),
        button(`Erase all: ${chosen.title}`, clear, {
          disabled: !entries[data.features.indexOf(chosen)].note,
        }),
      ],
    ];
  }

  return {
    title: "Lines",
    panel,
    tool: {
      down(point, event) {
        [trail, erases] = [[], event.shiftKey !== editor.state.isErasing];
        follow(point);
      },
      drag: (from, to) => between(from, to).forEach(follow),
      up(point, isClick) {
        const side = isClick ? mesh.sideAt(point, isRoad()) : undefined;
        if (side !== undefined) put(side, !erases && !has(side));
        chart.commit();
      },
      mark(context, point) {
        const node = point && nodeAt(point);
        if (typeof node !== "number") return;
        context.beginPath();
        context.arc(...graph().points[node], 5 / editor.stage.scale, 0, 2 * Math.PI);
        Object.assign(context, { fillStyle: ACCENT }).fill();
      },
    },
  };
}
