// Keep an open practice sheet's answers in the tab, since the server stores none.

const { fieldsModule, offline } = document.getElementById("practice-script").dataset;
const { form, cellIds, readCell, writeCell, loadFromTab, storeInTab } = await import(fieldsModule);
const key = `practice ${location.pathname}`;

// Write every cell's text to session storage.
function storeAnswers() {
  storeInTab(key, Object.fromEntries(cellIds.map((cellId) => [cellId, readCell(cellId)])));
}

// Fill the cells from session storage.
function restoreAnswers() {
  const answers = loadFromTab(key);
  for (const cellId of cellIds) {
    if (cellId in answers && answers[cellId] !== readCell(cellId)) writeCell(cellId, answers[cellId]);
  }
}

restoreAnswers();
form.addEventListener("input", storeAnswers);
addEventListener("pageshow", ({ persisted }) => persisted && restoreAnswers());

const warning = document.getElementById("offline-warning");
form.addEventListener("submit", (event) => {
  storeAnswers();
  if (navigator.onLine) return;
  event.preventDefault();
  warning.textContent = offline;
});
addEventListener("online", () => warning.replaceChildren());
