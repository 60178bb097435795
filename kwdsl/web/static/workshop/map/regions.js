// The steps in which places are named, and regions are marked as checked.

/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Editor, Step } from "./editor.js" */
/** @import { Box } from "./mesh.js" */
import { button, capital, h } from "../../dom.js";
import { distance } from "../../table/map/geometry.js";
import { CHECKED } from "./chart.js";
import { ACCENT, INK, stroke } from "./drawing.js";
import { nearest } from "./mesh.js";
import { askAt, choice } from "./parts.js";

/**
 * @param {Editor} editor
 * @returns {Step}
 */
export function namesStep(editor) {
  const { mesh, chart, stage, store, data } = editor;
  const texts = data.attributes.filter(({ sort }) => sort === "text");
  /** @type {{ hex: number, form: HTMLElement } | null} */
  let asked = null;

  /** @param {number} hex */
  function ask(hex) {
    const { text } = editor.state;
    const label = `${capital(texts.find(({ name }) => name === text)?.title ?? text)} of ${mesh.labels[hex]}`;
    const form = askAt(stage, mesh.centres[hex], { label, value: chart.layer(text)[hex], isEager: true }, (typed) => {
      chart.set(text, hex, /^([-–—]|nothing)$/i.test(typed) ? "" : typed);
      chart.commit();
    });
    asked = { hex, form };
  }

  function panel() {
    const values = chart.layer(editor.state.text);
    const named = mesh.all.filter((hex) => values[hex]).sort((one, other) => values[one].localeCompare(values[other]));
    const entry = (/** @type {number} */ hex) =>
      button([h("span", values[hex]), h("small", mesh.labels[hex])], () => (stage.visit(mesh.centres[hex]), ask(hex)));
    /** @type {[string, string][]} */
    const options = texts.map(({ name, title }) => [name, capital(title)]);
    return [
      texts.length > 1 && choice("Text", options, editor.state.text, (text) => store.set({ text })),
      h("p.note", "Click a hex and type its name. Then press Enter, or just click the next. An empty name removes it."),
      h("div.named", named.map(entry)),
    ];
  }

  return {
    title: "Names",
    panel,
    tool: {
      pans: () => true,
      up(point, isClick) {
        const hex = mesh.hexAt(point);
        if (isClick && hex !== undefined) ask(hex);
      },
      mark(context, point) {
        const hex = point && mesh.hexAt(point);
        if (typeof hex === "number") stroke(context, mesh.outline([hex]), INK, 2 / stage.scale);
        if (asked?.form.isConnected) stroke(context, mesh.outline([asked.hex]), ACCENT, 3 / stage.scale);
      },
    },
  };
}

/**
 * @param {Editor} editor
 * @returns {Step}
 */
export function checkStep(editor) {
  const { mesh, chart, stage, data } = editor;
  /** @type {[Point, Point] | null} */
  let corners = null;
  let erases = false;

  /** @param {[Point, Point]} ends */
  const boxOf = ([one, other]) =>
    /** @type {Box} */ ([Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => pick(one[axis], other[axis]))));

  /** @param {number[]} hexes */
  function mark(hexes, isChecked = true) {
    for (const hex of hexes) {
      if (!isChecked) editor.doubted.add(hex);
      chart.set(CHECKED, hex, isChecked ? "yes" : "");
    }
    chart.commit();
  }

  function panel() {
    const left = [...editor.doubted].filter((hex) => !chart.layer(CHECKED)[hex]);
    const [total, figure] = [mesh.all.length, (/** @type {number} */ count) => count.toLocaleString("en")];
    const state = data.reconstructed.length ? "still reconstructed" : "still to check";
    const next = () => {
      const hex = nearest(left, (one) => distance(mesh.centres[one], stage.middle)) ?? 0;
      stage.visit(mesh.centres[hex]);
    };
    return [
      h(
        "p",
        { role: "status" },
        h(
          "b",
          left.length ? `${figure(left.length)} of ${figure(total)} hexes are ${state}.` : "The whole map is checked.",
        ),
      ),
      h("progress", { max: total, value: total - left.length }),
      h(
        "p.note",
        "Compare a region with your printed map. When its hexes and hexsides are right, drag a box over it, and it turns green.",
      ),
      h("p.note", "Explanations take what is green as printed. Until then, what you paint counts as a house rule."),
      editor.eraser(editor.state.isErasing, "Check", "Uncheck"),
      button("Check all that is in sight", () => mark(mesh.within(stage.sight)), { disabled: !left.length }),
      button("Go to what is left", next, { disabled: !left.length }),
    ];
  }

  return {
    title: "Check",
    panel,
    tool: {
      down(point, event) {
        [corners, erases] = [[point, point], event.shiftKey !== editor.state.isErasing];
      },
      drag: (_, to) => (corners &&= [corners[0], to]),
      up(point, isClick) {
        const hex = mesh.hexAt(point);
        if (corners) mark(isClick && hex !== undefined ? [hex] : mesh.within(boxOf(corners)), !erases);
        corners = null;
      },
      mark(context) {
        if (!corners) return;
        const [box, path] = [boxOf(corners), new Path2D()];
        Object.assign(context, { fillStyle: erases ? "#fff8" : "#1f9d5566" }).fill(mesh.outline(mesh.within(box)));
        path.rect(box[0], box[1], box[2] - box[0], box[3] - box[1]);
        stroke(context, path, INK, 1.5 / stage.scale);
      },
    },
  };
}
