// Plays one side against the bot through `kwdsl engine`, always taking the first choice.
// Run it as `node client.mjs [GAME] [ACTIONS] [ENGINE ARGUMENTS]`, with kwdsl on the path.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const [game = "ebb-and-flow", most = 5, ...more] = process.argv.slice(2);
const engine = spawn("kwdsl", ["engine", ...more], { stdio: ["pipe", "pipe", "inherit"] });
const replies = createInterface({ input: engine.stdout })[Symbol.asyncIterator]();

async function call(name, request) {
  engine.stdin.write(`${JSON.stringify({ call: name, ...request })}\n`);
  const reply = JSON.parse((await replies.next()).value);
  if (reply.error) throw Object.assign(new Error(reply.message), reply);
  return reply.result;
}

try {
  const [mine, other] = Object.keys((await call("describe", { game })).sides);
  const seat = (await call("create", { game, seed: 1, players: { [other]: "bot" } })).sides[mine];
  for (let played = 0; played < most; played++) {
    const { view, revision } = await call("view", { seat, hexes: false });
    if (view.outcome) {
      console.log(view.outcome.summary);
      break;
    }
    let choice = { text: "" };
    while (!choice.complete) [choice] = (await call("choices", { seat, text: choice.text })).choices;
    const why = await call("why", { seat, question: choice.text });
    console.log(`${view.decision.prompt} ${why.summary} (rule ${why.rules[0].number})`);
    await call("act", { seat, revision, action: choice.text });
  }
} finally {
  engine.stdin.end();
}
