// Read and write the text of a sheet's cells, and keep it in the tab across reloads.

export const form = document.querySelector("form.sheet");
const inputsByCell = Map.groupBy(form.querySelectorAll(".cell input"), (input) => input.name);
const isOption = (input) => input.type !== "text";

export const cellIds = [...inputsByCell.keys()];

// Return the cell's text, or its selected options separated by spaces.
export function readCell(cellId) {
  const inputs = inputsByCell.get(cellId).filter((input) => !isOption(input) || input.checked);
  return inputs.map((input) => input.value.toWellFormed()).join(" ");
}

// Set the cell's text, and dispatch the events that typing would, so that notes and verdicts are updated.
export function writeCell(cellId, text) {
  const inputs = inputsByCell.get(cellId);
  const selected = text.toLowerCase().split(/[\s,]+/);
  for (const input of inputs) {
    if (isOption(input)) input.checked = selected.includes(input.value.toLowerCase());
    else input.value = text;
  }
  for (const type of ["input", "change"]) inputs[0].dispatchEvent(new Event(type, { bubbles: true }));
}

// Return the object in session storage under `key`, or {} if there is none or storage is denied.
export function loadFromTab(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key)) ?? {};
  } catch {
    return {};
  }
}

// Write `value` to session storage as JSON.
export function storeInTab(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The sheet works without storage.
  }
}
