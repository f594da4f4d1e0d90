// An on-screen keypad for the focused cell: the signs that a phone's number pad lacks, or names and choices to tap.
// The keys depend only on the column's format, so they do not reveal the answer.

// The `inputmode` of each format. Without JavaScript, every cell gets the full keyboard.
const INPUT_MODES = { number: "decimal", count: "numeric", "free-cluster": "numeric" };
const TOKEN_PATTERN = "[^\\s,;、，{}[\\]()]+";
const CLEARANCE_PX = 8;

const form = document.querySelector("form.sheet");
const [keypad, cellLabel, signKeys, choiceKeys, keyboardButton, nextButton] = ["keypad", "cell-label", "signs", "choices", "keyboard", "next-cell"].map(
  (id) => document.getElementById(id),
);
const dock = keypad.parentElement;
const inputs = [...form.querySelectorAll(".cell > input")];
const mobileQuery = matchMedia("(pointer: coarse), (max-width: 40rem)");
let activeInput = null;
let hasKeypadEdit = false;

const hasFormat = (input, format) => input.parentElement.classList.contains(format);
const getColumnHeading = (input) => input.closest("table").rows[0].cells[input.parentElement.cellIndex];
const listChoices = (input) => JSON.parse(getColumnHeading(input).dataset.choices ?? "[]");
const equalsIgnoringCase = (first, second) => first.toLowerCase() === second.toLowerCase();

// Return the names in a set's input, or the whole value of any other input.
function tokenizeValue(input) {
  if (!hasFormat(input, "set")) return [input.value.trim()];
  // A name may contain a space. Match the longest first, and never split a number: A12 is not A1 followed by 2.
  const names = listChoices(input).sort((first, second) => second.length - first.length);
  const patterns = names.map((name) => `${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?!\\d)`);
  return input.value.match(new RegExp([...patterns, TOKEN_PATTERN].join("|"), "gi")) ?? [];
}

// Return the `inputmode` for `input`: "none" if the keypad has all of its choices.
function getInputMode(input) {
  const format = Object.keys(INPUT_MODES).find((name) => hasFormat(input, name));
  return listChoices(input).length ? "none" : (INPUT_MODES[format] ?? "text");
}

// Return a keypad button that enters `text`.
function createKey(text) {
  const key = document.createElement("button");
  return Object.assign(key, { type: "button", className: "secondary", tabIndex: -1, value: text, textContent: text });
}

// Show the keys for `input`. Hide the keypad if `input` is null or needs no keys on this device.
function setActiveInput(input) {
  activeInput = input;
  keypad.hidden = !input || !(mobileQuery.matches || hasFormat(input, "set"));
  if (!keypad.hidden) {
    signKeys.hidden = !hasFormat(input, "number");
    keyboardButton.hidden = !mobileQuery.matches || input.inputMode === "text";
    choiceKeys.replaceChildren(...listChoices(input).map(createKey));
    renderKeypad();
  }
  scrollInputIntoView();
}

// Update the active cell's row and column label, and the pressed state of each choice.
function renderKeypad() {
  if (keypad.hidden) return;
  const joinText = (nodes) => [...nodes].map((node) => node.textContent.trim()).join(" ");
  const rowLabel = document.createElement("strong");
  rowLabel.textContent = joinText(activeInput.closest("tr").querySelectorAll("th, .given"));
  cellLabel.replaceChildren(rowLabel, " · ", joinText(getColumnHeading(activeInput).childNodes));
  for (const key of choiceKeys.children) {
    key.setAttribute("aria-pressed", tokenizeValue(activeInput).some((token) => equalsIgnoringCase(token, key.value)));
  }
}

// Move the dock above the on-screen keyboard, which covers the layout viewport without resizing it.
function positionDock() {
  dock.style.translate = "";
  const overlapPx = dock.getBoundingClientRect().bottom - visualViewport.offsetTop - visualViewport.height;
  if (!keypad.hidden && overlapPx > 0) dock.style.translate = `0 ${-overlapPx}px`;
}

// Scroll until the dock does not cover the focused input.
function scrollInputIntoView() {
  positionDock();
  if (keypad.hidden || document.activeElement !== activeInput) return;
  const overlapPx = activeInput.getBoundingClientRect().bottom + CLEARANCE_PX - dock.getBoundingClientRect().top;
  if (overlapPx > 0) scrollBy(0, overlapPx);
  positionDock();
}

// Return the active input's value with `name` removed if it is present, and selected otherwise.
function computeToggledValue(name) {
  const tokens = tokenizeValue(activeInput);
  const otherTokens = tokens.filter((token) => !equalsIgnoringCase(token, name));
  if (otherTokens.length < tokens.length) return otherTokens.join(" ");
  return (hasFormat(activeInput, "set") ? [...tokens, name] : [name]).join(" ");
}

// Insert a sign at the caret, or toggle a choice.
function applyKey(key) {
  if (signKeys.contains(key)) activeInput.setRangeText(key.value, activeInput.selectionStart, activeInput.selectionEnd, "end");
  else activeInput.value = computeToggledValue(key.value);
  hasKeypadEdit = true;
  activeInput.dispatchEvent(new Event("input", { bubbles: true }));
}

// Focus the next cell. After the last, focus the button row: on the submit button, one more key press would submit.
function focusNextCell() {
  const nextInput = inputs[inputs.indexOf(activeInput) + 1];
  (nextInput ?? form.querySelector(".work > .actions")).focus();
  if (nextInput) nextInput.select();
  else setActiveInput(null);
}

// Switch the active input to the device's text keyboard.
function showFullKeyboard() {
  activeInput.inputMode = "text";
  activeInput.blur(); // a phone changes its keyboard only when a field gains focus
  activeInput.focus();
}

// Keep the focus in the cell, so that the on-screen keyboard stays open.
keypad.addEventListener("mousedown", (event) => event.preventDefault());
keypad.addEventListener("click", ({ target }) => {
  if (target === nextButton) focusNextCell();
  else if (target === keyboardButton) showFullKeyboard();
  else if (target.matches("button")) applyKey(target);
});

form.addEventListener("input", renderKeypad);
form.addEventListener("row-labels-changed", renderKeypad);
form.addEventListener("focusout", ({ target }) => {
  // Browsers do not fire `change` for a value that a script sets.
  if (hasKeypadEdit) target.dispatchEvent(new Event("change", { bubbles: true }));
  hasKeypadEdit = false;
});
// Hiding the keypad shifts the layout, so with a pointer it waits for `click`, which could otherwise miss its target.
document.addEventListener("focusin", ({ target }) => {
  if (inputs.includes(target)) setActiveInput(target);
  else if (target.matches(":focus-visible") && !keypad.contains(target)) setActiveInput(null);
});
document.addEventListener("click", (event) => {
  if (!event.composedPath().includes(keypad) && !inputs.includes(document.activeElement)) setActiveInput(null);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && setActiveInput(null));
visualViewport.addEventListener("resize", scrollInputIntoView);
new ResizeObserver(scrollInputIntoView).observe(dock); // a list of conflicts increases its height
visualViewport.addEventListener("scroll", positionDock);
addEventListener("scroll", () => keypad.hidden || positionDock());

for (const input of inputs) input.inputMode = getInputMode(input);
