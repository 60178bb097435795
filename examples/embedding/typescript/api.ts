// The calls, typed by `schema.ts`, which openapi-typescript generates from the server's /openapi.json.

import type { components, operations } from "./schema.js";

export type Schema = components["schemas"];
type CallName = Exclude<keyof operations, "watch" | "events">;
type Request<Name extends CallName | "watch"> = operations[Name]["requestBody"]["content"]["application/json"];
type Reply<Name extends CallName> = operations[Name]["responses"][200]["content"]["application/json"];
type Pushed = operations["watch"]["responses"][200]["content"]["text/event-stream"];

export class Referee {
  constructor(private readonly address: string) {}

  async call<Name extends CallName>(name: Name, request: Request<Name>): Promise<Reply<Name>> {
    return JSON.parse(await (await this.post(name, request)).text());
  }

  /** The game's status: at once, and again whenever it changes. */
  async *watch(request: Request<"watch">): AsyncGenerator<Pushed> {
    const { body } = await this.post("watch", request);
    let unfinished = "";
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length));
    }
  }

  private async post(name: string, request: object): Promise<Response> {
    const headers = { "Content-Type": "application/json" };
    const url = `${this.address.replace(/\/$/, "")}/v1/${name}`;
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
    if (response.ok) return response;
    const failure: Schema["Failure"] = JSON.parse(await response.text());
    throw new Error(`${name} was refused (${failure.error}): ${failure.message}`);
  }
}
