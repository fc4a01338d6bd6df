// Sends the form without leaving the page, so that no answer and no failure can take the user's text away.
const form = document.querySelector("form");
const button = form.querySelector("button");
const [result, progress, size, old] = ["result", "status", "size", "old"].map((id) => document.getElementById(id));
const title = document.title.split(" · ").pop();
let isBusy = false;
const chosen = () => JSON.stringify([form.text.value, form.entities.value, form.file.value]);
// What the report on the page is of.
let analysed = chosen();

function markIfOld() {
  old.hidden = chosen() === analysed || !result.querySelector("section");
  result.classList.toggle("old", !old.hidden);
}

function showSize() {
  const bytes = new Blob([form.text.value]).size;
  size.textContent = bytes ? `This text has ${bytes.toLocaleString("en")}.` : "";
  size.classList.toggle("over", bytes > Number(form.dataset.maxBytes));
}

function setBusy(value) {
  isBusy = value;
  // A disabled button would lose the keyboard's focus.
  button.ariaDisabled = result.ariaBusy = String(value);
  progress.textContent = value ? "Analysing… The first time, a model is loaded, which can take a minute." : "";
}

function showError(message) {
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  notice.textContent = `${message} Your text is still here, so you can try again.`;
  result.replaceChildren(notice);
  document.title = title;
}

async function analyse() {
  const response = await fetch(location.pathname, { method: "POST", body: new FormData(form) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const answer = page.getElementById("result");
  // A proxy may refuse the request with a page of its own.
  if (!answer) return showError(`The server answered with status ${response.status}.`);
  result.replaceChildren(...answer.childNodes);
  document.title = page.title;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isBusy) return;
  setBusy(true);
  const sent = chosen();
  await analyse().catch(() => showError("The connection to the server was lost."));
  analysed = sent;
  setBusy(false);
  markIfOld();
  // An old fragment would point at a step of the new report.
  history.replaceState(null, "", location.pathname);
  if (document.activeElement.matches("textarea, input")) return;
  if (result.querySelector("section")) {
    result.focus({ preventScroll: true });
    result.scrollIntoView();
  } else {
    result.scrollIntoView({ block: "nearest" });
  }
});

// The tab keeps the text over a reload. Storage may be turned off or full, and the page works without it.
function withStorage(action) {
  try {
    action(sessionStorage);
  } catch {}
}

form.addEventListener("input", markIfOld);
form.text.addEventListener("input", () => {
  // Whoever types means the text, and no longer the file.
  form.file.value = "";
  showSize();
  withStorage((storage) => storage.setItem("text", form.text.value));
});
withStorage((storage) => {
  const kept = storage.getItem("text");
  if (kept) form.text.value = kept;
  else storage.setItem("text", form.text.value);
});
showSize();
markIfOld();
