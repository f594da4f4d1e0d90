// Update the notes and labels that are derived from the student's input. None of them reveals whether a value is correct.

const form = document.querySelector("form.sheet");
const getField = (cellId) => form.elements.namedItem(cellId);
// The server's parse results, by cell id.
let parseResults = { notes: {}, sets: {} };

// Copy values from another table into the headings that refer to them, such as a distance column's centroid.
function renderHeadingValues() {
  for (const note of form.querySelectorAll("[data-echoes]")) {
    const texts = JSON.parse(note.dataset.echoes).map((cellId) => getField(cellId)?.value.trim().slice(0, 12));
    note.textContent = texts.every(Boolean) ? `(${texts.join(", ")})` : "\u00a0";
    // On a phone, a wide table's cells repeat their heading.
    const heading = note.parentElement;
    for (const cell of note.closest("table").querySelectorAll(`td[data-heading]:nth-child(${heading.cellIndex + 1})`)) {
      cell.dataset.heading = `${heading.firstChild.textContent}\n${note.textContent}`;
    }
  }
}

// Label rows with the groups that remain after the merges entered so far.
function renderGroupLabels() {
  for (const table of form.querySelectorAll("[data-remaining]")) {
    const [names, cellIds] = JSON.parse(table.dataset.remaining);
    const groups = computeRemainingGroups(names, cellIds.map((cellId) => parseResults.sets[cellId]));
    const headings = table.querySelectorAll("tbody th");
    headings.forEach((heading, index) => setRowLabel(heading, groups.length === headings.length && groups[index].join(", ")));
  }
}

// Set a row's heading and its inputs' labels to `members`, or restore them if `members` is false.
function setRowLabel(heading, members) {
  const originalLabel = (heading.dataset.originalLabel ??= heading.textContent);
  heading.textContent = members ? `{${members}}` : originalLabel;
  for (const input of heading.parentElement.querySelectorAll("input")) {
    input.dataset.originalLabel ??= input.getAttribute("aria-label");
    input.setAttribute("aria-label", input.dataset.originalLabel.replace(originalLabel, () => members || originalLabel));
  }
}

// Return the groups of `names` after merging `sets`, without the latest set. Return [] if a set is missing.
function computeRemainingGroups(names, sets) {
  if (!sets.every(Boolean)) return [];
  const findGroup = (name) => sets.findLast((set) => set.includes(name)) ?? [name];
  const latestSet = sets.at(-1);
  return names.filter((name) => !latestSet.includes(name) && findGroup(name)[0] === name).map(findGroup);
}

// Show below `input` how its value was parsed, or why it could not be.
function renderParseNote(input) {
  const cell = input.parentElement;
  const { read_as: readAs, unreadable } = parseResults.notes[input.name] ?? {};
  cell.querySelector(".reading")?.remove();
  cell.classList.toggle("unreadable", Boolean(unreadable));
  input.setAttribute("aria-invalid", Boolean(unreadable));
  if (readAs || unreadable) {
    const note = document.createElement("small");
    note.className = unreadable ? "reading parse-error" : "reading";
    note.id = `${input.name}-reading`;
    note.textContent = readAs ?? unreadable;
    cell.append(note);
    setDescribedBy(input, note.id);
    // Announce the error, since the focus has already left the cell.
    if (unreadable) document.getElementById("live-region").textContent = `${input.getAttribute("aria-label")}: ${unreadable}`;
  }
}

// Set `aria-describedby` to the column's note, if any, followed by `ids`.
function setDescribedBy(control, ...ids) {
  const previousIds = control.getAttribute("aria-describedby")?.split(" ") ?? [];
  control.setAttribute("aria-describedby", [...previousIds.filter((id) => id.endsWith("-note")), ...ids].join(" "));
}

const pendingInputs = new Set();
let latestRequestId = 0;
let debounceTimer;

// Have the server parse the sheet, and render the results for the inputs that changed.
async function fetchParseResults() {
  const requestId = ++latestRequestId;
  const body = new URLSearchParams(new FormData(form));
  body.set("action", "read");
  try {
    // The query string keeps this page in the HTTP cache: see outbox.js.
    const response = await fetch(`${form.getAttribute("action")}?read`, { method: "POST", body });
    const responseBody = await response.json();
    if (requestId !== latestRequestId || !response.ok) return;
    parseResults = responseBody;
  } catch {
    return; // The notes are optional: a submission parses every cell again.
  }
  pendingInputs.forEach(renderParseNote);
  pendingInputs.clear();
  renderGroupLabels();
  form.dispatchEvent(new Event("row-labels-changed"));
}

form.addEventListener("input", ({ target }) => {
  // Remove the verdict, which applied to the previous value.
  const cell = target.closest(".cell");
  cell.querySelectorAll(".verdict, small").forEach((note) => note.remove());
  cell.classList.remove("correct", "follow-through", "wrong", "unreadable", "blank");
  const control = target.closest(".options") ?? target;
  control.removeAttribute("aria-invalid");
  setDescribedBy(control);
  renderHeadingValues();
});

form.addEventListener("change", ({ target }) => {
  if (!target.matches(".cell > input") || (target.matches(".number > *") && /^-?\d*\.?\d+$|^$/.test(target.value))) return;
  pendingInputs.add(target);
  // Debounce, so that a pasted block needs one request.
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(fetchParseResults);
});

renderHeadingValues();
if (form.querySelector("[data-remaining]") && form.querySelector(".set > input:not([value=''])")) fetchParseResults();
