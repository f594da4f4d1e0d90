// Move the focus between cells with Enter and the arrow keys, as in a spreadsheet.

const form = document.querySelector("form.sheet");
const listInputs = (element) => [...element.querySelectorAll(".cell > input")];
const getColumnIndex = (input) => input.parentElement.cellIndex;

const inputsByRow = listInputs(form);
const inputsByColumn = [...form.querySelectorAll("table")].flatMap((table) =>
  listInputs(table).sort((first, second) => getColumnIndex(first) - getColumnIndex(second)),
);

const findNeighbor = (inputs, input, offset) => inputs[inputs.indexOf(input) + offset];

// Return the input below `input` if `offset` is 1, or above it if `offset` is -1.
function findVerticalNeighbor(input, offset) {
  const table = input.closest("table");
  const column = listInputs(table).filter((other) => getColumnIndex(other) === getColumnIndex(input));
  // At a table's edge, continue with the nearest cell of the next table.
  return findNeighbor(column, input, offset) ?? findNeighbor(inputsByRow, listInputs(table).at(offset > 0 ? -1 : 0), offset);
}

// Return the input that a key press moves the focus to, or undefined if the focus stays.
function findTargetInput(input, { key, shiftKey }) {
  // Left and Right move the caret first, and leave a cell only from its edge or when it is all selected.
  const { selectionStart: start, selectionEnd: end, value } = input;
  const isAllSelected = start === 0 && end === value.length;
  if (key === "Enter") return findNeighbor(inputsByColumn, input, shiftKey ? -1 : 1);
  if (shiftKey) return undefined;
  if (key === "ArrowDown") return findVerticalNeighbor(input, 1);
  if (key === "ArrowUp") return findVerticalNeighbor(input, -1);
  if (key === "ArrowLeft" && (isAllSelected || end === 0)) return findNeighbor(inputsByRow, input, -1);
  if (key === "ArrowRight" && (isAllSelected || start === value.length)) return findNeighbor(inputsByRow, input, 1);
  return undefined;
}

form.addEventListener("keydown", (event) => {
  // An IME uses these keys to select characters.
  if (event.isComposing || event.altKey || event.ctrlKey || event.metaKey) return;
  const targetInput = inputsByRow.includes(event.target) && findTargetInput(event.target, event);
  if (!targetInput) return;
  event.preventDefault();
  targetInput.focus();
  targetInput.select();
});
