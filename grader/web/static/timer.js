// Display an exam's countdown. The server enforces the deadline.

const WARNING_SECONDS = 300;
const MAX_COUNTDOWN_SECONDS = 24 * 3600; // before that, the page's own text gives the date
const TICK_MS = 250;
const RETRY_MS = 4000;

const timer = document.getElementById("timer");
const form = document.querySelector("form.sheet");
const { sendCells } = await import(document.getElementById("outbox-script").src);
let endMs;
let lastWarning = "";
let hasSentLastEdits = false;

// Set the end time relative to the device's clock, which works even if that is wrong, and runs during sleep.
function setSecondsLeft(seconds) {
  endMs = Date.now() + 1000 * seconds;
  history.replaceState({ endMs }, "");
}

// Format `seconds` as M:SS or H:MM:SS.
function formatDuration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}`;
}

// Announce the five-minute and one-minute warnings to screen readers, which do not read the countdown itself.
function announceWarning(secondsLeft) {
  const warning = secondsLeft <= 60 ? timer.dataset.oneMinute : timer.dataset.fiveMinutes;
  if (secondsLeft > WARNING_SECONDS || warning === lastWarning) return;
  document.getElementById("live-region").textContent = lastWarning = warning;
}

// Render the time left. At the deadline send the last edits, and after the grace period reload the sheet.
async function updateTimer() {
  const secondsLeft = Math.ceil((endMs - Date.now()) / 1000);
  const text = timer.dataset.left.replace("{time}", formatDuration(Math.max(secondsLeft, 0)));
  if (secondsLeft < MAX_COUNTDOWN_SECONDS && timer.textContent !== text) timer.textContent = text;
  announceWarning(secondsLeft);
  timer.classList.toggle("expiring", secondsLeft <= WARNING_SECONDS);
  if (secondsLeft <= 1 && !hasSentLastEdits) sendCells(timer.dataset.sheet);
  hasSentLastEdits = secondsLeft <= 1;
  if (secondsLeft >= -Number(timer.dataset.grace)) setTimeout(updateTimer, TICK_MS);
  else if (await sendCells(timer.dataset.sheet)) location.assign(form.getAttribute("action"));
  else setTimeout(updateTimer, RETRY_MS);
}

// Back shows cached HTML, with the time that was left when it was rendered.
const isCached = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
setSecondsLeft(isCached && history.state?.endMs ? (history.state.endMs - Date.now()) / 1000 : Number(timer.dataset.seconds));
form.addEventListener("time-left", ({ detail }) => setSecondsLeft(detail));
updateTimer();
