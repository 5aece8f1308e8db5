// Aiming and typing. Each call checks that its element is still the one that the snapshot showed.

let expected = null;
let missed = false;

// The page can move between the aim and the click. A press that lands elsewhere is swallowed.
for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
  addEventListener(type, (event) => {
    if (!expected || !event.isTrusted) return;
    const starts = type === "pointerdown";
    if (starts) missed = !event.composedPath().includes(expected);
    if (missed || (expected.isConnected && !event.composedPath().includes(expected))) {
      event.stopImmediatePropagation();
      event.preventDefault();
    }
    if (type === "click") expected = null;
  }, true);
}

function takeMiss() {
  const was = missed;
  [expected, missed] = [null, false];
  return was;
}

function live({ key, id }) {
  const element = elements.get(id);
  if (key !== documentKey || !element?.isConnected || leaving) return null;
  timesSet.clear();
  actedAt = performance.now();
  return element;
}

function freePoint(element) {
  let cover = null;
  // A backdrop is pressed beside its dialog.
  if (element.offsetWidth >= innerWidth - 20 && elementAt(4, 4) === element) return { x: 4, y: 4 };
  for (const box of element.getClientRects()) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const [across, down] of [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.15], [0.5, 0.85]]) {
      const [x, y] = [left + width * across, top + height * down];
      const hit = elementAt(x, y);
      if (!isWithin(hit, element)) {
        cover ||= hit;
        continue;
      }
      // A row's middle can be another control, such as its delete button.
      const inner = hit.closest("a[href], button, input, select, [role=button]");
      if (!inner || inner === element || !isWithin(inner, element)) return { x, y };
    }
  }
  return { cover: cover ? idOf(cover) : 0, passive: !cover || isWithin(element, cover) };
}

function aim(target) {
  const element = live(target);
  if (!element) return null;
  let point = freePoint(element);
  if (point.x === undefined) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    point = freePoint(element);
  }
  if (point.x !== undefined && target.press) [expected, missed] = [element, false];
  return point;
}

// Turns a point in a frame into a point in the page that holds it.
function through({ x, y, ...target }) {
  const frame = live(target);
  if (!frame) return null;
  const style = getComputedStyle(frame);
  const box = frame.getBoundingClientRect();
  x += box.left + frame.clientLeft + parseFloat(style.paddingLeft);
  y += box.top + frame.clientTop + parseFloat(style.paddingTop);
  if (y < 0 || y >= innerHeight || x < 0 || x >= innerWidth) {
    const [fromX, fromY] = [scrollX, scrollY];
    scrollBy({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
    [x, y] = [x - scrollX + fromX, y - scrollY + fromY];
  }
  const hit = elementAt(x, y);
  return hit === frame ? { x, y } : { cover: hit ? idOf(hit) : 0, passive: false };
}

function announce(element, ...types) {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

function focus(target) {
  const element = live(target);
  element?.focus();
  return element?.getRootNode().activeElement === element;
}

// "same" spares the caller a look: nothing but the field's value has changed.
async function fill({ text, secret, since, options, ...target }) {
  const element = live(target);
  if (!element || (secret && element.type !== "password")) return false;
  const typed = !element.readOnly && !/^(date|datetime-local|time|month)$/.test(element.type) && focus(target);
  if (typed) {
    element.select ? element.select() : getSelection().selectAllChildren(element);
    document.execCommand(text ? "insertText" : "delete", false, text);
  }
  if (!element.isContentEditable && (!typed || (text && !element.value))) {
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(element), "value").set.call(element, text);
    announce(element, "input", "change");
  }
  // Some pages enable their button on a key, which typing by command does not press.
  element.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, key: "Unidentified" }));
  return (await settle(options)) && changes === since && !leaving ? "same" : true;
}

function choose(target) {
  const option = live(target);
  const select = option?.closest("select");
  if (!select) return false;
  for (const each of select.options) each.selected = each === option;
  announce(select, "input", "change");
  return true;
}

// For a control that the mouse cannot reach by its own nature, such as a radio that is drawn by its label.
function activate(target) {
  const element = live(target);
  element?.click();
  return Boolean(element);
}

function veil({ ids: veiled }) {
  for (const id of veiled) elements.get(id)?.setAttribute("data-parkmend-veil", "");
}

Object.defineProperty(window, "__parkmend", {
  value: Object.freeze({ look, changed, matching, idOf, aim, through, focus, fill, choose, activate, veil }),
});
