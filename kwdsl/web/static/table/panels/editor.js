// The controls that change a position on the analysis board. What can be set comes from the server.

import { button, coded, fill, h } from "../../dom.js";
import { isHost, saveScenario } from "../../workshop/table.js";
import { about } from "../state.js";
import { counterButton, heading } from "./parts.js";

/** @import { Schema } from "../../api.js" */
/** @import { Analysis } from "../analysis.js" */
/** @import { Link } from "../link.js" */
/** @import { Scene, State } from "../state.js" */
/** @import { Store } from "../store.js" */
/** @typedef {Schema["Setting"]} Setting */

const MOST_COUNTERS = 60;

export class Editor {
  /**
   * @param {Store} store
   * @param {Link} link
   * @param {Analysis} analysis
   */
  constructor(store, link, analysis) {
    this.store = store;
    this.link = link;
    this.analysis = analysis;
    let isAsked = false;
    store.watch(["scene"], ({ scene }) => {
      if (!scene.supposed || isAsked) return;
      isAsked = true;
      link.run(async () => store.set({ editable: await link.call("editable", about(scene)) }));
    });
  }

  /** @param {HTMLElement} element */
  mount(element) {
    const { store, analysis } = this;
    const [settings, phase, palette, steps] = [h("div"), h("div"), h("div"), h("div")];
    const search = h("input", {
      type: "search",
      "aria-label": "Find a counter",
      placeholder: "Find a counter by its name or side",
    });
    const typed = h("input", { type: "text", "aria-label": "An edit", placeholder: "Or type an edit: place … in …" });
    const onsubmit = (/** @type {Event} */ event) => (
      event.preventDefault(),
      typed.value.trim() && analysis.edit(typed.value.trim())
    );
    fill(
      element,
      h(
        "p.note",
        "Drag counters, or play on for either side. A counter's card sets its steps and states. Nobody else sees this board.",
      ),
      steps,
      settings,
      phase,
      h("h3", "Put a counter on the map"),
      h("p.row", search),
      palette,
      h("form.row", { onsubmit }, typed, h("button", "Make it")),
    );
    const showPalette = () => store.state.scene.supposed && fill(palette, this.#palette(store.state, search.value));
    search.addEventListener("input", showPalette);
    store.watch(["scene", "carried"], showPalette);
    store.watch(["scene"], ({ scene }) => fill(steps, this.#steps(scene)));
    store.watch(["editable"], ({ editable }) =>
      fill(phase, editable && this.#phases(editable.phases, store.state.scene)),
    );
    store.watch(["scene", "editable"], ({ scene, editable }) => {
      const { tracks, sides } = scene.view;
      const ofSides = this.#settings("side").flatMap((one) =>
        sides.map((side) => ({
          ...one,
          name: `${side}.${one.name}`,
          title: `${heading(scene.view, side)}: ${one.title}`,
        })),
      );
      const all = scene.supposed && editable ? [...this.#settings(""), ...ofSides] : [];
      fill(settings, all.length > 0 && [h("h3", "Tracks and conditions"), this.#controls(all, "", tracks)]);
    });
  }

  /** @param {string} subject A piece or a place, whose card these controls stand in. */
  fields(subject) {
    const { store, analysis } = this;
    const { scene } = store.state;
    const piece = scene.pieces.get(subject);
    if (!piece) return !scene.view.boxes.includes(subject) && this.#hexFields(scene, subject);
    const boxes = h(
      "select",
      { "aria-label": "Take it off the map" },
      h("option", { disabled: true, selected: true }, "Take it off the map…"),
      h("option", { value: "nothing" }, "Out of the game"),
      scene.view.boxes.map((box) => h("option", { value: box }, heading(scene.view, box))),
    );
    boxes.onchange = () => analysis.edit(`place ${subject} in ${boxes.value}`);
    return h(
      "div.editing",
      h(
        "p.row.minor",
        button("Pick it up", () => store.set({ carried: subject, answer: null })),
        boxes,
      ),
      this.#controls(this.#settings(piece.type), `${subject}.`, piece.attributes),
    );
  }

  /**
   * A scene holds no hexes, so the present values are fetched.
   * @param {Scene} scene
   * @param {string} hex
   */
  #hexFields(scene, hex) {
    const element = h("div.editing");
    const settings = this.#settings("hex");
    const ask = async (/** @type {Setting} */ { name }) => [
      name,
      (await this.link.call("why", { ...about(scene), question: `${hex}.${name}` })).value,
    ];
    this.link.run(async () =>
      fill(element, this.#controls(settings, `${hex}.`, Object.fromEntries(await Promise.all(settings.map(ask))))),
    );
    return settings.length > 0 && element;
  }

  /** @param {string} owner */
  #settings(owner) {
    return this.store.state.editable?.states.filter((setting) => setting.owner === owner) ?? [];
  }

  /**
   * @param {Setting[]} settings
   * @param {string} prefix
   * @param {Record<string, unknown>} values
   */
  #controls(settings, prefix, values) {
    const field = (/** @type {Setting} */ setting) => {
      const set = (/** @type {string} */ value) => this.analysis.edit(`set ${prefix}${setting.name} to ${value}`);
      return h("label", h("span", setting.title), control(setting, values[setting.name], set));
    };
    const [kept, main] = [true, false].map((wanted) => settings.filter((one) => one.bookkeeping === wanted));
    return [
      h("div.fields", main.map(field)),
      kept.length > 0 && h("details", h("summary.note", "More"), h("div.fields", kept.map(field))),
    ];
  }

  /**
   * @param {Schema["Phase"][]} phases
   * @param {Scene} scene
   */
  #phases(phases, { view }) {
    const conditions = h("span.row");
    const options = phases.map(({ title, depth }) =>
      h("option", { selected: title === view.phase.at(-1) }, "\u00a0\u00a0".repeat(depth) + title),
    );
    const list = h("select", { "aria-label": "Phase", onchange: showConditions }, options);
    function showConditions() {
      const now = (/** @type {Setting} */ { name, values }) =>
        String(view.tracks[name] ?? (view.side in values ? view.side : ""));
      const choose = (/** @type {Setting} */ setting) =>
        h(
          "select",
          { name: setting.name },
          Object.entries(setting.values).map(([value, title]) =>
            h("option", { value, selected: value === now(setting) }, title),
          ),
        );
      fill(
        conditions,
        phases[list.selectedIndex].when.map((setting) => h("label", setting.title, " ", choose(setting))),
      );
    }
    const go = () => {
      const fixed = [...conditions.querySelectorAll("select")].map((select) => `${select.name} is ${select.value}`);
      this.analysis.edit(
        `begin at ${phases[list.selectedIndex].name}${fixed.length ? ` when ${fixed.join(" and ")}` : ""}`,
      );
    };
    if (!phases.length) return null;
    showConditions();
    return [h("h3", "Go to a turn and phase"), h("p.row", list, conditions, button("Go there", go))];
  }

  /**
   * With no search, the counters that are off the map.
   * @param {State} state
   * @param {string} search
   */
  #palette({ scene, carried }, search) {
    const { view } = scene;
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const found = view.pieces.filter(({ name, type, attributes, place }) => {
      const text = [name, type, attributes.name, attributes.side && heading(view, String(attributes.side))]
        .join(" ")
        .toLowerCase();
      return words.length ? words.every((word) => text.includes(word)) : place === null || view.boxes.includes(place);
    });
    const pick = (/** @type {string} */ name) => () => this.store.set({ carried: carried === name ? null : name });
    return [
      found
        .slice(0, MOST_COUNTERS)
        .map(({ name }) => counterButton(scene, name, pick(name), { "aria-pressed": String(name === carried) })),
      found.length > MOST_COUNTERS &&
        h("p.note", `And ${found.length - MOST_COUNTERS} more. Type part of a name to find them.`),
      !found.length && h("p.note", words.length ? "No counter matches." : "Every counter is on the map."),
    ];
  }

  /** @param {Scene} scene */
  #steps({ supposed }) {
    const { analysis, link } = this;
    if (!supposed) return null;
    const keep = () => (isHost() ? link.run(() => saveScenario(analysis)) : analysis.export("scenario"));
    return [
      supposed.length > 0 &&
        h(
          "details",
          h("summary", `${supposed.length} so far, the last being `, h("b", supposed.at(-1)?.text)),
          h(
            "ol.steps",
            supposed.map(({ text }) => h("li", coded(text))),
          ),
        ),
      h(
        "p.row.minor",
        button("Save as a scenario", () => keep(), {
          title: "A variant that starts from this position",
        }),
        analysis.isKeepable && button("Make these changes in the game", () => link.run(() => analysis.keep())),
      ),
    ];
  }
}

/**
 * @param {Setting} setting
 * @param {unknown} value
 * @param {(typed: string) => void} set
 */
function control({ sort, values }, value, set) {
  if (sort === "truth") {
    const box = h("input", { type: "checkbox", checked: value === true });
    box.onchange = () => set(box.checked ? "yes" : "no");
    return box;
  }
  if (sort === "number" || sort === "hex") {
    const type = sort === "number" ? "number" : "text";
    const input = h("input", { type, value: String(value ?? "") });
    input.onchange = () => set(input.value.trim() || "nothing");
    return input;
  }
  const held = [value].flat().map(String);
  const options = Object.entries(values).map(([typed, title]) =>
    h("option", { value: typed, selected: held.includes(typed) }, title),
  );
  const list = h(
    "select",
    { multiple: sort === "words" },
    sort === "word" &&
      !held.some((one) => Object.hasOwn(values, one)) &&
      h("option", { value: "nothing", selected: true }, "–"),
    options,
  );
  list.onchange = () => {
    const chosen = [...list.selectedOptions].map((option) => option.value).join(", ");
    set(sort === "words" ? `{${chosen}}` : chosen);
  };
  return list;
}
