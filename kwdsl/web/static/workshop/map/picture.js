// The picture of the printed map, and the step in which it is chosen and the grid is fitted to it.

/** @import { Decoded } from "../../table/map/fitting.js" */
/** @import { Point } from "../../table/map/geometry.js" */
/** @import { Schema } from "../api.js" */
/** @import { Editor, Step } from "./editor.js" */
/** @import { Mesh } from "./mesh.js" */
import { Refusal } from "../../api.js";
import { button, h } from "../../dom.js";
import { decode, pairsOf, projection, straightened } from "../../table/map/fitting.js";
import { distance } from "../../table/map/geometry.js";
import { importPicture } from "../modules.js";
import { looksOf } from "./colours.js";
import { ACCENT, caption, stroke } from "./drawing.js";
import { nearest } from "./mesh.js";
import { askAt } from "./parts.js";

const ENOUGH_MARKS = 4;
const GRAB_PIXELS = 12;

export class Picture {
  /** @type {HTMLCanvasElement | null | undefined} */
  #straight;
  /** @type {ReturnType<typeof looksOf> | undefined} */
  #looks;

  /**
   * @param {Mesh} mesh
   * @param {Decoded | null} image
   * @param {Schema["Fit"]} fit
   */
  constructor(mesh, image, { centres = {}, shared = false }) {
    this.mesh = mesh;
    this.image = image;
    this.centres = centres;
    this.shared = shared;
    this.pairs = pairsOf(centres, mesh.centreOf);
    this.project = projection(this.pairs);
  }

  /** The picture in the place of the map's drawing, or null until it is fitted. */
  get straight() {
    return (this.#straight ??= this.image && this.project && straightened(this.image, this.project, this.mesh.bounds));
  }

  looks() {
    return (this.#looks ??= this.straight ? looksOf(this.straight, this.mesh) : []);
  }

  /** Whether some mark is far from its hex, or some hex would be mirrored or badly squashed, as after a mistyped number. */
  get isTwisted() {
    const { project, pairs } = this;
    if (!project) return pairs.length > 1;
    return pairs.some(([[x, y], pixel]) => {
      const [here, east, south] = [project([x, y]), project([x + 32, y]), project([x, y + 32])];
      const [wide, high] = [distance(here, east), distance(here, south)];
      const area = (east[0] - here[0]) * (south[1] - here[1]) - (east[1] - here[1]) * (south[0] - here[0]);
      return area < 0.8 * wide * high || Math.max(wide / high, high / wide) > 1.6 || distance(here, pixel) > wide / 2;
    });
  }
}

/**
 * @param {Editor} editor
 * @returns {Step}
 */
export function pictureStep(editor) {
  const { mesh, stage, bench, store } = editor;
  /** The mark that is being dragged. */
  let held = "";
  /** @type {{ point: Point, form: HTMLElement } | null} */
  let asked = null;

  /** @param {Partial<Schema["Fit"]>} change */
  function refit(change, saves = true) {
    const { image, centres, shared } = editor.picture;
    const fit = { centres, shared, ...change };
    store.set({ picture: new Picture(mesh, image, fit) });
    if (saves) bench.save("fit_map_picture", { fit });
  }

  /** @param {File | undefined} file */
  async function choose(file) {
    if (file && /\.vmod$/i.test(file.name)) return importPicture(bench, file);
    const image = file && (await decode(file));
    if (!image) {
      const message = `${file?.name} is not a picture that this browser can read. Save it as a JPEG or a PNG.`;
      return file && bench.store.set({ failure: new Refusal("usage", message) });
    }
    if ((await bench.save("set_map_image", {}, file)) instanceof Refusal) return;
    store.set({ picture: new Picture(mesh, image, { centres: {}, shared: false }) });
  }

  /**
   * Two marks are enough to guess the number of the next.
   * @param {Point} point
   */
  function ask(point) {
    const { project, centres } = editor.picture;
    const guess = project ? nearest(mesh.all, (hex) => distance(project(mesh.centres[hex]), point)) : undefined;
    const options = { label: "The number of this hex", value: mesh.labels[guess ?? -1] ?? "" };
    const form = askAt(stage, point, options, (typed) => {
      const plain = (/** @type {string} */ text) => text.toLowerCase().replace(/^0+/, "");
      const label = mesh.labels.find((one) => plain(one) === plain(typed));
      if (!label) return `The map has no such hex. They run from ${mesh.labels[0]} to ${mesh.labels.at(-1)}.`;
      refit({ centres: { ...centres, [label]: point } });
    });
    asked = { point, form };
  }

  function marks() {
    const { centres, isTwisted, pairs } = editor.picture;
    const remove = (/** @type {string} */ label) =>
      refit({ centres: Object.fromEntries(Object.entries(centres).filter(([one]) => one !== label)) });
    const entry = (/** @type {string} */ label) =>
      h(
        "li",
        label,
        button("×", () => remove(label), { class: "quiet", "aria-label": `Remove the mark on ${label}` }),
      );
    const isEnough = pairs.length >= ENOUGH_MARKS;
    const advice = isEnough
      ? "Does the pink grid lie on the printed one, all over the map? If not, drag a mark, or add another."
      : `Click the middle of a hex near each corner of the map, and give its number. ${ENOUGH_MARKS - pairs.length} to go.`;
    const twisted =
      "These marks do not make an even grid. Check their numbers, and that the map is numbered as the picture is.";
    const next = () => store.set({ step: "hexes", view: "both" });
    return [
      h("p", { role: "status" }, h("b", "Fit the grid. "), advice),
      h("ul.marks", Object.keys(centres).sort().map(entry)),
      isTwisted && h("p.problem", { role: "alert" }, twisted),
      button("It fits: paint the terrain", next, { class: isEnough ? "primary" : "", disabled: pairs.length < 2 }),
    ];
  }

  function panel() {
    const { image, shared } = editor.picture;
    const input = h("input", { type: "file", hidden: true, accept: ".png,.jpg,.jpeg,.gif,.webp,.bmp,.vmod" });
    input.onchange = () => choose(input.files?.[0]);
    const picker = button(image ? "Choose another picture…" : "Choose a picture…", () => input.click(), {
      class: image ? "" : "primary",
    });
    const share = h("input", { type: "checkbox", checked: shared, onchange: () => refit({ shared: !shared }) });
    const intro =
      "Put a photograph or a scan of your printed map underneath, to trace it. It need not be taken square on. A VASSAL module will do too.";
    const sharing = shared
      ? "Anyone who has a seat's link can download it."
      : "At present only browsers with the host's link get it.";
    return [
      image ? marks() : h("p", intro),
      h("div.next", input, picker),
      image
        ? h("label.tick", share, h("span", "Send it to players who join by link", h("small", sharing)))
        : h("p.note", "Or go straight to Terrain, and paint by eye."),
      image && h("p.note", "To play on it, tick it in the Map tab at the table."),
      h("p.note", "The picture stays in this project's folder. It never goes into a game's record."),
    ];
  }

  return {
    title: "Picture",
    panel,
    paint(context) {
      const { image, project } = editor.picture;
      if (image) context.drawImage(image.canvas, 0, 0, image.width, image.height);
      if (project)
        stroke(context, mesh.outline(mesh.all, 1, project), `${ACCENT}88`, 1 / stage.scale / devicePixelRatio);
    },
    tool: {
      down(point) {
        const isNear = (/** @type {number[]} */ [x, y]) => distance([x, y], point) * stage.scale < GRAB_PIXELS;
        held = Object.entries(editor.picture.centres).find(([, pixel]) => isNear(pixel))?.[0] ?? "";
      },
      pans: () => !held,
      drag: (_, to) => refit({ centres: { ...editor.picture.centres, [held]: to } }, false),
      up(point, isClick) {
        if (held) refit({});
        else if (isClick && editor.picture.image) ask(point);
      },
      mark(context) {
        const spots = Object.entries(editor.picture.image ? editor.picture.centres : {});
        if (asked?.form.isConnected) spots.push(["", asked.point]);
        for (const [label, [x, y]] of spots) {
          const [path, unit] = [new Path2D(), 1 / stage.scale];
          path.arc(x, y, 8 * unit, 0, 2 * Math.PI);
          path.moveTo(x, y);
          path.arc(x, y, 0.5 * unit, 0, 2 * Math.PI);
          stroke(context, path, "#fff", 5 * unit);
          stroke(context, path, ACCENT, 2.5 * unit);
          caption(context, label, [x, y - 14 * unit], 14 * unit);
        }
      },
    },
  };
}
