// Reveal a worked solution one stage at a time, with buttons, the arrow keys or a presentation remote.

const stageElements = [...document.querySelectorAll("[data-stage]")];
const parts = [...document.querySelectorAll("[data-part]")];
const lastStage = Math.max(...stageElements.map((element) => Number(element.dataset.stage)));
const [startButton, stepper, backButton, nextButton, showAllButton, progress] = ["start", "stepper", "back", "next", "all", "progress"].map((id) =>
  document.getElementById(id),
);
let currentStage = Infinity;

// Show the solution up to `stage`, or all of it if `stage` is Infinity.
function showStage(stage) {
  currentStage = stage;
  const isStepping = stage !== Infinity;
  for (const element of stageElements) {
    const elementStage = Number(element.dataset.stage);
    element.classList.toggle("unrevealed", elementStage > stage);
    element.classList.toggle("current", elementStage === stage);
    if ("interim" in element.dataset) element.hidden = elementStage !== stage;
    if (element.matches("details")) element.open = !isStepping || elementStage === stage;
  }
  for (const part of parts) part.hidden = Number(part.dataset.part) > Math.max(stage, 1);
  stepper.hidden = !isStepping;
  startButton.hidden = isStepping;
  // The `disabled` attribute would remove the focus from the button.
  backButton.setAttribute("aria-disabled", stage === 0);
  nextButton.setAttribute("aria-disabled", stage === lastStage);
  progress.textContent = progress.dataset.text.replace("{step}", stage).replace("{steps}", lastStage);
  if (isStepping) parts.findLast((part) => !part.hidden).scrollIntoView({ block: "start" });
}

const moveStage = (offset) => showStage(Math.min(Math.max(currentStage + offset, 0), lastStage));

startButton.addEventListener("click", () => {
  showStage(0);
  nextButton.focus();
});
backButton.addEventListener("click", () => moveStage(-1));
nextButton.addEventListener("click", () => moveStage(1));
showAllButton.addEventListener("click", () => {
  showStage(Infinity);
  startButton.focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  const offset = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
  if (!offset || currentStage === Infinity || event.altKey || event.metaKey) return;
  event.preventDefault();
  moveStage(offset);
});
showStage(Infinity);
