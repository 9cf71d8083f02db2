// Set Up's screen. It reports each change of the choices, and lets the user agree only to the plan that is in view.
const editor = acquireVsCodeApi();
const form = document.querySelector('form');
const [plan, relay, about, agree, cancel] = ['plan', 'relay', 'about', 'agree', 'cancel'].map((id) =>
  document.getElementById(id),
);
const TYPING_MS = 150;
let version = 0;
let timer;
// Undefined until the user chooses. The checkbox cannot keep it, as it is cleared while the agent cannot relay.
let relayChoice;

function wantsRelay() {
  return relayChoice ?? relay.dataset.defaultFor.split(' ').includes(form.elements.agent.value);
}

function report() {
  editor.postMessage({ ...Object.fromEntries(new FormData(form)), relay: wantsRelay(), kind: 'change', version });
}

form.addEventListener('input', ({ target }) => {
  if (target === relay) relayChoice = relay.checked;
  version++;
  agree.disabled = true;
  clearTimeout(timer);
  timer = setTimeout(report, target.type === 'text' ? TYPING_MS : 0);
});

form.addEventListener('submit', (event) => {
  event.preventDefault();
  editor.postMessage({ kind: 'agree', version });
});

cancel.addEventListener('click', () => editor.postMessage({ kind: 'cancel' }));

window.addEventListener('message', ({ data }) => {
  if (data.version !== version) return;
  // The extension has escaped all text in it.
  plan.innerHTML = data.markup;
  about.textContent = data.aboutRelay;
  relay.disabled = !data.canRelay;
  relay.checked = data.canRelay && wantsRelay();
  agree.disabled = !data.canAgree;
});

form.elements.agent.focus();
report();
