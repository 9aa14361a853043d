// Requests to the server, and asking for its token when it wants one.
import { byId, notify } from "./dom.js";
import { thisTab } from "./storage.js";

let token = thisTab.get("token");
let asking = null;

function askForToken() {
  asking ??= new Promise((resolve, reject) => {
    const dialog = byId("token-dialog");
    notify("token-error", token && "That token was not accepted.");
    byId("token").value = "";
    dialog.onclose = () => {
      asking = null;
      const entered = byId("token").value.trim();
      if (!entered || !byId("token").validity.valid) {
        reject(new Error("This server needs a token. Reload the page to enter it."));
        return;
      }
      token = entered;
      thisTab.set("token", token);
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

/** Send a request. A refusal is thrown as an Error with the `status` and the server's fields. */
export async function send(path, { method = "GET", parameters = {}, json, body } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  for (;;) {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    if (json !== undefined) headers["Content-Type"] = "application/json";
    let response;
    try {
      const address = String(query) ? `${path}?${query}` : path;
      response = await fetch(address, { method, headers, body: body ?? JSON.stringify(json) });
    } catch {
      throw new Error("The server cannot be reached. Is it still running?");
    }
    if (response.ok) return response;
    if (response.status !== 401) {
      const reason = await response.json().catch(() => ({}));
      const detail = reason.detail ?? `the server answered ${response.status}`;
      const message = detail.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
      throw Object.assign(new Error(message), reason, { status: response.status });
    }
    await askForToken();
  }
}

export const request = async (path, options) => (await send(path, options)).json();
