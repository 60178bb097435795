// The workshop's page: a header, the tabs, and the compiler's problems under them.

/** @import { Tab } from "./bench.js" */
import { refusal } from "../api.js";
import { button, fill, h } from "../dom.js";
import { call } from "./api.js";
import { Bench } from "./bench.js";
import { playButton } from "./playing.js";
import { notices, problems, savingState } from "./status.js";

const grids = () => import("./grids/tab.js");

/**
 * Each tab is a module that is loaded when it is first opened. See `Tab` in bench.js.
 * @type {Record<string, { title: string, module: () => Promise<{ tab: (bench: Bench) => Tab }>, style?: string }>}
 */
const TABS = {
  map: { title: "Map", module: () => import("./map/tab.js"), style: "map/map.css" },

  counters: { title: "Counters", module: async () => ({ tab: (await grids()).counters }), style: "grids/grids.css" },
  tables: { title: "Tables", module: async () => ({ tab: (await grids()).tables }), style: "grids/grids.css" },
  rules: { title: "Rules", module: () => import("./rules/tab.js"), style: "rules/rules.css" },
  scenarios: { title: "Scenarios", module: () => import("./scenarios.js"), style: "scenarios.css" },

  print: { title: "Print", module: () => import("./print/tab.js"), style: "print/print.css" },
};

/** @param {string} name A style sheet in this folder. */
function addStyle(name) {
  const link = h("link", { rel: "stylesheet", href: new URL(name, import.meta.url).href });
  document.head.append(link);
  return new Promise((resolve) => (link.onload = link.onerror = resolve));
}

/**
 * Throws a `Refusal` if the project cannot be opened.
 * @param {URLSearchParams} link `workshop` is the project's id, and `tab` the tab to open.
 */
export async function showWorkshop(link) {
  const opening = call("open_project", { project: link.get("workshop") ?? "" });
  const [project] = await Promise.all([opening, addStyle("workshop.css")]);
  const bench = new Bench(project, link);
  const tabs = new Tabs(bench);
  const title = h("h1");
  bench.store.watch(["project"], ({ project }) => {
    title.textContent = project.title;
    document.title = `${project.title} · Workshop`;
  });
  const header = h(
    "header",
    h("a.home", { href: "./", "aria-label": "Start page" }, "⬡"),
    h("span.pill", "Workshop"),
    title,
    tabs.list,
    savingState(bench),
    playButton(bench, () => tabs.flush()),
  );
  document.body.replaceChildren(h("div.workshop", header, notices(bench), tabs.panels, problems(bench)));
  const asked = link.get("tab") ?? "";
  bench.store.set({ tab: Object.hasOwn(TABS, asked) ? asked : "map" });
  addEventListener("focus", () => bench.look());
  addEventListener("beforeunload", (event) => (bench.store.state.saving || tabs.isDirty()) && event.preventDefault());
  await tabs.shown;
  bench.check();
}

class Tabs {
  /** @type {Map<string, { tab: Tab, version: number }>} With the version of the files that each has seen. */
  #made = new Map();
  #current = "";
  list = h("nav", { role: "tablist", "aria-label": "Parts of the game", onkeydown: (event) => this.#step(event) });
  panels = h("main", { role: "tabpanel" });
  /** Tabs are shown one at a time, in the order that they were asked for. */
  shown = Promise.resolve();

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    const { store } = bench;
    const buttons = Object.entries(TABS).map(([name, { title }]) =>
      button(title, () => store.set({ tab: name }), { role: "tab", "data-tab": name }),
    );
    fill(this.list, buttons);
    store.watch(["tab"], ({ tab }) => {
      for (const one of buttons) {
        one.ariaSelected = String(one.dataset.tab === tab);
        one.tabIndex = one.dataset.tab === tab ? 0 : -1;
      }
      if (tab) this.shown = this.shown.then(() => this.#show(tab));
    });
    bench.onReopened = () => (this.shown = this.shown.then(() => this.#load(this.#current)));
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const names = Object.keys(TABS);
    const index = (names.indexOf(this.bench.store.state.tab) + step + names.length) % names.length;
    this.bench.store.set({ tab: names[index] });
    /** @type {HTMLElement} */ (this.list.children[index]).focus();
  }

  isDirty() {
    return [...this.#made.values()].some(({ tab }) => tab.isDirty?.());
  }

  async flush() {
    await this.#made.get(this.#current)?.tab.flush?.();
    await this.bench.settled();
  }

  /** @param {string} name */
  async #show(name) {
    const { store, link, project } = this.bench;
    if (name !== store.state.tab) return;
    await this.flush();
    const left = this.#made.get(this.#current);
    if (left?.tab.element.isConnected) left.version = store.state.version;
    this.#current = name;
    link.set("workshop", project.id);
    link.set("tab", name);
    history.replaceState(null, "", `#${link}`);
    this.panels.ariaLabel = TABS[name].title;
    const made = this.#made.get(name);
    if (made?.version !== store.state.version) return this.#load(name);
    fill(this.panels, made.tab.element);
    made.tab.resume?.();
  }

  /** @param {string} name */
  async #load(name) {
    const { module, style } = TABS[name];
    let made = this.#made.get(name);
    this.panels.ariaBusy = "true";
    if (!made) {
      fill(this.panels);
      const [{ tab }] = await Promise.all([module(), style && addStyle(style)]);
      this.#made.set(name, (made = { tab: tab(this.bench), version: -1 }));
    }
    fill(this.panels, made.tab.element);
    try {
      await made.tab.load();
    } catch (thrown) {
      const { code, message } = refusal(thrown);
      const advice = "This tab needs rules without errors. Click an error below to mend it.";
      made.version = -1;
      fill(this.panels, h("p.empty", { role: "alert" }, code === "rulebook" ? advice : message));
    } finally {
      this.panels.ariaBusy = "false";
    }
  }
}
