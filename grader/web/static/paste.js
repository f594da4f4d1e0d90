// Paste a block copied from a spreadsheet into a table, with its top left value in the focused cell.

const form = document.querySelector("form.sheet");
const errorNotice = document.getElementById("paste-error");

// Return a [table cell, text] pair for each text of `block`. The cell is undefined outside the table.
function mapBlockToCells(startInput, block) {
  const { rows } = startInput.closest("table");
  const [startRow, startColumn] = [startInput.closest("tr").rowIndex, startInput.parentElement.cellIndex];
  return block.flatMap((texts, rowOffset) => texts.map((text, columnOffset) => [rows[startRow + rowOffset]?.cells[startColumn + columnOffset], text.trim()]));
}

form.addEventListener("paste", (event) => {
  const clipboardText = event.clipboardData.getData("text/plain").replace(/[\r\n]+$/, "");
  if (!event.target.matches(".cell > input") || !/[\t\r\n]/.test(clipboardText)) return;
  event.preventDefault();
  const targets = mapBlockToCells(event.target, clipboardText.split(/\r\n?|\n/).map((line) => line.split("\t")));
  // Reject a block that overflows the table: it is misaligned, and would put every value in the wrong cell.
  if (targets.some(([cell, text]) => text && !cell)) {
    errorNotice.textContent = errorNotice.dataset.text;
    return;
  }
  for (const [cell, text] of targets) {
    // Skip cells without an input, such as one half of a distance matrix.
    const input = cell?.querySelector(":scope > input");
    if (!input) continue;
    input.value = text;
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  }
});

for (const type of ["input", "focusin"]) form.addEventListener(type, () => errorNotice.replaceChildren());
