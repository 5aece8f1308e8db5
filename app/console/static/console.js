// Every page works without this. It keeps pages fresh, checks a chosen file, and adds the "/" key.
const REFRESH_MS = 3000;
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
const identity = (control) => control.id || control.getAttribute("href") || control.outerHTML;

function replace(part, fresh) {
  const selection = getSelection();
  if (!selection.isCollapsed && part.contains(selection.anchorNode)) return; // Somebody is copying a plate.
  if (part.querySelector(":active")) return;
  const focused = part.contains(document.activeElement) && identity(document.activeElement);
  const opened = [...part.querySelectorAll("details[open]")].map((details) => details.id);
  served.set(part.id, fresh.innerHTML);
  part.replaceChildren(...fresh.childNodes);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  const controls = focused ? [...part.querySelectorAll("a, button, summary")] : [];
  controls.find((control) => identity(control) === focused)?.focus({ preventScroll: true });
}

async function refresh() {
  const began = performance.now();
  if (!document.hidden) {
    const stale = document.getElementById("stale");
    try {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(30000) });
      if (response.redirected) return location.reload();
      if (!response.ok) throw new Error(response.statusText);
      const page = await parse(response);
      for (const [id, before] of served) {
        const fresh = page.getElementById(id);
        if (fresh && fresh.innerHTML !== before) replace(document.getElementById(id), fresh);
      }
      document.title = page.title;
      stale.hidden = true;
    } catch {
      stale.hidden = false;
    }
  }
  // A server that is slow is asked less often.
  setTimeout(refresh, Math.max(REFRESH_MS, 4 * (performance.now() - began)));
}
if (document.querySelector("main [data-live]:not(#pauses)")) setTimeout(refresh, REFRESH_MS);

document.getElementById("file")?.addEventListener("change", async ({ target }) => {
  const report = document.getElementById("report");
  const [file] = target.files;
  report.textContent = file ? report.dataset.checking : "";
  if (!file) return;
  const body = new FormData(target.form);
  body.set("check", "1");
  const fits = file.size <= report.dataset.maxBytes;
  const page = fits ? await fetch(target.form.action, { method: "POST", body }).then(parse).catch(() => null) : null;
  if (target.files[0] !== file) return;
  const why = fits ? report.dataset.unanswered : report.dataset.tooLarge;
  const complaint = Object.assign(document.createElement("p"), { className: "notice bad", textContent: why });
  report.replaceChildren(...(page?.getElementById("report")?.childNodes ?? [complaint]));
  // Otherwise choosing the same file, once corrected, would count as no change.
  if (report.querySelector(".bad")) target.value = "";
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, select")) return;
  event.preventDefault();
  (document.getElementById("query") ?? document.getElementById("search"))?.focus();
});
