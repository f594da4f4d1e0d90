// This page is the response to a form. Make reloading it, or coming back to it, fetch the sheet without posting again.

history.replaceState(history.state, "", location.href);
