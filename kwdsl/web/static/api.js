// The server's calls. A refusal is thrown as an Error that carries the reply's fields.

async function post(name, request, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`v1/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal }).catch(
    () => {
      throw new Error("The server does not answer. Every action that it accepted is saved.");
    },
  );
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({ message: `The server failed (${response.status}).` }));
  throw Object.assign(new Error(), failure);
}

export async function call(name, request = {}) {
  return (await post(name, request)).json();
}

/** Reports each status, and each break. A hidden tab lets go, since a browser allows few connections to one server. */
export async function watch(seat, onStatus, onBreak) {
  let stop;
  document.addEventListener("visibilitychange", () => document.hidden && stop?.abort());
  for (;;) {
    stop = new AbortController();
    try {
      if (!document.hidden) await read(await post("watch", { seat }, stop.signal), onStatus);
    } catch (error) {
      if (!stop.signal.aborted) onBreak(error);
    }
    await new Promise((resolve) => setTimeout(resolve, document.hidden ? 300 : 1500));
  }
}

async function read(response, onStatus) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const events = (rest + part.value).split("\n\n");
    rest = events.pop();
    if (events.length) onStatus(JSON.parse(events.at(-1).slice("data:".length)));
  }
}

export async function download(seat) {
  const file = await call("record", { seat });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file.text], { type: "application/json" }));
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
