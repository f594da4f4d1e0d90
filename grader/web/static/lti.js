// Run the browser's step of an LTI flow, named by the body's `data-step`. A step returns true if it navigated away.

const LMS_RESPONSE_TIMEOUT_MS = 1500; // Canvas's mobile apps never respond
const parameters = document.getElementById("step").dataset;
const form = document.querySelector("form");
const stateKey = `state-${parameters.state}`;

// Set `key` to `value`, and return what is stored. An undefined `value` only reads, and an empty one deletes.
// Return null if the browser denies this frame storage.
function accessStorage(storageName, key, value) {
  try {
    if (value === "") window[storageName].removeItem(key);
    else if (value !== undefined) window[storageName].setItem(key, value);
    return window[storageName].getItem(key);
  } catch {
    return null;
  }
}

const accessSessionStorage = (key, value) => accessStorage("sessionStorage", key, value);

// Post a message to the LMS's platform storage. Resolve to its response, or to undefined on an error or a timeout.
function sendLmsMessage(subject, values) {
  return new Promise((resolve) => {
    const messageId = crypto.randomUUID();
    setTimeout(resolve, LMS_RESPONSE_TIMEOUT_MS);
    addEventListener("message", ({ origin, data }) => {
      const isResponse = origin === parameters.origin && data?.message_id === messageId && data.subject === `${subject}.response`;
      if (isResponse) resolve(data.error ? undefined : data);
    });
    try {
      const frame = parameters.target === "_parent" ? parent : parent.frames[parameters.target];
      frame.postMessage({ subject, message_id: messageId, key: stateKey, ...values }, parameters.origin);
    } catch {
      resolve();
    }
  });
}

// Return whether this frame can set a partitioned cookie.
function canStoreCookies() {
  document.cookie = "probe=1; Max-Age=5; Secure; SameSite=None; Partitioned";
  return document.cookie.includes("probe=1");
}

// Replace this page with `url`, and return true.
function navigateTo(url) {
  location.replace(url);
  return true;
}

// Save the body of `response` as `filename`, and return to the previous page.
async function downloadResponse(response, filename) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()) });
  link.download = filename;
  link.click();
  history.back();
}

const stepHandlers = {
  // Store the login's signature in the tab, a cookie or the LMS, and continue to the LMS's authorization URL.
  async storeLoginSignature() {
    const isStored =
      accessSessionStorage(stateKey, parameters.proof) ||
      canStoreCookies() ||
      (parameters.target && (await sendLmsMessage("lti.put_data", { value: parameters.proof })));
    return isStored && navigateTo(document.getElementById("authorization-link").href);
  },

  // Post the launch again with the stored signature, to show that this browser started the login.
  async submitLoginSignature() {
    const signature = accessSessionStorage(stateKey) || (parameters.target && (await sendLmsMessage("lti.get_data"))?.value);
    if (!signature) return false;
    const newDeviceId = crypto.randomUUID().replaceAll("-", "").slice(-16);
    form.elements.device.value = accessStorage("localStorage", "device") ?? accessStorage("localStorage", "device", newDeviceId) ?? "";
    form.elements.proof.value = signature;
    form.submit();
    return true;
  },

  // Store the course's session token and flash messages in the tab, and continue to the next page.
  storeSessionToken() {
    const previousUser = accessSessionStorage("user");
    if (parameters.user && previousUser && previousUser !== parameters.user) sessionStorage.clear(); // another user's session tokens
    accessSessionStorage("user", parameters.user);
    accessSessionStorage("notes", JSON.parse(parameters.notes).map(encodeURIComponent).join(" "));
    if (!accessSessionStorage(parameters.course, parameters.pass) && parameters.pass !== "") return false;
    history.replaceState(null, "", parameters.course); // otherwise a URL that differs only in its fragment would not load
    return navigateTo(parameters.next);
  },

  // Fetch this URL again with the session token in a header, which a link cannot send, and display the response.
  async reloadWithSessionToken() {
    const sessionToken = accessSessionStorage(parameters.course);
    if (!sessionToken) return false;
    const response = await fetch(location.href, { headers: { "Grader-Pass": sessionToken, "Grader-Notes": accessSessionStorage("notes") ?? "" } });
    accessSessionStorage("notes", "");
    const disposition = response.headers.get("Content-Disposition") ?? "";
    if (disposition.startsWith("attachment")) {
      const encodedFilename = disposition.match(/filename\*=UTF-8''([^;]+)/);
      await downloadResponse(response, encodedFilename ? decodeURIComponent(encodedFilename[1]) : disposition.match(/filename="?([^";]+)/)[1]);
      return true;
    }
    const html = await response.text();
    if (response.redirected) history.replaceState(null, "", response.url);
    document.open();
    addEventListener("load", () => document.getElementById(location.hash.slice(1))?.scrollIntoView());
    document.write(html);
    document.close();
    return true;
  },

  // Post the deep linking response to the LMS.
  submitDeepLink() {
    form.querySelector("button").disabled = true; // Canvas accepts only one response
    form.submit();
    return true;
  },

  // Tell the LMS that dynamic registration is complete.
  closeRegistration() {
    (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  },
};

if (!(await stepHandlers[document.body.dataset.step]())) document.body.classList.add("step-failed");
