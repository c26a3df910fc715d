// The address screen. It connects to the remembered server by itself, unless it was opened to change that.

const RETRY_MS = 5000;
/** A server that answers sooner than this opens without the form flashing up. */
const QUIET_MS = 600;

const { invoke } = __TAURI_INTERNALS__;
const main = find("main", HTMLElement);
const field = find("#address", HTMLInputElement);
const problem = find("#problem", HTMLElement);
const submit = find("#connect", HTMLButtonElement);
const cancel = find("#cancel", HTMLButtonElement);

const remembered = /** @type {string | null} */ (await invoke("remembered_server"));
/** Counts attempts and edits, so that only the latest attempt has a say. */
let latest = 0;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`The page has no ${selector}.`);
}

function reveal() {
  if (!main.hidden) return;
  main.hidden = false;
  field.focus();
  field.select();
}

/** @param {string} message */
function say(message) {
  // A screen reader would read the same words out again at every try.
  if (problem.textContent !== message) problem.textContent = message;
  field.ariaInvalid = String(message !== "");
  submit.textContent = "Connect";
}

async function connect() {
  const attempt = ++latest;
  const address = field.value;
  try {
    await invoke("connect", { address });
  } catch (refusal) {
    if (attempt !== latest) return;
    // At login the network is often not up yet, or answers with a portal's page.
    const willRetry = address === remembered;
    say(willRetry ? `${refusal} The app keeps trying.` : String(refusal));
    reveal();
    if (willRetry) setTimeout(() => attempt === latest && connect(), RETRY_MS);
  }
}

function begin() {
  say("");
  submit.textContent = "Connecting…";
  connect();
}

function resume() {
  field.value = remembered ?? "";
  begin();
}

find("form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  begin();
});
field.addEventListener("input", () => {
  latest++;
  say("");
});
cancel.addEventListener("click", resume);

if (remembered && location.search !== "?change") {
  resume();
  setTimeout(reveal, QUIET_MS);
} else {
  field.value = remembered ?? "";
  cancel.hidden = !remembered;
  reveal();
}
