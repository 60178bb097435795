// The Map tab: it reads the map and its picture, hands them to an editor, and has the keys and the warning on show.

/** @import { Decoded } from "../../table/map/fitting.js" */
/** @import { Bench, Tab } from "../bench.js" */
import { Refusal, refusal } from "../../api.js";
import { button, fill, h } from "../../dom.js";
import { decode } from "../../table/map/fitting.js";
import { Editor } from "./editor.js";
import { Mesh } from "./mesh.js";
import { Picture } from "./picture.js";
import { Stage } from "./stage.js";

const PAN_PIXELS = 150;

/**
 * @param {Bench} bench
 * @returns {Tab}
 */
export function tab(bench) {
  const [element, warning, stage] = [h("div.mapping"), h("div.flaw", { role: "alert" }), new Stage()];
  /** @type {Editor | null} */
  let editor = null;
  /** @type {{ stamp: string, image: Decoded | null }} */
  let decoded = { stamp: "", image: null };
  stage.element.append(warning);

  /**
   * A faulty picture is reported, and the map can be painted without it.
   * @param {Mesh} mesh
   */
  async function pictureFor(mesh) {
    try {
      const { file, fit } = await bench.ask("map_picture");
      const stamp = file && `${file} ${bench.project.stamps[file]}`;
      if (stamp !== decoded.stamp) decoded = { stamp, image: file ? await decode(await bench.ask("map_image")) : null };
      if (file && !decoded.image)
        throw new Refusal("usage", `This browser cannot read ${file}. Choose another picture.`);
      return new Picture(mesh, decoded.image, fit);
    } catch (thrown) {
      bench.store.set({ failure: refusal(thrown) });
      return new Picture(mesh, null, { centres: {}, shared: false });
    }
  }

  /** @returns {Promise<Editor>} */
  async function load() {
    const data = await bench.ask("open_map");
    editor = new Editor({ bench, stage, reload: load }, data, await pictureFor(new Mesh(data)), editor);
    fill(element, editor.side, editor.bar, stage.element);
    requestAnimationFrame(() => requestAnimationFrame(goToWarning));
    return editor;
  }

  function goToWarning() {
    const centre = editor?.mesh.centreOf(bench.store.state.place?.hexes[0] ?? "");
    if (!editor || !centre) return;
    if (editor.state.step === "picture") editor.store.set({ step: "lines" });
    stage.visit(centre);
  }

  function showWarning() {
    const { place, findings } = bench.store.state;
    const close = () => bench.store.set({ place: null });
    const accept = () => (close(), bench.save("accept_warning", { hex: place?.hexes[0] }));
    const isMended = !findings?.some(({ diagnostic }) => diagnostic.message === place?.message);
    if (place && isMended) return close();
    const buttons = [
      button("It is so on my map", accept),
      button("×", close, { class: "quiet", "aria-label": "Close" }),
    ];
    fill(warning, place && [h("span", place.message), buttons]);
    stage.remark();
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const { key, target, shiftKey } = event;
    const isTyping = target instanceof Element && target.closest("input, select, textarea, dialog, [role=tab]");
    if (!editor || !element.isConnected || isTyping || event.altKey) return;
    const { chart, store, state, steps, side } = editor;
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    const paint = /^[1-9]$/.test(key) && side.querySelector(`[data-key="${key}"]`);
    if (event.ctrlKey || event.metaKey) {
      if (!/^[yz]$/i.test(key) || editor.isFitting) return;
      if (key.toLowerCase() === "z" && !shiftKey) chart.undo();
      else chart.redo();
    } else if (steps[state.step].key?.(event)) stage.remark();
    else if (paint instanceof HTMLElement) paint.click();
    else if (step) stage.pan(step.map((way) => way * PAN_PIXELS));
    else if (["+", "=", "-"].includes(key)) stage.zoom(key === "-" ? 1 / 1.5 : 1.5);
    else if (key.toLowerCase() === "v") store.set({ view: state.view === "map" ? "picture" : "map" });
    else if (key === " " && !(target instanceof Element && target.closest("button, summary"))) stage.isPanning = true;
    else return;
    event.preventDefault();
  }

  addEventListener("keydown", press);
  addEventListener("keyup", ({ key }) => (stage.isPanning &&= key !== " "));
  addEventListener("blur", () => (stage.isPanning = false));
  bench.store.watch(["place", "findings"], showWarning);
  bench.store.watch(["place"], goToWarning);
  return { element, load, flush: async () => editor?.save(), isDirty: () => Boolean(editor?.chart.unsaved.length) };
}
