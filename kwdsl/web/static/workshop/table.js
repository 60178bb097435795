// The ways into the workshop from a table. Only the host's browser has them.

/** @import { Schema } from "../api.js" */
/** @import { Analysis } from "../table/analysis.js" */
/** @import { Link } from "../table/link.js" */
/** @import { Questions } from "../table/questions.js" */
import { site } from "../api.js";
import { button, h, ruleLabel } from "../dom.js";
import { call, hostKey } from "./api.js";
import { field, formDialog, nameInput, workshopLink } from "./entrances.js";
import { arrivals, boards, origins, trials } from "./visits.js";

export const isHost = () => window === top && !site && hostKey() !== "";

/**
 * @param {Link} link
 * @param {number} [at] If it is not the position on show.
 */
function momentOf({ seat, store }, at) {
  const { scene } = store.state;
  const suppose = at === undefined ? (scene.supposed ?? []).map((step) => step.text) : [];
  return { seat, at: at ?? scene.at, suppose };
}

/**
 * The controls that choose a project for this table's game, or name a new variant.
 * @param {Link} link
 * @param {string} suggested A name for a new variant.
 */
async function destination({ seat }, suggested) {
  const { base, projects } = await call("destinations", { seat });
  const preferred = (trials.get(seat) ?? boards.get(seat))?.project ?? projects.find((one) => one.is_in_play)?.id;
  const list = h(
    "select",
    new Option("A new variant", ""),
    projects.map(({ id, title }) => h("option", { value: id, selected: id === preferred }, title)),
  );
  const name = nameInput(suggested);
  const naming = field("The variant's name", name);
  (list.onchange = () => (naming.hidden = name.disabled = list.value !== ""))();
  return {
    fields: [projects.length > 0 && field("Put it in", list), naming],
    /** A new variant is made only once, even if what follows is refused and tried again. */
    async project() {
      if (list.value) return call("open_project", { project: list.value });
      const made = await call("new_variant", { title: name.value, base });
      list.append(h("option", { value: made.id, selected: true }, made.title));
      return made;
    },
  };
}

/**
 * @param {Link} link
 * @param {Schema["Rule"]} rule
 */
export function changeThis(link, rule) {
  const open = async () => {
    // The question that led here is asked again under the changed rule.
    let { answer } = link.store.state;
    while (answer?.previous) answer = answer.previous;
    const [first] = answer?.explanations ?? [];
    const [question, at] = [first?.reading || first?.question || "", answer?.at];
    const where = await destination(link, "House rules");
    const about = [h("q", rule.statement), " You can edit its figures or repeal it. This game stays as it is."];
    formDialog(`Change rule ${ruleLabel(rule)}`, about, where.fields, "Open the workshop", async () => {
      const { id } = await where.project();
      origins.set(id, { moment: momentOf(link, at), question });
      location.assign(workshopLink(id, { tab: "rules", rule: `${rule.number} ${rule.name}`.trim() }));
    });
  };
  const onclick = (/** @type {Event} */ event) => (event.preventDefault(), link.run(open));
  const attributes = { class: "further", "aria-label": `Change this: rule ${ruleLabel(rule)}` };
  return (
    isHost() && rule.source !== "doctrine" && rule.number !== "Trial" && button("Change this", onclick, attributes)
  );
}

/** @param {Analysis} analysis */
export async function saveScenario(analysis) {
  const { link } = analysis;
  const board = boards.get(link.seat);
  /** @param {{ id: string, stamps: Record<string, string> }} project @param {{ title: string, name?: string }} named */
  const keep = async ({ id, stamps }, named) => {
    const saved = await call("keep_position", { project: id, seen: stamps, moment: momentOf(link), ...named });
    arrivals.set(id, { name: saved.name, notes: saved.notes });
    location.assign(workshopLink(id, { tab: "scenarios" }));
  };
  if (board?.scenario) {
    const about = `This position becomes the set-up of ${board.scenario.replaceAll("-", " ")}, in place of the old one.`;
    return formDialog("Save the set-up", about, null, "Save it", async () =>
      keep(await call("open_project", { project: board.project }), { title: "", name: board.scenario }),
    );
  }
  const [title, where] = [nameInput(""), await destination(link, "My scenarios")];
  const download = button("Download it as a file instead", () => analysis.export("scenario"), { class: "link" });
  const about = "It will be offered on the start page. Next you can give it a last turn and reinforcements.";
  formDialog("Save as a scenario", about, [field("Title", title), where.fields, download], "Save it", async () =>
    keep(await where.project(), { title: title.value }),
  );
}

/**
 * On a table that the workshop has opened: the way back, and once, the question that the trial is about.
 * @param {HTMLElement} tools
 * @param {Link} link
 * @param {Questions} questions
 */
export function showVisit(tools, { seat }, questions) {
  const [trial, board] = [trials.get(seat), boards.get(seat)];
  const project = (trial ?? board)?.project;
  if (!project) return;
  const back = workshopLink(project, { tab: trial ? "rules" : "scenarios" });
  tools.prepend(button("Workshop", () => location.assign(back), { title: "Back to the workshop" }));
  if (trial?.question) questions.ask([trial.question], { remark: trial.notes.join(" ") });
  if (trial) trials.set(seat, { ...trial, question: "" });
}
