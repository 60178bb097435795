// The Rules tab: the project's files as text, the rule that is being changed, and what comes of it.

/** @import { Bench, Tab } from "../bench.js" */
/** @import { Subject } from "./card.js" */
import { Refusal, refusal } from "../../api.js";
import { button, fill, h } from "../../dom.js";
import { oneAtATime } from "../../start/parts.js";
import { origins, trials } from "../visits.js";
import { ruleCard } from "./card.js";
import { Editor } from "./editor.js";
import { changesList, finder, outcomesList } from "./reports.js";

const SAVE_DELAY_MS = 700;

/** @param {Bench} bench */
export const tab = (bench) => new Rules(bench);

/** @param {Refusal} refused */
const excuse = ({ code, message }) => h("p.note", code === "rulebook" ? "This needs rules without errors." : message);

/** @implements {Tab} */
class Rules {
  #file = "";
  /** The file's text as it was last read, or sent to be saved. */
  #kept = "";
  #timer = 0;
  /** @type {Subject | null} */
  #subject = null;
  /** The version of the files that the reports are about. */
  #reported = -1;
  #reporting = Promise.resolve();

  #editor = new Editor(() => (this.#saveSoon(), this.#showCard()));
  /** @type {HTMLSelectElement} */
  #files = h("select", { "aria-label": "File", onchange: () => this.#attempt(() => this.#open(this.#files.value)) });
  #card = h("div");
  #rescued = h("div");
  #changes = h("div.report");
  #examples = h("div.report");

  /** @param {Bench} bench */
  constructor(bench) {
    this.bench = bench;
    const isVariant = bench.project.kind === "variant";
    const runAll = oneAtATime(() => this.#runExamples(false));
    this.element = h(
      "div.rules",
      h(
        "section",
        this.#trial(),
        this.#card,
        this.#rescued,
        h("label.file", "File ", this.#files),
        this.#editor.element,
      ),
      h(
        "aside",
        finder(bench, (label) => this.#change(label, "edit")),
        isVariant && h("section", { "aria-label": "Changes" }, h("h3", "What this variant changes"), this.#changes),
        h(
          "section",
          { "aria-label": "Examples" },
          h("h3", "Examples"),
          this.#examples,
          isVariant && button("Run the game's examples too", runAll),
        ),
      ),
    );
    bench.store.watch(["findings", "isChecking", "tab"], () => (this.#mark(), this.#report()));
    bench.store.watch(["spot"], () => this.#file && this.element.isConnected && this.#attempt(() => this.#visit()));
  }

  async load() {
    const { link, project } = this.bench;
    if (this.isDirty()) this.#rescue();
    await this.#read(this.#names.includes(this.#file) ? this.#file : project.main);
    const label = link.get("rule");
    link.delete("rule");
    history.replaceState(null, "", `#${link}`);
    if (label) await this.#change(label, "edit");
    await this.#visit();
  }

  /** Called when the tab is shown again with nothing to load. */
  resume() {
    this.#attempt(() => this.#visit());
    this.#report();
  }

  isDirty() {
    return this.#editor.text !== this.#kept;
  }

  async flush() {
    clearTimeout(this.#timer);
    this.bench.store.set({ isTyping: false });
    if (!this.isDirty()) return;
    const [before, text] = [this.#kept, this.#editor.text];
    this.#kept = text;
    const reply = await this.bench.save("write_files", { texts: { [this.#file]: text } });
    if (reply instanceof Refusal && this.#kept === text) this.#kept = before;
  }

  #saveSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), SAVE_DELAY_MS);
    this.bench.store.set({ isTyping: true });
  }

  /** @param {() => Promise<unknown>} work */
  #attempt(work) {
    return work().catch((thrown) => this.bench.store.set({ failure: refusal(thrown) }));
  }

  get #names() {
    const files = Object.entries(this.bench.project.stamps).filter(
      ([name, stamp]) => stamp && /\.(kw|[ct]sv)$/i.test(name),
    );
    return files.map(([name]) => name).sort((a, b) => +b.endsWith(".kw") - +a.endsWith(".kw") || a.localeCompare(b));
  }

  /** Text that could not be saved is about to be replaced by the file's, so it is kept in sight. */
  #rescue() {
    const summary = h("summary", `Your text of ${this.#file} that could not be saved`);
    this.#rescued.append(h("details.rescued", { open: true }, summary, h("pre", this.#editor.text)));
  }

  /** @param {string} name */
  async #open(name) {
    await this.flush();
    if (this.isDirty()) this.#files.value = this.#file;
    else await this.#read(name);
  }

  /** @param {string} name */
  async #read(name) {
    const { text } = await this.bench.ask("read_file", { name });
    [this.#file, this.#kept, this.#editor.text] = [name, text, text];
    fill(
      this.#files,
      this.#names.map((one) => h("option", { selected: one === name }, one)),
    );
    this.#mark();
    this.#showCard();
  }

  /** Shows the line that another part of the page has asked for. */
  async #visit() {
    const { store } = this.bench;
    const { spot } = store.state;
    if (!spot) return;
    store.set({ spot: null });
    if (spot.file !== this.#file) await this.#open(spot.file);
    this.#editor.goTo(spot.line, true);
  }

  /**
   * @param {string} label
   * @param {"edit" | "repeal" | "restore"} way
   */
  async #change(label, way) {
    await this.flush();
    if (this.isDirty()) return;
    this.element.inert = true;
    const reply = await this.bench.save("change_rule", { label, way });
    if (!(reply instanceof Refusal)) {
      this.#subject = way === "restore" ? null : { label, statement: reply.statement, sources: reply.sources };
      await this.#attempt(() => this.#read(reply.file));
      this.#editor.goTo(reply.line, false);
    }
    this.element.inert = false;
    this.#card.querySelector(".figures")?.querySelector("input")?.select();
  }

  #showCard() {
    const subject = this.#subject;
    const tools = {
      text: () => this.#editor.text,
      setText: (/** @type {string} */ text) => ((this.#editor.text = text), this.#saveSoon()),
      change: (/** @type {"edit" | "repeal" | "restore"} */ way) => subject && this.#change(subject.label, way),
      open: (/** @type {string} */ label) => this.#change(label, "edit"),
      close: () => ((this.#subject = null), this.#showCard()),
    };
    fill(this.#card, subject && ruleCard(subject, tools));
  }

  #mark() {
    const own = this.bench.store.state.findings?.filter((one) => one.own_file === this.#file) ?? [];
    this.#editor.mark(own.map((one) => one.diagnostic));
  }

  /** The reports cost compilations, so they wait for a check that finds no error, and for the tab to be on show. */
  #report() {
    const { isChecking, findings, tab, version } = this.bench.store.state;
    for (const report of [this.#changes, this.#examples])
      report.ariaBusy = String(isChecking || version !== this.#reported);
    if (isChecking || tab !== "rules" || version === this.#reported) return;
    if (findings?.some((one) => one.diagnostic.severity === "error")) return;
    this.#reporting = this.#reporting.then(async () => {
      if (version !== this.bench.store.state.version || version === this.#reported) return;
      this.#reported = version;
      if (this.bench.project.kind === "variant") {
        const changes = await this.bench.ask("list_changes").catch(refusal);
        const open = (/** @type {string} */ label) => this.#change(label, "edit");
        fill(this.#changes, changes instanceof Refusal ? excuse(changes) : changesList(changes, open));
        this.#changes.ariaBusy = "false";
      }
      await this.#runExamples(true);
    });
  }

  /** @param {boolean} own */
  async #runExamples(own) {
    await this.flush();
    if (!own) fill(this.#examples, h("p.note", "Running every example. A large game takes a minute or two."));
    const reply = await this.bench.ask("test_project", { own }).catch(refusal);
    const none = own ? "There are none of your own yet." : "There are none.";
    if (reply instanceof Refusal) fill(this.#examples, excuse(reply));
    else if (reply.outcomes.length) fill(this.#examples, outcomesList(this.bench, reply.outcomes));
    else
      fill(this.#examples, h("p.note", `${none} An example is a position with the answer that the rules should give.`));
    this.#examples.ariaBusy = "false";
  }

  /** The way back to the position at which a change was asked for. */
  #trial() {
    const { bench } = this;
    const origin = origins.get(bench.project.id);
    if (!origin) return null;
    const tryIt = button(
      "Try it",
      oneAtATime(() => this.#attempt(start)),
      { class: "primary" },
    );
    const start = async () => {
      await this.flush();
      if (this.isDirty()) return;
      tryIt.textContent = "Setting up…";
      const asking = bench.ask("try_rules", { moment: origin.moment });
      const { seat, notes } = await asking.finally(() => (tryIt.textContent = "Try it"));
      trials.set(seat, { project: bench.project.id, label: this.#subject?.label, question: origin.question, notes });
      location.assign(`#seat=${seat}`);
    };
    const asked = origin.question && [" and asks again about ", h("b", origin.question)];
    return h(
      "div.row.trial",
      tryIt,
      h("p", "It opens a copy of your position under these rules", asked, "."),
      h("a", { href: `#seat=${origin.moment.seat}` }, "Back to the game"),
    );
  }
}
