// Inlined into every page. Markers in double brackets are replaced by the server.
const TEMPLATES = {};
const $ = id => document.getElementById(id);
const escapeHtml = value => String(value).replace(/[&<>"']/g, c => `&#${c.charCodeAt(0)};`);
const rowHolder = id => $(id).querySelector('tbody') || $(id);

function fillRows(id, rows) {
  const {item, empty} = TEMPLATES[id];
  const filled = row => item.replace(/\{(\w+)\}/g, (_, key) => escapeHtml(row[key]));
  rowHolder(id).innerHTML = rows.map(filled).join('') || empty;
}

function showError(message) { $('[[#error]]').textContent = message; }
function report(path) { fetch(path, {method: 'POST'}); }
function closeLayer(button) { button.closest('.[[.modal]]').remove(); }
function armWelcome() { localStorage.welcome = 'due'; }

function showWelcome() {
  if (localStorage.welcome) $('[[#welcome]]').hidden = false;
  localStorage.removeItem('welcome');
}

function showBox(message, onOk) {
  const box = $('[[#dialog]]');
  $('[[#dialogText]]').textContent = message;
  $('[[#dialogCancel]]').hidden = !onOk;
  $('[[#dialogCancel]]').onclick = () => { box.hidden = true; };
  $('[[#dialogOk]]').onclick = () => { box.hidden = true; if (onOk) onOk(); };
  box.hidden = false;
}

function ask(question, onYes) {
  if (!SETTINGS.nativeQuestions) showBox(question, onYes);
  else if (confirm(question)) onYes();
}

function tell(message) { SETTINGS.nativeResults ? alert(message) : showBox(message); }
function memoText() { return $('[[#memo]]') ? $('[[#memo]]').value : ''; }

function beforeApplying(apply) {
  if ($('[[#memo]]')?.required && !memoText().trim()) tell('메모를 입력해 주십시오.');
  else if (SETTINGS.asksFirst) ask('[[적용하시겠습니까?]]', apply);
  else apply();
}

async function encode(input) {
  let value = input.value;
  for (const name of input.dataset.encoding?.split(' ') || []) {
    if (name === 'base64') { value = btoa(value); continue; }
    const digest = await crypto.subtle.digest('SHA-' + name.slice(3), new TextEncoder().encode(value));
    value = Array.from(new Uint8Array(digest), byte => byte.toString(16).padStart(2, '0')).join('');
  }
  return value;
}

async function postLogin(form) {
  for (const input of form.querySelectorAll('[data-encoding]')) input.value = await encode(input);
  form.submit();
}

function offerTakeOver(ticket) {
  ask(SETTINGS.takeOver, () => {
    const form = $('[[#loginForm]]');
    form.insertAdjacentHTML('beforeend', `<input type="hidden" name="force" value="${ticket}">`);
    form.submit();
  });
}

function submitOnEnter(event) {
  if (event.key !== 'Enter') return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

function toggleSection(button) {
  const section = button.nextElementSibling;
  section.hidden = !section.hidden;
  button.setAttribute('aria-expanded', !section.hidden);
}

function showTab(chosen) {
  const panels = chosen.parentNode.parentNode.querySelectorAll('[role=tabpanel]');
  Array.from(chosen.parentNode.children).forEach((tab, index) => {
    tab.setAttribute('aria-selected', tab === chosen);
    panels[index].hidden = tab !== chosen;
  });
}

function callBird(button) {
  const form = button.form, boxes = form.querySelectorAll('label > input');
  if (button !== button.parentNode.children[2]) return;
  if (boxes.length) form.elements['[[$carNo]]'].value = boxes[1].value;
  form.requestSubmit();
}
