// The open review: its status, kept up to date while files are being labelled.
import { request } from "./api.js";
import { notify } from "./dom.js";

const BUSY_POLL_MS = 500;
const RETRY_MS = 3000;

/** `id` is null when none is open, and `status` until the server has answered. */
export const current = { id: null, status: null };

const listeners = [];
let timer;
let latest = 0;

export const onStatus = (listener) => listeners.push(listener);
export const route = (path) => `reviews/${current.id}/${path}`;

/** Whether the counts and downloads lack part of some file. */
export const isPartial = () => Boolean(current.status?.busy || current.status?.files.some((file) => file.state === "failed" && file.read));

export async function refresh() {
  const ticket = ++latest;
  clearTimeout(timer);
  if (!current.id) return;
  try {
    const status = await request(`reviews/${current.id}`);
    if (ticket !== latest) return;
    current.status = status;
    notify("review-error");
    if (status.busy) timer = setTimeout(refresh, BUSY_POLL_MS);
  } catch (error) {
    if (ticket !== latest) return;
    if (error.status === 404) current.status = null;
    else timer = setTimeout(refresh, RETRY_MS);
    notify("review-error", error.message);
  }
  listeners.forEach((listener) => listener());
}

export function open(id) {
  if (id === current.id) return;
  Object.assign(current, { id, status: null });
  notify("review-error");
  refresh();
}

/** Change the review's name, question or keywords. */
export async function change(json) {
  await request(`reviews/${current.id}`, { method: "PATCH", json });
  await refresh();
}
