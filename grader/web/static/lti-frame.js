// Adapt a course's pages to an LMS's iframe: send the session token with forms, set the focus, and resize the frame.

const LMS_CHROME_PX = 220;

const { course: courseUrl } = document.getElementById("in-lms").dataset;

// Add this tab's session token for the course, if any, to `formData`.
function addSessionToken(formData) {
  try {
    const sessionToken = sessionStorage.getItem(courseUrl);
    if (sessionToken) formData.set("lms_pass", sessionToken);
  } catch {
    // Without storage, the session token is in a cookie.
  }
}

document.addEventListener("formdata", ({ target, formData }) => target.method === "post" && addSessionToken(formData));
document.addEventListener("outbox-form", ({ detail }) => addSessionToken(detail));

// Browsers ignore this attribute in a cross-origin frame.
document.querySelector("[autofocus]")?.focus();

// Fit the frame to the window's height, so that the save bar and the exam timer stay visible.
if (parent !== window) parent.postMessage({ subject: "lti.frameResize", height: Math.max(outerHeight - LMS_CHROME_PX, 480) }, "*");
