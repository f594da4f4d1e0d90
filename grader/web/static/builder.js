// Refresh the builder's previews when an exercise changes. The server renders them, as it does without JavaScript.

const DEBOUNCE_MS = 350;
const form = document.querySelector("form.builder");
let debounceTimer;
let latestRequestId = 0;

// On Back, a browser may fetch the current revision and fill it with the older values that it remembers.
const isHistoryNavigation = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
if (isHistoryNavigation && history.state?.revision) form.elements.revision.value = history.state.revision;
history.replaceState({ ...history.state, revision: form.elements.revision.value }, "");

// Post the form, and replace each `data-live` element with its counterpart in the response.
async function refreshPreviews() {
  const requestId = ++latestRequestId;
  // `form.action` would be the buttons of that name.
  const response = await fetch(form.getAttribute("action"), { method: "POST", body: new FormData(form) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (requestId !== latestRequestId) return;
  if (!response.ok) throw new Error(response.statusText);
  const focusedId = document.activeElement.id;
  for (const newElement of page.querySelectorAll(".exercise [data-live]")) {
    const oldElement = document.getElementById(newElement.id);
    if (!oldElement) continue;
    const { scrollTop, scrollLeft } = oldElement.querySelector(".table-preview") ?? {};
    if (newElement.hasAttribute("placeholder")) oldElement.placeholder = newElement.placeholder;
    else oldElement.replaceChildren(...newElement.childNodes);
    oldElement.querySelector(".table-preview")?.scrollTo(scrollLeft, scrollTop);
    oldElement.classList.remove("stale");
  }
  document.getElementById(focusedId)?.focus({ preventScroll: true });
}

form.addEventListener("input", ({ target }) => {
  const exercise = target.closest(".exercise");
  if (!exercise) return;
  if (target.type === "file") {
    // A full page load puts the file's text into the form.
    form.requestSubmit(exercise.querySelector("[data-reads-upload]"));
    return;
  }
  // A response to an earlier request would undo this change to a role or a checkbox.
  latestRequestId++;
  // The preview stays faded if the request fails.
  exercise.querySelector(".preview").classList.add("stale");
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(() => refreshPreviews().catch(console.warn), DEBOUNCE_MS);
});
