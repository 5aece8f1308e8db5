// Reports what a person does, each time with the page as it was just before. It shares a closure with
// tools/browser/page/settle.js and snapshot.js. A password's text never leaves the page.

function pageNow() {
  const nodes = [];
  [elements, roots] = [new Map(), []];
  if (document.documentElement) visit(document.documentElement, -1, false, nodes);
  return nodes;
}

function report(kind, element, text = "", withPage = true) {
  const { toJSON } = Array.prototype; // Prototype.js would encode arrays twice.
  if (toJSON) delete Array.prototype.toJSON;
  const nodes = withPage ? pageNow() : null;
  const message = stringify({ kind, document: documentKey, id: element ? idOf(element) : 0, text, nodes });
  if (toJSON) Array.prototype.toJSON = toJSON;
  window.__parkmendReport(message);
}

let typingIn = null;
const wasSecret = new WeakSet(); // A "show password" button turns the field into a plain one.
const isField = (element) =>
  element.isContentEditable ||
  element.matches("textarea, input:not([type=button], [type=submit], [type=image], [type=radio], [type=checkbox])");

function on(type, handle) {
  addEventListener(type, (event) => {
    const [element] = event.composedPath();
    if (element instanceof Element) handle(element, event);
  }, true);
}

function press(kind, element) {
  typingIn = null;
  report(kind, element);
}

on("pointerdown", (element, event) => {
  if (event.isTrusted && event.button === 0) press("click", element.closest("svg") || element);
});
on("keydown", (element, event) => {
  if (!event.isTrusted || event.repeat || element.matches("body, select, textarea")) return;
  if (event.key === "Enter") press(isField(element) ? "enter" : "click", element);
  else if (event.key === " " && !isField(element)) press("click", element);
});
on("focusin", (element) => element.type === "password" && wasSecret.add(element));
on("input", (element, event) => {
  if (!event.isTrusted || !isField(element)) return;
  const secret = element.type === "password" || wasSecret.has(element);
  const text = secret ? "" : (element.value ?? element.textContent).slice(0, 300);
  report(secret ? "password" : "type", element, text, typingIn !== element);
  typingIn = element;
});
on("change", (element) => {
  if (element.localName === "select" && element.selectedOptions[0]) press("select", element.selectedOptions[0]);
});

let showing = null;
function showSoon() {
  showing ??= later(() => ((showing = null), report("page")), 100);
}
addEventListener("load", showSoon);
new MutationObserver(showSoon).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });

Object.defineProperty(window, "__parkmend", { value: Object.freeze({ idOf, pageNow }) });
