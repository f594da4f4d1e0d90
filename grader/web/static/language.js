// Switch the language in the same tab, and preserve the values of the page's form fields.

const languageNav = document.querySelector("nav.languages");
const storageKey = `typed at ${location.pathname}`;
// A sheet restores its own answers.
const fields = document.querySelector("form.sheet")
  ? []
  : [...document.querySelectorAll("main :is(input:not([type=hidden], [type=file], [type=password]), select, textarea)[name]")];
const isCheckable = (field) => field.type === "radio" || field.type === "checkbox";
const getValueProperty = (field) => (isCheckable(field) ? "checked" : "value");
const fieldNames = fields.map((field) => field.name).join();

// Store the fields' values before a language link is followed, or resubmit a marked practice sheet to its URL.
function handleLanguageClick(event) {
  const link = event.target.closest("a");
  if (!link || !languageNav.dataset.preserve || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (languageNav.dataset.preserve === "resubmit") {
    const form = document.querySelector("form.sheet");
    event.preventDefault();
    form.setAttribute("action", link.href);
    HTMLFormElement.prototype.submit.call(form);
    return;
  }
  try {
    sessionStorage.setItem(storageKey, JSON.stringify([fieldNames, fields.map((field) => field[getValueProperty(field)])]));
    link.removeAttribute("target");
  } catch {
    link.target = "_blank"; // storage is unavailable, so leave the values in this tab
  }
}

// Remove and return the stored [field names, values], or [] if there are none.
function popStoredFields() {
  try {
    const storedFields = JSON.parse(sessionStorage.getItem(storageKey));
    sessionStorage.removeItem(storageKey);
    return storedFields ?? [];
  } catch {
    return [];
  }
}

languageNav.addEventListener("click", handleLanguageClick);
const [storedFieldNames, storedValues] = popStoredFields();
if (storedFieldNames === fieldNames) {
  fields.forEach((field, index) => {
    if (field[getValueProperty(field)] === storedValues[index]) return;
    field[getValueProperty(field)] = storedValues[index];
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  });
}
