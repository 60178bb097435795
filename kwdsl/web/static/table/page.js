// One seat at one game. This builds the page, and gives each part what it needs.

import { call, watch } from "../api.js";
import { $, fill, h } from "../dom.js";
import { showVisit } from "../workshop/table.js";
import { Analysis, EDITOR } from "./analysis.js";
import { chartsPanel } from "./battle/charts.js";
import { isPlayers, NO_DRAFT } from "./draft.js";
import { keepForecasts } from "./forecasts.js";
import { Journal } from "./journal.js";
import { Link } from "./link.js";
import { Board } from "./map/board.js";
import { Camera } from "./map/camera.js";
import { showMap } from "./map/display.js";
import { allowDragging } from "./map/dragging.js";
import { Geometry } from "./map/geometry.js";
import { RECENT, showOverlays } from "./map/overlays.js";
import { listenToMap, placeAt, showMapTools } from "./map/pointing.js";
import { showPrintedMap } from "./map/printed.js";
import { showFirst } from "./opening.js";
import { boxesPanel, keyPanel, scorePanel, turnPanel } from "./panels/aids.js";
import { showAnswer } from "./panels/answer.js";
import { showQuestionBox } from "./panels/asking.js";
import { showDecision } from "./panels/decision.js";
import { Editor } from "./panels/editor.js";
import { showFight } from "./battle/fight.js";
import { showBanner, showHeader } from "./panels/header.js";
import { logPanel } from "./panels/log.js";
import { showRules } from "./panels/rules.js";
import { showInspector, showTray } from "./panels/stack.js";
import { showStory } from "./panels/story.js";
import { isCramped, showTabs } from "./panels/tabs.js";
import { Play } from "./play.js";
import { Questions } from "./questions.js";
import { Replay, savedPace } from "./replay.js";
import { Session } from "./session.js";
import { sceneOf } from "./state.js";
import { Store } from "./store.js";

/** @import { Schema } from "../api.js" */
/** @import { State } from "./state.js" */

/**
 * @param {Schema["Snapshot"]} snapshot
 * @returns {State}
 */
const firstState = (snapshot) => ({
  scene: sceneOf(snapshot, snapshot.count, null),
  status: snapshot,
  trouble: "",
  isChanging: false,
  isLookingBack: false,
  isReplaying: false,
  isPaused: false,
  pace: savedPace(),
  menu: null,
  joiners: [],
  draft: NO_DRAFT,
  verdict: null,
  forecasts: new Map(),
  planned: null,
  fought: null,
  answer: null,
  pointed: null,
  focus: null,
  tray: null,
  cursor: null,
  isInspecting: false,
  carried: null,
  editable: null,
  log: [],
  supposedLog: [],
  overlays: [RECENT],
  tab: isCramped() ? null : snapshot.count > 1 ? "Log" : "Score",
  ruleQuery: "",
});

/**
 * @param {string} seat
 * @param {URLSearchParams} fragment The link's, which may say what to show first.
 */
export async function showTable(seat, fragment) {
  const [layers, snapshot] = await Promise.all([call("board", { seat }), call("view", { seat, drawing: true })]);
  document.body.replaceChildren(/** @type {HTMLTemplateElement} */ ($("table")).content.cloneNode(true));
  const store = new Store(firstState(snapshot));
  const link = new Link(seat, store);
  const geometry = new Geometry(layers, snapshot.view);
  const session = new Session(store, link);
  const questions = new Questions(store, link);
  const analysis = new Analysis(store, link, session, questions);
  const act = (/** @type {string} */ action) => (store.state.scene.supposed ? analysis : session).act(action);
  const play = new Play(store, link, geometry, questions, act);
  const journal = new Journal(store, link);
  const replay = new Replay(store, link, session, journal);
  const editor = new Editor(store, link, analysis);
  keepForecasts(store, link);

  const put = (/** @type {string} */ piece, /** @type {string} */ place) => analysis.edit(`place ${piece} in ${place}`);
  const card = (/** @type {string} */ subject) => questions.card(subject);
  const ask = (/** @type {string[]} */ texts) => questions.ask(texts);
  /**
   * @param {string} place
   * @param {string} [piece]
   */
  function click(place, piece) {
    const { carried } = store.state;
    if (geometry.has(place)) store.set({ cursor: place });
    if (carried && !piece) put(carried, place);
    else play.gesture(() => play.click(place, piece));
  }
  /** @param {string} place */
  function inspect(place) {
    const stack = store.state.scene.stacks.get(place) ?? [];
    store.set({ cursor: place });
    card(stack[0] ?? place);
  }
  function undo() {
    if (isPlayers(store.state.draft)) play.gesture(() => play.cancel());
    else play.gesture(() => (store.state.scene.supposed ? analysis : session).undo());
  }

  const board = new Board($("map"), geometry, layers.base);
  const camera = new Camera($("map"), board.look.bind(board), geometry.bounds, (event) => {
    const place = placeAt(camera, geometry, event);
    if (place) click(place);
  });
  const isBefore = (/** @type {string | null} */ place, /** @type {number} */ axis) =>
    geometry.points([place]).some((point) => point[axis] < [camera.x, camera.y][axis]);

  showHeader({ title: $("title"), tools: $("tools"), tracks: $("tracks") }, store, { link, analysis, questions, undo });
  showQuestionBox($("asking"), store, { link, questions, geometry });
  showBanner($("banner"), store, { link, session });
  showDecision($("decision"), store, { play, questions, geometry, toPresent: () => link.run(() => replay.skip()) });
  showFight($("battle"), store, questions);
  showStory($("story"), store, { link, session, replay, questions });
  showTray($("tray"), store, { pick: click, card, isHigh: (place) => isBefore(place, 1) });
  showInspector($("inspector"), store, snapshot.view, (place) => geometry.label(place));
  const isOnLeft = (/** @type {string | null} */ place) => isBefore(place, 0);
  showAnswer($("answer"), {
    store,
    play,
    questions,
    analysis,
    geometry,
    isOnLeft,
    editor: (subject) => editor.fields(subject),
  });

  const wasOpen = new Map();
  showTabs($("tabs"), $("panels"), store, [
    { name: EDITOR, mount: (element) => editor.mount(element), isOffered: ({ scene }) => scene.supposed !== null },
    {
      name: "Log",
      keys: ["log", "isReplaying"],
      draw: logPanel(store, { link, session, journal, questions }),
      growsDown: true,
    },
    { name: "Score", draw: ({ scene }) => scorePanel(scene, ask) },
    { name: "Turn", draw: ({ scene }) => turnPanel(scene, ask) },
    { name: "Boxes", draw: ({ scene }) => boxesPanel(scene, { pick: click, card, wasOpen }) },
    {
      name: "Charts",
      mount: (element) => link.run(async () => fill(element, chartsPanel((await link.call("charts", {})).charts))),
    },
    { name: "Map", mount: mapTab },
    { name: "Rules", mount: (element) => showRules(element, store, link) },
  ]);
  /** @param {HTMLElement} element */
  function mapTab(element) {
    const [printed, overlays, key] = [h("div"), h("div"), h("div")];
    fill(element, h("h3", "Overlays"), printed, overlays, key);
    showPrintedMap(printed, link, board);
    showOverlays(overlays, store, link, board);
    store.watch(["tab", "scene"], ({ tab, scene }) => tab === "Map" && fill(key, keyPanel(scene)));
  }

  showMap(store, board, camera);
  showMapTools($("zoom"), store, camera);
  listenToMap(store, camera, geometry, { click, inspect });
  allowDragging(store, camera, geometry, put);
  addEventListener("contextmenu", (event) => {
    const piece = /** @type {Element} */ (event.target).closest("button[data-piece]")?.getAttribute("data-piece");
    if (piece) (event.preventDefault(), card(piece));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || document.querySelector("dialog[open]")) return;
    if (store.state.answer) questions.show(null);
    else if (store.state.carried) store.set({ carried: null });
    else play.gesture(() => play.cancel());
  });

  // The server's first card takes several times as long as the rest, so one is asked for before the player clicks.
  const [sample] = snapshot.view.pieces.filter((piece) => geometry.has(piece.place));
  if (sample) link.background(() => link.call("why", { question: sample.name }));
  showVisit($("tools"), link, questions);
  link.run(() => showFirst(fragment, { store, link, session, analysis, questions, geometry, camera }));
  // Once the link is withdrawn, loading the page again shows why, and nothing of the game.
  watch(
    seat,
    (status) => store.set({ status, trouble: "" }),
    (error) => (error.code === "denied" ? location.reload() : store.set({ trouble: error.message })),
  );
}
