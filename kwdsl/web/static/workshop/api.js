// The workshop's calls. Their types are generated from its own OpenAPI document by `npm run check` in tests/web.

/** @import { components, operations } from "kwdsl-workshop" */
import { Refusal } from "../api.js";
import { storageKey } from "../dom.js";

/** @typedef {components["schemas"]} Schema */
/** @typedef {keyof operations} CallName */
/**
 * @template {CallName} Name
 * @typedef {operations[Name] extends { requestBody: { content: { "application/json": infer Body } } }
 *   ? Partial<Body> : Record<string, unknown>} Request
 */
/**
 * @template {CallName} Name
 * @typedef {operations[Name]["responses"][200] extends { content: { "application/json": infer Body } }
 *   ? Body : Blob} Reply
 */

export const hostKey = () => localStorage.getItem(storageKey("key")) ?? "";

/**
 * Throws a `Refusal`. A call that gives a `Download` resolves to a `Blob`.
 * @template {CallName} Name
 * @param {Name} name
 * @param {Request<Name>} request
 * @param {Blob} [upload] For a call that takes one.
 * @returns {Promise<Reply<Name>>}
 */
export async function call(name, request, upload) {
  const json = JSON.stringify(request);
  const url = `workshop/v1/${name}${upload ? `?request=${encodeURIComponent(json)}` : ""}`;
  const headers = { "Content-Type": upload ? "application/octet-stream" : "application/json", "Kwdsl-Key": hostKey() };
  const offline = () => {
    throw new Refusal("offline", "The server does not answer.");
  };
  const response = await fetch(url, { method: "POST", headers, body: upload ?? json }).catch(offline);
  if (!response.ok) {
    const failure = await response.json().catch(() => null);
    if (!failure?.error) throw new Refusal("server", `The server failed (${response.status}).`);
    throw new Refusal(failure.error, failure.message, failure);
  }
  const isJson = response.headers.get("Content-Type") === "application/json";
  return (isJson ? response.json() : response.blob()).catch(offline);
}
