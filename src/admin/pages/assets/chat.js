// Sends what is typed and pressed, and swaps in the messages that the server renders.

const messages = /** @type {HTMLElement} */ (document.getElementById("messages"));
const status = /** @type {HTMLElement} */ (document.getElementById("status"));
const composer = /** @type {HTMLFormElement} */ (document.getElementById("composer"));
const input = /** @type {HTMLTextAreaElement} */ (composer.elements.namedItem("text"));

const TYPING_MS = 6000;
const ALERT_MS = 10000;

let statusTimer = 0;
// Kept until the draft changes, so that sending again after a lost answer is dropped as a repeat.
let draftKey = newKey();

/** @returns {string} */
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/**
 * @param {string | undefined} text
 * @param {{ alert?: boolean, ms?: number }} [options]
 */
function showStatus(text, { alert = false, ms } = {}) {
  clearTimeout(statusTimer);
  status.textContent = text ?? "";
  status.classList.toggle("alert", alert);
  if (ms) statusTimer = setTimeout(() => showStatus(""), ms);
}

/**
 * @param {string} html
 * @returns {DocumentFragment}
 */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * @param {string} path
 * @param {string} key
 * @param {string} text
 * @returns {Promise<boolean>} whether the server has stored it
 */
async function post(path, key, text) {
  const body = new URLSearchParams({ key, text });
  const response = await fetch(path, { method: "POST", body }).catch(() => null);
  if (response?.ok) return true;
  const problem = response && parse(await response.text()).querySelector("#problem")?.textContent;
  showStatus(problem || status.dataset.unsent, { alert: true, ms: ALERT_MS });
  return false;
}

/** @param {string} html */
function place(html) {
  const message = /** @type {HTMLElement} */ (parse(html).firstElementChild);
  const old = document.getElementById(message.id);
  if (old) return old.replaceWith(message);
  const isLater = (/** @type {HTMLElement} */ other) =>
    Number(other.dataset.order) > Number(message.dataset.order);
  messages.insertBefore(message, [...messages.querySelectorAll("article")].find(isLater) ?? null);
  if (message.classList.contains("own")) message.scrollIntoView();
  else if (status.textContent === status.dataset.typing) showStatus("");
}

function listen() {
  const events = new EventSource(`/chat/events?rev=${messages.dataset.rev}`);
  events.addEventListener("open", () => showStatus(""));
  events.addEventListener("message", (event) => {
    messages.dataset.rev = event.lastEventId;
    place(JSON.parse(event.data));
  });
  events.addEventListener("typing", () => showStatus(status.dataset.typing, { ms: TYPING_MS }));
  events.addEventListener("told", (event) =>
    showStatus(JSON.parse(event.data), { alert: true, ms: ALERT_MS }),
  );
  events.addEventListener("error", () => {
    showStatus(status.dataset.offline, { alert: true });
    // The browser gives up on an error page, as a proxy sends while the service restarts.
    if (events.readyState === EventSource.CLOSED) setTimeout(listen, ALERT_MS);
  });
}

composer.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = input.value;
  if (!text.trim() || !(await post("/chat/say", draftKey, text))) return;
  if (input.value.startsWith(text)) input.value = input.value.slice(text.length);
});

input.addEventListener("input", () => {
  draftKey = newKey();
});

input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    composer.requestSubmit();
  }
});

messages.addEventListener("click", async ({ target }) => {
  if (target instanceof HTMLButtonElement && (await post("/chat/press", newKey(), target.value))) {
    if (target.classList.contains("danger")) input.focus();
  }
});

listen();
