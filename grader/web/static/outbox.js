// Edits that the server has not acknowledged. They stay in local storage, and any page of the course sends them.

const RETRY_MS = 4000;
const TIMEOUT_MS = 15000;
const MAX_KEEPALIVE_BYTES = 30000; // browsers let only a small request outlive its page

const warning = document.getElementById("outbox");
const { owner, courseUrl, csrfToken, mergeModule, openSheet } = warning.dataset;
export const { mergeCells, subtractCells } = await import(mergeModule);
export const pageId = crypto.getRandomValues(new Uint32Array(2)).reduce((id, part) => id + part.toString(36), "").slice(-9);

// One record for each page and sheet, so that no two tabs write one key.
const getPrefix = (sheetId) => `outbox ${owner} ${sheetId} `;
const pageRecords = new Map();
const failedSheets = new Set();

// Return `operation(localStorage)`, or undefined if storage is denied or full. Records then last as long as the page.
function useStorage(operation) {
  try {
    return operation(localStorage);
  } catch {
    return undefined;
  }
}

// Return the stored and in-memory records whose keys start with `prefix`.
function readRecords(prefix) {
  const entries = [...(useStorage(Object.entries) ?? []), ...pageRecords];
  return new Map(entries.filter(([key]) => key.startsWith(prefix)));
}

// Delete a record from memory and from local storage.
function deleteRecord(key) {
  pageRecords.delete(key);
  useStorage((storage) => storage.removeItem(key));
}

const mergeRecords = (records) => [...records.values()].map((record) => JSON.parse(record)).reduce(mergeCells, {});
const listUnsentSheets = () => new Set([...readRecords(`outbox ${owner} `).keys()].map((key) => key.split(" ")[2]));

export const readUnsentCells = (sheetId) => mergeRecords(readRecords(getPrefix(sheetId)));

// Replace this page's record for the sheet with `cells`, or delete it if `cells` is empty.
export function storeUnsentCells(sheetId, cells) {
  const key = getPrefix(sheetId) + pageId;
  if (!Object.keys(cells).length) return deleteRecord(key);
  pageRecords.set(key, JSON.stringify(cells));
  useStorage((storage) => storage.setItem(key, pageRecords.get(key)));
}

// Send the sheet's unsent cells, if any. Return the response's body, or null if the server was unreachable.
export async function sendCells(sheetId) {
  const records = readRecords(getPrefix(sheetId));
  const form = new FormData();
  form.set("action", "autosave");
  form.set("csrf_token", csrfToken);
  form.set("cells", JSON.stringify(mergeRecords(records)));
  document.dispatchEvent(new CustomEvent("outbox-form", { detail: form }));
  const body = new URLSearchParams(form);
  const options = { keepalive: body.toString().length < MAX_KEEPALIVE_BYTES, signal: AbortSignal.timeout(TIMEOUT_MS) };
  // A POST to the sheet's own URL would evict its page from the HTTP cache, and Back would then need a connection.
  const responseBody = await fetch(`${courseUrl}sheets/${sheetId}?autosave`, { method: "POST", body, headers: { Accept: "application/json" }, ...options })
    .then((response) => response.json())
    .catch(() => null);
  if (responseBody && (responseBody.cells || "late_cell_count" in responseBody || responseBody.is_deleted)) {
    failedSheets.delete(sheetId);
    const currentRecords = readRecords(getPrefix(sheetId));
    for (const [key, record] of records) if (currentRecords.get(key) === record) deleteRecord(key);
  } else failedSheets.add(sheetId);
  return responseBody;
}

let retryTimer;
let isFlushing = false;
let lateMessage = "";

// Send the unsent cells of every sheet but the open one, which saving.js sends. Retry until none is left.
async function flushOtherSheets() {
  if (isFlushing) return;
  isFlushing = true;
  clearTimeout(retryTimer);
  const listOtherSheets = () => [...listUnsentSheets()].filter((sheetId) => sheetId !== openSheet);
  let errorDetail = "";
  for (const sheetId of listOtherSheets()) {
    const responseBody = await sendCells(sheetId);
    if (responseBody?.late_cell_count) lateMessage = responseBody.detail;
    else if (failedSheets.has(sheetId)) errorDetail = responseBody?.detail ?? "";
  }
  const hasFailed = listOtherSheets().some((sheetId) => failedSheets.has(sheetId));
  const message = hasFailed ? `${warning.dataset.unsent} ${errorDetail}` : lateMessage;
  if (warning.textContent !== message) warning.textContent = message;
  isFlushing = false;
  if (listOtherSheets().length) retryTimer = setTimeout(flushOtherSheets, RETRY_MS);
}

addEventListener("online", flushOtherSheets);
addEventListener("pageshow", ({ persisted }) => persisted && flushOtherSheets());
// Another tab sends its own edits, unless it is closed first.
addEventListener("storage", () => {
  clearTimeout(retryTimer);
  retryTimer = setTimeout(flushOtherSheets, RETRY_MS);
});
addEventListener("beforeunload", (event) => {
  if (pageRecords.size && failedSheets.size) event.preventDefault();
});
flushOtherSheets();
