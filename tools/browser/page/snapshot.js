// The page as data, in one round trip. All matching is done in Python; tools/matching/dom.py names the flags.

const [VISIBLE, BLOCK, REACTS, POINTER, FLOATS, ON_TOP, STRUCK, DISABLED, CHECKED] = Array.from(
  { length: 9 },
  (_, bit) => 1 << bit,
);
const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "link", "meta"]);
const INLINE = /^(a|b|i|u|s|em|span|strong|small|font|label|mark|del|img|input|button|sup|sub)$/;
const PRESSES = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup)$/;

const documentKey = Math.random().toString(36).slice(2);
const ids = new WeakMap();
const listening = new WeakSet();
let lastId = 0;
let elements = new Map();
let roots = [];

wrap(EventTarget.prototype, "addEventListener", (native, target, parameters) => {
  if (target instanceof Element && PRESSES.test(parameters[0])) listening.add(target);
  return Reflect.apply(native, target ?? window, parameters);
});

function idOf(element) {
  if (!ids.has(element)) ids.set(element, ++lastId);
  return ids.get(element);
}

function parentOf(node) {
  return node.assignedSlot || (node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement);
}

function isWithin(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return Boolean(node);
}

function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  return hit;
}

function childrenOf(element, tag) {
  if (element.shadowRoot) {
    roots.push(element.shadowRoot);
    return element.shadowRoot.childNodes;
  }
  if (tag === "slot") return element.assignedNodes({ flatten: true });
  return tag === "textarea" || tag === "iframe" ? [] : element.childNodes;
}

function foldsAway(element, style, box) {
  if (style.display === "none" || (style.opacity === "0" && style.pointerEvents === "none" && element.firstElementChild)) {
    return true;
  }
  const flat = (box.height < 1 && style.overflowY !== "visible") || (box.width < 1 && style.overflowX !== "visible");
  const aside = box.right + scrollX <= 0 || (style.position === "fixed" && box.left >= innerWidth);
  const holdsContent = element.scrollHeight > 1 && element !== document.body && element !== document.documentElement;
  return (flat && holdsContent) || (aside && box.width > 0) || style.contentVisibility === "hidden";
}

function drawnFlags(element, style, box) {
  let flags = style.visibility === "visible" ? VISIBLE : 0;
  if (!/^(inline|contents|ruby)/.test(style.display)) flags |= BLOCK;
  if (style.cursor === "pointer") flags |= POINTER;
  if (style.textDecorationLine.includes("line-through")) flags |= STRUCK;
  if ((style.position === "fixed" || style.position === "absolute") && box.width > 60 && box.height > 30) {
    const middle = (low, high, limit) => (Math.max(low, 0) + Math.min(high, limit)) / 2;
    const hit = elementAt(middle(box.left, box.right, innerWidth), middle(box.top, box.bottom, innerHeight));
    flags |= isWithin(hit, element) ? FLOATS | ON_TOP : FLOATS;
  }
  return flags;
}

function valueOf(element, tag) {
  if (tag === "input" && element.type === "password") return element.value ? "*" : "";
  return tag === "input" || tag === "textarea" || tag === "select" ? element.value.slice(0, 300) : "";
}

function visit(element, parent, hidden, nodes) {
  // A form's fields can shadow its own properties.
  const tag = typeof element.localName === "string" ? element.localName : "form";
  if (SKIPPED.has(tag)) return;
  let flags = INLINE.test(tag) ? 0 : BLOCK;
  let place = [0, 0, 0, 0];
  if (!hidden) {
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    hidden = foldsAway(element, style, box);
    if (!hidden) flags = drawnFlags(element, style, box);
    place = [box.left + scrollX, box.top + scrollY, box.width, box.height].map(Math.ceil);
  }
  if (listening.has(element) || element.onclick || element.onmousedown || element.onmouseup) flags |= REACTS;
  if (element.disabled !== undefined && element.matches(":disabled")) flags |= DISABLED;
  if (element.checked === true || element.selected === true) flags |= CHECKED;
  const attributes = {};
  for (const name of element.getAttributeNames()) {
    const secret = name === "value" && element.type === "password";
    if (name !== "style" && !secret) attributes[name] = element.getAttribute(name).slice(0, 300);
  }
  const id = idOf(element);
  const index = nodes.push([parent, tag, id, attributes, flags, place, valueOf(element, tag)]) - 1;
  elements.set(id, element);
  if (tag === "svg") return;
  const folded = tag === "details" && !element.open;
  for (const child of childrenOf(element, tag)) {
    const out = hidden || (tag === "select" && element.size < 2) || (folded && child.localName !== "summary");
    if (child.nodeType === 1) visit(child, index, out, nodes);
    else if (child.nodeType === 3 && !folded) {
      if (child.data.trim()) nodes.push([index, child.data.slice(0, 2000)]);
      else if (!hidden && (child.nextSibling || !(flags & BLOCK))) nodes.push([index, " "]);
    }
  }
}

// Null where only Playwright's own engine can answer.
function matching([selector, inner]) {
  try {
    let found = [...document.querySelectorAll(selector)];
    if (inner) found = found.flatMap((row) => [...row.querySelectorAll(`:scope ${inner}`)]);
    return roots.length > 0 || /^:|,/.test(inner || "") ? null : found.map(idOf);
  } catch {
    return null;
  }
}

async function look(options) {
  if (!(await settle(options))) return null;
  const nodes = [];
  elements = new Map();
  roots = [];
  if (document.documentElement) visit(document.documentElement, -1, false, nodes);
  const reply = {
    document: documentKey,
    changes,
    missed: takeMiss(),
    windowsOpened,
    timers: dueTimers(3000, options.idle).map((timer) => [timer.key, timer.delay]),
    pending: [...timers.values()].map((timer) => timer.key),
    matches: options.queries.map(matching),
    nodes,
  };
  windowsOpened = 0;
  // Prototype.js gives arrays a toJSON that would encode them twice.
  const { toJSON } = Array.prototype;
  if (toJSON) delete Array.prototype.toJSON;
  const text = stringify(reply);
  if (toJSON) Array.prototype.toJSON = toJSON;
  return text;
}
