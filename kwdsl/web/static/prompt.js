// What is awaited and under which rule, with a control for every choice.

import { $, button, capital, fill, h, spaced, titleOf } from "./dom.js";

const FEW_WORDS = 6;
const FEW_PLACES = 12;
const FEW_PIECES = 8;

export function showPrompt(play) {
  const { table, draft } = play;
  const { view, may_act: mayAct, players } = table.snapshot;
  const { decision, outcome } = view;
  const rule = (decision ?? outcome).rule;
  const inner = decision?.occasions.slice(decision.occasions.lastIndexOf(view.phase.at(-1)) + 1).slice(-2) ?? [];
  const where = [...view.phase.slice(inner.length ? -1 : -2), ...inner];
  const waiting = players[decision?.actor] === "bot" ? "The bot is playing…" : "Waiting for the other player…";
  $("prompt").classList.toggle("acting", mayAct);
  fill(
    $("prompt"),
    h("p.where", where.map((title) => capital(spaced(title))).join(" › ")),
    h("h2", { "aria-live": "polite" }, capital(decision?.prompt ?? `${outcome.summary.split(" by rule")[0]}.`)),
    h("p.rule", table.rules.chip(rule), " ", rule.statement),
    table.isPast &&
      h(
        "p.row",
        "This is an earlier position.",
        button("Return to the present", () => table.history.go(null), { class: "primary" }),
      ),
    outcome &&
      h(
        "p.row",
        button("Why?", () => table.explain("outcome", table.at)),
      ),
    decision && !mayAct && !table.isPast && h("p.note", waiting),
    mayAct && (draft.steps.length ? building(play) : starting(play)),
  );
}

const groups = (choices, keyOf) => [...Map.groupBy(choices, keyOf)];

/** "put UNIT on top" as "put … on top". */
function blanked(verb, forms) {
  const fitting = forms
    .map((form) => form.replace(/\b[A-Z][A-Z_\d]*\b/g, "…"))
    .filter((form) => form.startsWith(`${verb} …`));
  return fitting.length === 1 ? fitting[0] : `${verb} …`;
}

function starting(play) {
  const { draft, table } = play;
  const { actor, forms } = table.snapshot.view.decision;
  const take = (choice, label = choice.text) =>
    button(
      capital(spaced(label)),
      table.task(() => play.choose([choice], 0)),
      { "data-choice": choice.text, class: choice.text === "done" && "done" },
    );
  const verbs = draft.verbs.flatMap((verb) => {
    const next = draft.openers.filter((choice) => choice.verb === verb.text);
    const isFew = next.length > 0 && next.length <= FEW_WORDS && next.every((choice) => choice.kind === "word");
    return isFew
      ? next.map((choice) => take(choice, choice.complete ? choice.text : `${choice.text} …`))
      : take(verb, verb.complete ? verb.text : blanked(verb.text, forms));
  });
  const things = draft.openers.filter((choice) => choice.kind !== "word");
  const first = things.filter((choice) => choice.verb === things[0].verb);
  const unlisted = table.snapshot.view.decision.unlisted.filter((form) => form === form.toLowerCase());
  const resign = (action) => confirm(`${capital(action)}: are you sure?`) && table.change("act", { action });
  const luck = actor === "chance" && forms[0].split(" ")[0];
  if (luck)
    verbs.push(
      button(
        `Let the referee ${luck}`,
        table.task(() => table.change("act", { action: luck })),
      ),
    );
  return [
    first.length > 0 && controls(play, first, `${capital(first[0].verb)}: choose`),
    h(
      "p.row",
      verbs,
      unlisted.map((action) =>
        button(
          capital(action),
          table.task(() => resign(action)),
          { class: "quiet" },
        ),
      ),
    ),
  ];
}

function building(play) {
  const { draft, table } = play;
  const { choice, others, next } = draft.steps.at(-1);
  const instead = (other) =>
    table.task(() => play.choose([other, choice, ...others.filter((one) => one !== other)], draft.steps.length - 1));
  return [
    h("p.draft", capital(choice.text), !choice.complete && " …"),
    h(
      "p.row",
      choice.complete &&
        button(
          "Confirm",
          table.task(() => play.confirm()),
          { class: "primary" },
        ),
      button(
        "Back",
        table.task(() => play.back()),
      ),
      draft.steps.length > 1 &&
        button(
          "Cancel",
          table.task(() => play.back(0)),
        ),
      choice.kind === "path" && steering(play),
    ),
    draft.route && h("p.note", `Click where it goes after ${draft.route.via.at(-1)}.`),
    others.length > 0 &&
      h(
        "p.row.others",
        "Or:",
        others.map((other) => button(other.text, instead(other), { "data-choice": other.text })),
      ),
    controls(play, next, "Choose"),
  ];
}

function steering(play) {
  const party = play.draft.chosen(["piece"]);
  const steer = (dropped) => () => (play.draft.steer(dropped), play.show());
  return [
    button("Go on from here", steer()),
    party.length > 1 && party.map((name) => button(`Leave ${name} here`, steer(name))),
  ];
}

function controls(play, choices, lead) {
  const { table, board } = play;
  const { view } = table.snapshot;
  return groups(choices, (choice) => `${choice.kind} ${choice.parameter}`)
    .toReversed()
    .map(([, found]) => {
      const { kind, parameter } = found[0];
      const byWord = groups(found, (choice) => choice.word);
      const pick = (same) => table.task(() => play.choose(same));
      const plain = ([word, same]) =>
        button(titleOf(view, word) + (same[0].cost === null ? "" : ` (${same[0].cost})`), pick(same), {
          "data-choice": same[0].text,
        });
      if (kind === "word") {
        const worded = byWord.flatMap(([word, same]) =>
          same.map((one) => plain([same.length > 1 ? one.text : word, [one]])),
        );
        return h("div.choices", h("p.hint", parameter ? `${lead} the ${spaced(parameter)}.` : `${lead} one.`), worded);
      }
      if (kind === "piece") {
        const counters = byWord.map(([word, same]) =>
          table.counterButton(word, pick(same), { "data-choice": same[0].text }),
        );
        const isOnMap = byWord.every(([word]) => board.centres.has(board.places.get(word)));
        const isAdding = play.draft.last?.parameter === parameter;
        const hint = isAdding ? "Add another, if you wish." : `${lead} a ${isOnMap ? "framed " : ""}counter.`;
        return isOnMap && counters.length > FEW_PIECES
          ? h("details.choices", h("summary.hint", `${hint} (${counters.length})`), counters)
          : h("div.choices", h("p.hint", hint), counters);
      }
      const [hexes, boxes] = [true, false].map((isHex) => byWord.filter(([word]) => board.centres.has(word) === isHex));
      const list =
        hexes.length > FEW_PLACES &&
        h(
          "select",
          { "aria-label": "Hex" },
          hexes.map(([word, same]) =>
            h(
              "option",
              { value: word },
              [word, table.hexes.get(word).name, same[0].cost !== null && `(${same[0].cost})`]
                .filter(Boolean)
                .join(" "),
            ),
          ),
        );
      const hint = hexes.length
        ? `${lead} a lit hex${kind === "path" ? ". Its number is the cost" : ""}.`
        : `${lead} a box.`;
      return h(
        "div.choices",
        h("p.hint", hint),
        list ? [list, button("Choose", () => pick(new Map(hexes).get(list.value))())] : hexes.map(plain),
        boxes.map(plain),
      );
    });
}
