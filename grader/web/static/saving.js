// Synchronize an assigned sheet with its draft on the server, cell by cell.

const SAVE_DELAY_MS = 1000;
const RETRY_MS = 4000;

const [status, conflicts, liveRegion] = ["saving", "conflicts", "live-region"].map((id) => document.getElementById(id));
const { owner, openSheet: sheetId } = document.getElementById("outbox").dataset;
const [fields, outbox] = await Promise.all([status.dataset.fieldsModule, document.getElementById("outbox-script").src].map((url) => import(url)));
const { form, cellIds, readCell, writeCell } = fields;
const { pageId, mergeCells, subtractCells } = outbox;
const messages = status.dataset;
const tabKey = `cells ${owner} ${sheetId}`;
const BLANK = ["", {}];

const renderedCells = JSON.parse(form.elements.cells.value);
// What the server last reported. Back and a duplicated tab show cached HTML, so this page's own copy is unconfirmed.
let serverCells = mergeCells(renderedCells, fields.loadFromTab(tabKey).serverCells ?? {});
let isConfirmed = false;
// Every value that this page knows of, from the server, this tab and the outbox.
let knownCells = serverCells;
// For each cell, the value on screen, and the text that its inputs had when that was last checked.
const displayedCells = new Map(cellIds.map((cellId) => [cellId, { value: renderedCells[cellId]?.[0] ?? BLANK, text: getInitialText(cellId) }]));
let editNumber = 0;
let errorMessage = "";
let isRendering = false;
let saveTimer = null;
let pendingSave = null;

// Return the cell's text as the server rendered it. The student may have typed before this script ran.
function getInitialText(cellId) {
  const inputs = [...form.querySelectorAll(`input[name="${CSS.escape(cellId)}"]`)];
  return inputs.filter((input) => input.type === "text" || input.defaultChecked).map((input) => input.defaultValue.replace(/[\r\n]/g, "")).join(" ");
}

const hasUnsentCells = () => Object.keys(subtractCells(knownCells, serverCells)).length > 0;

// Give each cell whose text changed a new version, and queue it for saving.
function recordEdits() {
  if (isRendering) return;
  const edits = {};
  for (const [cellId, cell] of displayedCells) {
    const text = readCell(cellId);
    if (text === cell.text) continue;
    Object.assign(cell, { text, value: [text, { ...cell.value[1], [pageId]: ++editNumber }] });
    edits[cellId] = [cell.value];
  }
  if (Object.keys(edits).length) addEdits(edits);
}

// Merge `edits` into the known cells, store them locally, and schedule a save.
function addEdits(edits) {
  knownCells = mergeCells(knownCells, edits);
  storeCells();
  renderStatus();
  scheduleSave(SAVE_DELAY_MS);
}

// Write the unsent cells to the outbox, and all cells to session storage.
function storeCells() {
  outbox.storeUnsentCells(sheetId, subtractCells(knownCells, serverCells));
  fields.storeInTab(tabKey, { knownCells, serverCells });
}

// Merge in the cells of this tab and the outbox, and update the inputs whose values changed.
function renderCells() {
  recordEdits();
  knownCells = mergeCells(mergeCells(knownCells, fields.loadFromTab(tabKey).knownCells ?? {}), outbox.readUnsentCells(sheetId));
  isRendering = true;
  for (const [cellId, cell] of displayedCells) {
    // In a conflict, display the value that was entered on this page.
    const getPageEditNumber = ([, version]) => version[pageId] ?? 0;
    const [value] = (knownCells[cellId] ?? [BLANK]).toSorted((first, second) => getPageEditNumber(second) - getPageEditNumber(first));
    if (value[0] !== cell.value[0]) writeCell(cellId, value[0]);
    Object.assign(cell, { value, text: readCell(cellId) });
  }
  isRendering = false;
  renderStatus();
}

// Update the status text in the save bar.
function renderStatus() {
  const hasConflict = Object.values(knownCells).some((values) => values.length > 1);
  let [text, isWarning] = [Object.keys(serverCells).length ? messages.saved : messages.empty, false];
  if (errorMessage) [text, isWarning] = [errorMessage, true];
  else if (hasUnsentCells()) text = messages.saving;
  else if (hasConflict) [text, isWarning] = [messages.conflict, true];
  else if (!isConfirmed) text = messages.checking;
  if (text === status.textContent) return;
  // Announce a warning and its end to screen readers, but not every save.
  if ((isWarning && text !== messages.unreachable) || status.classList.contains("unsaved")) liveRegion.textContent = text;
  status.textContent = text;
  status.classList.toggle("unsaved", isWarning);
}

// Save after `delayMs`, unless a save is already scheduled.
function scheduleSave(delayMs) {
  saveTimer ??= setTimeout(saveCells, delayMs);
}

// Queue `exchangeCells` after any request in flight, and resolve to its result.
function saveCells() {
  pendingSave = (pendingSave ?? Promise.resolve()).then(exchangeCells);
  return pendingSave;
}

// Send the unsent cells and merge in the returned draft. Resolve to whether the server was reachable.
async function exchangeCells() {
  clearTimeout(saveTimer);
  saveTimer = null;
  renderCells();
  const responseBody = await outbox.sendCells(sheetId);
  const isClosed = Boolean(responseBody && "late_cell_count" in responseBody);
  if (responseBody?.cells) {
    [serverCells, isConfirmed, errorMessage] = [responseBody.cells, true, ""];
    knownCells = mergeCells(serverCells, knownCells);
    renderConflicts(responseBody.conflicts_html);
    if (responseBody.seconds_left) form.dispatchEvent(new CustomEvent("time-left", { detail: responseBody.seconds_left }));
  } else if (isClosed && !responseBody.late_cell_count) errorMessage = responseBody.detail;
  else errorMessage = responseBody ? messages.rejected.replace("{reason}", () => responseBody.detail) : hasUnsentCells() ? messages.offline : messages.unreachable;
  renderCells();
  if (responseBody?.cells) storeCells();
  if (errorMessage ? !isClosed : hasUnsentCells()) scheduleSave(errorMessage ? RETRY_MS : SAVE_DELAY_MS);
  return responseBody !== null;
}

// Display the list of conflicts. If its text is unchanged, update only the buttons' values, to preserve the focus.
function renderConflicts(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const getText = (element) => element.textContent.replace(/\s+/g, " ").trim();
  if (getText(template.content) !== getText(conflicts)) return conflicts.replaceChildren(template.content);
  const buttons = template.content.querySelectorAll("button");
  conflicts.querySelectorAll("button").forEach((button, index) => (button.value = buttons[index].value));
}

// Fetch the draft again, if the page is visible.
function refreshCells() {
  if (document.hidden) return;
  isConfirmed = false;
  renderStatus();
  saveCells();
}

// While offline, cancel `event`, which would load the browser's error page. Call `retryAction` if a save gets through.
function delayUntilReachable(event, retryAction) {
  if (navigator.onLine && ![messages.offline, messages.unreachable].includes(errorMessage)) return;
  event.preventDefault();
  saveCells().then((isReachable) => isReachable && retryAction());
}

form.addEventListener("input", recordEdits);
form.addEventListener("submit", (event) => {
  const { submitter } = event;
  if (submitter?.name !== "choice" && submitter?.value !== "save") return delayUntilReachable(event, () => form.requestSubmit(submitter));
  event.preventDefault();
  if (submitter.name === "choice") {
    const choice = JSON.parse(submitter.value);
    addEdits(choice);
    document.getElementById(Object.keys(choice)[0]).focus();
  }
  saveCells();
});
form.addEventListener("formdata", ({ formData }) => {
  recordEdits();
  formData.set("cells", JSON.stringify(subtractCells(knownCells, isConfirmed ? serverCells : {})));
  formData.set("page", "");
});
document.addEventListener("click", (event) => {
  const link = event.target.closest(".savebar a, .masthead a:not(.skip), .attempts a");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) delayUntilReachable(event, () => link.click());
});
document.addEventListener("visibilitychange", () => {
  // The page may be closing, so do not wait for a request that is in flight.
  if (document.hidden && hasUnsentCells()) outbox.sendCells(sheetId);
  refreshCells();
});
addEventListener("online", saveCells);
addEventListener("focus", refreshCells);
addEventListener("pageshow", ({ persisted }) => persisted && refreshCells());
addEventListener("storage", ({ key }) => {
  if (!key?.includes(` ${owner} ${sheetId} `)) return;
  isConfirmed = false;
  renderCells();
  scheduleSave(SAVE_DELAY_MS);
});
renderCells();
saveCells();
