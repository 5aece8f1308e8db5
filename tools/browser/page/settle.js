// Knows whether the page has work pending: requests, timers, frames to draw, a navigation.
// The three scripts of this folder share one closure, which runs before the page's own scripts.

// Old portals define their own Map, and replace timers.
const { Map, Set, WeakMap, WeakSet, Promise, MessageChannel, MutationObserver } = window;
const later = setTimeout.bind(window);
const cancel = clearTimeout.bind(window);
const stringify = JSON.stringify;

const timers = new Map();
const timesSet = new Map();
const frames = new Set();
let frameDepth = 0;
let requests = 0;
let leaving = false;
let changes = 0;
let actedAt = -Infinity;
let windowsOpened = 0;
let waiters = [];

function stir() {
  for (const wake of waiters.splice(0)) wake();
}

function nextStir(milliseconds) {
  return new Promise((resolve) => {
    const timer = later(resolve, milliseconds);
    waiters.push(() => (cancel(timer), resolve()));
  });
}

function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(0);
  });
}

function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

wrap(window, "setTimeout", (native, _, [callback, delay, ...rest]) => {
  const key = `${Math.round(delay) || 0}:${String(callback).slice(0, 80)}`;
  const run = typeof callback === "function" ? callback : () => (0, eval)(String(callback));
  const id = native.call(window, () => {
    // A timer that has fired twice since our last action is a clock, not an answer on its way.
    timesSet.set(key, (timesSet.get(key) || 0) + 1);
    timers.delete(id);
    stir();
    run.apply(window, rest);
  }, delay);
  timers.set(id, { key, delay: +delay || 0 });
  return id;
});
for (const name of ["clearTimeout", "clearInterval"]) {
  wrap(window, name, (native, _, [id]) => (timers.delete(id) && stir(), native.call(window, id)));
}

wrap(window, "requestAnimationFrame", (native, _, [callback]) => {
  const depth = frameDepth + 1;
  const id = native.call(window, (time) => {
    if (frames.delete(id)) stir();
    frameDepth = depth;
    try {
      callback(time);
    } finally {
      frameDepth = 0;
    }
  });
  if (depth <= 2) frames.add(id);
  return id;
});
wrap(window, "cancelAnimationFrame", (native, _, [id]) => (frames.delete(id), native.call(window, id)));

function requestEnded() {
  requests -= 1;
  stir();
}
function counted(native, self, parameters) {
  const promise = Reflect.apply(native, self, parameters);
  requests += 1;
  promise.then(requestEnded, requestEnded);
  return promise;
}
wrap(window, "fetch", counted);
for (const name of ["json", "text", "arrayBuffer", "blob"]) wrap(Response.prototype, name, counted);
wrap(XMLHttpRequest.prototype, "send", (native, request, parameters) => {
  let open = true;
  const end = () => open && ((open = false), requestEnded());
  requests += 1;
  request.addEventListener("loadend", end);
  try {
    return Reflect.apply(native, request, parameters);
  } catch (error) {
    end();
    throw error;
  }
});

addEventListener("beforeunload", () => (leaving = true));
addEventListener("load", stir);
window.navigation?.addEventListener("navigate", (event) => {
  later(() => (leaving ||= !event.destination.sameDocument && !event.defaultPrevented && !event.signal.aborted));
});
wrap(HTMLFormElement.prototype, "submit", (native, form) => ((leaving = true), native.call(form)));
addEventListener("submit", (event) => later(() => (leaving ||= !event.defaultPrevented)), true);
// Playwright tells of a window only once it has loaded. One that our own action opened is worth the wait.
function windowOpened() {
  if (performance.now() - actedAt < 1500) windowsOpened += 1;
}
wrap(window, "open", (native, _, parameters) => {
  const opened = Reflect.apply(native, window, parameters);
  try {
    if (opened?.opener === window && opened.location.href === "about:blank") windowOpened();
  } catch {} // A window of another origin was there already.
  return opened;
});
addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href][target=_blank]");
  if (link) later(() => event.defaultPrevented || windowOpened());
}, true);
new MutationObserver(() => ((changes += 1), stir())).observe(document, {
  subtree: true,
  childList: true,
  attributes: true,
  characterData: true,
});

function dueTimers(patience, idle) {
  const due = [...timers.values()].filter((timer) => timer.delay <= patience && !idle.includes(timer.key));
  return due.filter((timer) => (timesSet.get(timer.key) || 0) < (timer.delay < 100 ? 6 : 2));
}

function finishAnimations() {
  let finished = false;
  for (const animation of document.getAnimations()) {
    if (animation.playState === "running" && animation.effect?.getComputedTiming().endTime <= 1200) {
      animation.finish();
      finished = true;
    }
  }
  // Their end events come with the next frame.
  if (finished) requestAnimationFrame(() => {});
}

// False while the network holds the page up. The gate knows more about that, so it does the long waiting.
async function settle({ patience, idle, background, stay }) {
  const began = performance.now();
  if (stay) leaving = false;
  for (let calm = 0; calm < 3; ) {
    await nextTask();
    if (calm === 0) finishAnimations();
    const waited = performance.now() - began;
    const loading = leaving || requests > background || (document.readyState !== "complete" && !stay);
    if (loading && waited > 250) return false;
    const drawing = frames.size > 0 && waited < 60;
    const timed = waited < 2 * patience + 200 && dueTimers(patience, idle).length > 0;
    calm = loading || drawing || timed ? 0 : calm + 1;
    if (calm === 0) await nextStir(30);
  }
  return true;
}

async function changed({ since, milliseconds }) {
  const end = performance.now() + milliseconds;
  while (changes === since && !leaving && performance.now() < end) await nextStir(end - performance.now());
  return changes !== since || leaving;
}
