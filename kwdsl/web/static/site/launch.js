// The first script of a published site. It is not a module, since a page that is opened as a file cannot load one.

{
  const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  if (location.protocol === "file:") part("as-file").hidden = false;
  else {
    if (parent !== window) parent.postMessage({ kwdsl: "hello" }, "*");
    const [waiting, failed] = [part("waiting"), part("failed")];
    const settings = JSON.parse(part("site").textContent ?? "");
    waiting.hidden = false;
    import(`./${settings.game}/site/main.js`)
      .then(({ launch }) => launch(settings))
      .catch((error) => {
        waiting.hidden = true;
        failed.hidden = false;
        failed.lastElementChild?.append(error.message);
        if (parent !== window) parent.postMessage({ kwdsl: "error", detail: { message: error.message } }, "*");
      });
  }
}
