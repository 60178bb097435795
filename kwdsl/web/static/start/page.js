// The start page: the games on offer, the form for the one that is picked, and the saved games.

/** @import { Schema } from "../api.js" */
/** @import { Entrances } from "../workshop/entrances.js" */
import { call } from "../api.js";
import { fill, h, storageKey } from "../dom.js";
import { scrollUpTo } from "../framing.js";
import { editLinks, newGameButton } from "../workshop/entrances.js";
import { importButton } from "../workshop/modules.js";
import { about, choice } from "./parts.js";
import { Picture } from "./pictures.js";
import { SavedGames } from "./saved.js";
import { Setup } from "./setup.js";

/**
 * Throws a `Refusal` if the games cannot be listed.
 * @param {string | null} given The host's key, if the link holds it. It is remembered, and taken out of the address.
 * @param {string | null} wanted The id of a game or a variant to pick.
 * @param {string | null} [scenario] One of its scenarios to pick.
 */
export async function showStart(given, wanted, scenario = null) {
  if (given) localStorage.setItem(storageKey("key"), given);
  history.replaceState(null, "", location.pathname);
  const key = localStorage.getItem(storageKey("key")) ?? "";
  const { games, saved } = await call("catalogue", { key });
  const picked = games.find((game) => [game, ...game.variants].some(({ id }) => id === wanted));
  if (picked) localStorage.setItem(storageKey("game"), picked.id);
  const savedGames = new SavedGames(key);
  const entrances = saved && key ? await editLinks().catch(() => null) : null;
  const masthead = h(
    "div.masthead",
    h("h1", h("img", { src: "icon.svg", alt: "" }), "kwdsl"),
    h("p", "Board wargames with a referee. It keeps the rules, gives the odds, and tells you why."),
    savedGames.shortcut,
    entrances && [newGameButton(), importButton()],
  );
  document.body.replaceChildren(
    h("main.start.lobby", masthead, newGame(key, games, savedGames, entrances, wanted, scenario), savedGames.element),
  );
  savedGames.show(saved);
}

/**
 * @param {string} key
 * @param {Schema["Listed"][]} games
 * @param {SavedGames} savedGames
 * @param {Entrances | null} entrances The ways into the workshop, which only the host has.
 * @param {string | null} wanted
 * @param {string | null} scenario
 */
function newGame(key, games, savedGames, entrances, wanted, scenario) {
  const place = h("div.chosen");
  /** @type {Map<string, Setup>} Each game keeps its form, and so its choices. */
  const forms = new Map();
  const pick = (/** @type {Schema["Listed"]} */ game) => {
    const form =
      forms.get(game.id) ?? new Setup(key, game, () => savedGames.refresh(), entrances, wanted ? [wanted] : []);
    if (scenario && !forms.size) form.prefer(scenario);
    forms.set(game.id, form);
    localStorage.setItem(storageKey("game"), game.id);
    fill(place, form.element);
    form.read();
  };
  const first = games.find((game) => game.id === localStorage.getItem(storageKey("game"))) ?? games[0];
  const cards = games.map((game) => {
    const input = /** @type {const} */ ({ type: "radio", name: "game", value: game.id, checked: game === first });
    const card = choice(input, game.title, about(game), Picture.onceSeen({ key, game: game.id }));
    card.addEventListener("change", () => pick(game));
    // A click on the card, unlike an arrow key, is a wish to see the form, which may be out of sight.
    card.addEventListener("click", (event) => event.detail > 0 && setTimeout(() => reveal(place)));
    return card;
  });
  if (first) pick(first);
  return h(
    "section.offer",
    { "aria-label": "New game" },
    h("fieldset.games", h("legend", "Choose a game"), cards),
    place,
  );
}

/** @param {HTMLElement} element */
function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) scrollUpTo(element);
}
