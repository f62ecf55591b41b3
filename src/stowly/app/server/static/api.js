// Talking to the server.
import { byId, element } from "viewer/dom.js";
import { inPageWords } from "./advice.js";

/** What the server said when it would not do something. `more` is the rest of its answer. */
export class Refusal extends Error {
  constructor({ detail, ...more }) {
    super(inPageWords(detail));
    this.more = more;
  }
}

// A link may carry the token after its #, which browsers never send.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) {
  sessionStorage.token = linked;
  history.replaceState(null, "", location.pathname);
}

function unreachable() {
  const detail = "Stowly’s server does not answer. Check that it is still running, then try again.";
  throw new Refusal({ detail, isUnreachable: true });
}

/** The response to a GET or, given a body (an object or a form), to a POST. */
export async function request(path, body, options = {}) {
  const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const sent = { method: body === undefined ? "GET" : "POST", headers, body: isJson ? JSON.stringify(body) : body };
  const response = await fetch(`api/${path}`, { ...sent, ...options }).catch(unreachable);
  if (response.status === 401) {
    await askForToken();
    return request(path, body, options);
  }
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ detail: `The server failed (status ${response.status}).` })));
}

export const ask = async (path, body) => (await request(path, body)).json().catch(unreachable);

export const download = async (name, path, body) => saveAs(name, await (await request(path, body)).blob());

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Do `work`, and say in `place` why it failed, if it does. */
export async function reporting(place, work) {
  place.textContent = "";
  try {
    return await work();
  } catch (error) {
    place.textContent = error instanceof Refusal ? error.message : `Something went wrong: ${error.message}`;
    place.scrollIntoView({ block: "nearest" });
    if (!(error instanceof Refusal)) throw error;
  }
}

async function askForToken() {
  const dialog = byId("signing-in");
  byId("wrong-token").hidden = !sessionStorage.token;
  if (!dialog.open) dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  if (byId("token").validity.valid) sessionStorage.token = byId("token").value.trim();
}
