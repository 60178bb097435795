// The start page: a new game, the saved ones, and the seats of each.

import { call, download, upload } from "./api.js";
import { button, capital, fill, h, spaced } from "./dom.js";

const PLAYERS = { here: "Here", link: "By link", bot: "A bot (plays at random)" };
const problem = h("pre.error", { role: "alert" });
const seating = h("dialog", { "aria-label": "Seats" });
let key;

const attempt = (work) => async (event) => {
  problem.textContent = "";
  try {
    await work(event);
  } catch (error) {
    seating.close();
    problem.textContent = error.message;
    problem.scrollIntoView({ block: "nearest" });
  }
};
const linkTo = (seat) => `${location.origin}${location.pathname}#seat=${seat}`;
const remembered = () => JSON.parse(localStorage.getItem("saved") ?? "[]");

export async function showStart(given) {
  if (given) localStorage.setItem("key", given);
  history.replaceState(null, "", location.pathname);
  key = localStorage.getItem("key") ?? "";
  const { games, saved } = await call("catalogue", { key });
  const intro = h("p.lead", "A referee for board wargames. Click anything, and it tells you why.");
  const columns = h("div.columns", newGame(games), savedGames(saved));
  document.body.replaceChildren(h("main.start", h("h1", "⬡ kwdsl"), intro, problem, columns, seating));
}

function tick(type, name, value, checked, title, note) {
  const input = h("input", { type, name, value, checked });
  return h("label.tick", input, h("span", h("b", title), note && h("small", note)));
}

/** The first fault of a game or a variant that cannot be read. */
function faultOf({ diagnostics: [fault] }) {
  return fault && h("span.fault", `${fault.file}:${fault.line}:${fault.column}: ${fault.message} ${fault.help}`);
}

function playerSelect(side, title, chosen) {
  const options = Object.entries(PLAYERS).map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return h("label.field", h("b", title), h("select", { name: `player:${side}`, "aria-label": title }, options));
}

function optionControl([name, { description, choices }]) {
  if (typeof choices[0] === "boolean")
    return tick("checkbox", `option:${name}`, "yes", false, capital(spaced(name)), description);
  const select = h(
    "select",
    { name: `option:${name}` },
    choices.map((value) => h("option", { value }, spaced(value))),
  );
  return h("label.field", h("span", h("b", capital(spaced(name))), h("small", description)), select);
}

function prefixed(form, prefix) {
  const entries = [...new FormData(form)].filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(entries.map(([name, value]) => [name.slice(prefix.length), value]));
}

function newGame(games) {
  const [variants, settings] = [h("div"), h("div")];
  const list = games.map((game, index) => tick("radio", "game", game.id, index === 0, game.title, faultOf(game)));
  const form = h("form.card", h("h2", "New game"), h("fieldset", h("legend", "Game"), list), variants, settings);
  const chosen = () => ({ key, game: new FormData(form).get("game"), variants: new FormData(form).getAll("variant") });

  const describe = attempt(async () => {
    const asked = chosen();
    fill(settings, h("p.note", "Reading the rules…"));
    const book = await call("describe", asked).catch((error) => {
      fill(settings, button("Try again", describe));
      throw error;
    });
    if (JSON.stringify(asked) === JSON.stringify(chosen())) fill(settings, settingsOf(book));
  });
  const listVariants = () => {
    const offered = games.find((game) => game.id === chosen().game).variants;
    const ticks = offered.map((variant) =>
      tick("checkbox", "variant", variant.id, false, variant.title, faultOf(variant) ?? variant.id),
    );
    fill(variants, ticks.length > 0 && h("fieldset", h("legend", "Variants"), ticks));
  };
  form.addEventListener("change", ({ target }) => {
    if (target.name === "game") listVariants();
    if (target.name === "game" || target.name === "variant") describe();
  });
  form.addEventListener(
    "submit",
    attempt(async (event) => {
      event.preventDefault();
      const data = new FormData(form);
      event.submitter.disabled = true;
      const seats = await call("create", {
        ...chosen(),
        scenario: data.get("scenario"),
        options: prefixed(form, "option:"),
        players: prefixed(form, "player:"),
        dice: data.get("dice") ?? "auto",
      }).finally(() => (event.submitter.disabled = false));
      remember(seats);
      resume(seats);
    }),
  );
  listVariants();
  describe();
  return form;
}

function settingsOf(book) {
  const scenarios = Object.entries(book.scenarios).map(([name, text], index) =>
    tick("radio", "scenario", name, index === 0, capital(name.replaceAll("-", " ")), text),
  );
  const dice = tick("checkbox", "dice", "manual", false, "Roll real dice", "The players enter each result.");
  return [
    h("fieldset", h("legend", "Scenario"), scenarios),
    h(
      "fieldset",
      h("legend", "Who plays"),
      Object.entries(book.sides).map(([side, title]) => playerSelect(side, title)),
    ),
    h("details", h("summary", "Options"), Object.entries(book.options).map(optionControl), dice),
    h("button.primary", { type: "submit" }, "Start the game"),
  ];
}

function remember({ name, referee }) {
  localStorage.setItem(
    "saved",
    JSON.stringify([{ name, referee }, ...remembered().filter((one) => one.name !== name)]),
  );
}

const ownSeat = (seats) => (Object.values(seats.players).includes("here") ? seats.here : seats.referee);

/** The referee's seat sees every secret, so the host is led to it only when no person plays. */
function waysIn(seats) {
  const linked = Object.keys(seats.players).filter((side) => seats.players[side] === "link");
  if (!linked.length || Object.values(seats.players).includes("here"))
    return h("a.primary", { href: linkTo(ownSeat(seats)) }, "Go to the table");
  return [
    h("b", "Which side do you play?"),
    linked.map((side) => h("a.primary", { href: linkTo(seats.sides[side]) }, seats.titles[side])),
  ];
}

function resume(seats) {
  if (Object.values(seats.players).includes("link")) showSeats(seats);
  else location.assign(linkTo(ownSeat(seats)));
}

function showSeats(seats) {
  const change = async (request) => {
    const changed = await call("seats", { seat: seats.referee, ...request });
    if (changed.referee !== seats.referee) remember(changed);
    showSeats(changed);
  };
  const shared = (title, seat) => {
    const input = h("input", {
      readonly: true,
      value: linkTo(seat),
      "aria-label": `Link for ${title}`,
      onfocus: () => input.select(),
    });
    const copy = button("Copy", () => (input.focus(), navigator.clipboard?.writeText(input.value)));
    const withdraw = attempt(async () => {
      if (confirm(`Replace the link for ${title}? The old one stops working at once.`))
        await change({ withdraw: [seat] });
    });
    const replace = button("Replace", withdraw, { "aria-label": `Replace ${title}'s link` });
    return h("div.link", input, copy, replace, h("a", { href: input.value, target: "_blank" }, "Open"));
  };
  const sides = Object.entries(seats.players).map(([side, player]) => [
    playerSelect(side, seats.titles[side], player),
    player === "link" && shared(seats.titles[side], seats.sides[side]),
  ]);
  const reassign = attempt(() => change({ players: prefixed(form, "player:") }));
  const form = h("form", { onchange: reassign }, sides);
  fill(
    seating,
    h("h2", seats.title),
    h(
      "p.note",
      "Whoever has a side's link plays it, and sees only what it may know. Taking the side back withdraws its link.",
    ),
    form,
    h("p", h("b", "Referee"), h("small", "Sees every secret, and can download the record.")),
    shared("the referee", seats.referee),
    h(
      "p.row",
      waysIn(seats),
      button("Close", () => location.reload()),
    ),
  );
  if (!seating.open) seating.showModal();
}

function savedGames(saved) {
  const withSeats = (game, then) => attempt(async () => then(await call("seats", { seat: game.referee })));
  const rows = (saved ?? remembered()).map((game) =>
    h(
      "li",
      h("b", game.name),
      h(
        "span.row",
        button("Resume", withSeats(game, resume)),
        button("Seats", withSeats(game, showSeats)),
        button(
          "Download",
          attempt(() => download(game.referee)),
        ),
      ),
    ),
  );
  const onFile = attempt(async ({ target }) => {
    const seats = await upload(key, target.files[0]).finally(() => (target.value = ""));
    remember(seats);
    showSeats(seats);
  });
  return h(
    "section.card",
    h("h2", "Saved games"),
    rows.length ? h("ul.saved", rows) : h("p.note", "None yet. Every action is saved as it is made."),
    !saved && h("p.note", "These were started in this browser. The link that “kwdsl serve” printed lists them all."),
    h("label", h("b", "Upload a record"), h("input", { type: "file", accept: ".json", onchange: onFile })),
  );
}
