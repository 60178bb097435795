// The start page: the games on offer, the form for the one that is picked, and the saved games.

/** @import { Schema } from "../api.js" */
import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { about, choice } from "./parts.js";
import { Picture } from "./pictures.js";
import { SavedGames } from "./saved.js";
import { Setup } from "./setup.js";

/**
 * Throws a `Refusal` if the games cannot be listed.
 * @param {string | null} given The host's key, if the link holds it. It is remembered, and taken out of the address.
 */
export async function showStart(given) {
  if (given) localStorage.setItem("key", given);
  history.replaceState(null, "", location.pathname);
  const key = localStorage.getItem("key") ?? "";
  const { games, saved } = await call("catalogue", { key });
  const savedGames = new SavedGames(key);
  const masthead = h(
    "div.masthead",
    h("h1", h("img", { src: "icon.svg", alt: "" }), "kwdsl"),
    h("p", "Board wargames with a referee. It keeps the rules, gives the odds, and tells you why."),
    savedGames.shortcut,
  );
  document.body.replaceChildren(h("main.start.lobby", masthead, newGame(key, games, savedGames), savedGames.element));
  savedGames.show(saved);
}

/**
 * @param {string} key
 * @param {Schema["Listed"][]} games
 * @param {SavedGames} savedGames
 */
function newGame(key, games, savedGames) {
  const place = h("div.chosen");
  /** @type {Map<string, Setup>} Each game keeps its form, and so its choices. */
  const forms = new Map();
  const pick = (/** @type {Schema["Listed"]} */ game) => {
    const form = forms.get(game.id) ?? new Setup(key, game, () => savedGames.refresh());
    forms.set(game.id, form);
    localStorage.setItem("game", game.id);
    fill(place, form.element);
    form.read();
  };
  const first = games.find((game) => game.id === localStorage.getItem("game")) ?? games[0];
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
  if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
}
