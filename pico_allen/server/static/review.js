// The Review view: uploading exports and following their progress.
import { request, send } from "./api.js";
import { browse, startBrowse, stopBrowsing } from "./browse.js";
import { byId, count, element, fill, notify } from "./dom.js";
import { thisTab } from "./storage.js";
import { showTab } from "./tabs.js";

const BUSY_POLL_MS = 500;
// An open page keeps its review from expiring.
const IDLE_POLL_MS = 120_000;

let limits;
let review = thisTab.get("review");
let status = null;
let unsent = [];
let uploads = Promise.resolve();
let timer;
let drawnFiles = "";
let browsed = "";

function drawFile(file, at) {
  const working = ["uploading", "waiting", "labelling"].includes(file.state);
  const progress = {
    uploading: "Uploading…",
    waiting: "Waiting…",
    labelling: file.total ? `Labelling ${file.done.toLocaleString("en")} of ${count(file.total, "record")}` : "Reading…",
    done: `${count(file.done ?? 0, "record")} read`,
    failed: file.done ? `Stopped after ${count(file.done, "record")}` : "Not read",
  }[file.state];
  const unlisted = file.message_count - file.messages?.length;
  return element(
    "li",
    { class: "file" },
    element(
      "div",
      { class: "row" },
      element("span", { class: "spacer" }, file.name),
      element("span", { class: "muted" }, progress),
      working && element("progress", { "aria-label": file.name, max: file.total || null, value: file.total ? file.done : null }),
    ),
    file.error && element("p", { class: "notice error", role: "alert" }, file.error),
    file.message_count &&
      element(
        "details",
        { class: "notice", id: `messages-${at}`, open: byId(`messages-${at}`)?.open ?? file.message_count <= 2 },
        element("summary", {}, `${count(file.message_count, "thing")} to check in this file`),
        element("ul", {}, file.messages.map((text) => element("li", {}, text)), unlisted && element("li", {}, `and ${unlisted} more`)),
      ),
  );
}

function draw() {
  const files = [...(status?.files ?? []), ...unsent];
  if (drawnFiles !== JSON.stringify(files)) fill(byId("file-list"), files.map(drawFile));
  drawnFiles = JSON.stringify(files);
  byId("uploads").classList.toggle("started", files.length > 0);
  byId("discard").hidden = !files.length;
  const counts = Object.entries(status?.counts ?? {}).filter(([, number]) => number);
  const totals = counts.map(([name, number]) => `${number.toLocaleString("en")} ${name.replaceAll("_", " ")}`);
  fill(byId("review-counts"), !status?.busy && totals.join(" · "));

  const onIndex = byId("source").value === "index";
  byId("uploads").hidden = onIndex;
  const wanted = onIndex ? "index" : status?.records ? JSON.stringify([review, status.records, status.busy, status.files.length]) : "";
  if (wanted === browsed) return;
  browsed = wanted;
  if (wanted) browse(onIndex ? null : review);
  else stopBrowsing();
}

function setReview(id) {
  review = id;
  status = null;
  thisTab.set("review", id);
}

async function poll() {
  const asked = review;
  let delay = IDLE_POLL_MS;
  try {
    const answer = asked && (await request(`reviews/${asked}`));
    if (asked !== review) return;
    status = answer;
    if (status) notify("review-error");
    if (status?.busy) delay = BUSY_POLL_MS;
  } catch (error) {
    if (asked !== review) return;
    if (error.status === 404) setReview(null);
    else delay = 10 * BUSY_POLL_MS;
    notify("review-error", error.message);
  }
  draw();
  clearTimeout(timer);
  if (review) timer = setTimeout(poll, delay);
}

async function upload(file, entry) {
  if (!unsent.includes(entry)) return;
  try {
    if (file.size > limits.upload_bytes) {
      const limit = `${Math.round(limits.upload_bytes / 2 ** 20)} MiB`;
      throw new Error(`This file is over the limit of ${limit}. Use “allennlp index” for it.`);
    }
    // A dropped folder looks like a file until it is read.
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error("This cannot be read. If it is a folder, drop the files that are in it.");
    });
    if (!review) setReview((await request("reviews", { method: "POST" })).id);
    await send(`reviews/${review}/files`, { method: "POST", parameters: { name: file.name }, body: file });
    unsent = unsent.filter((other) => other !== entry);
  } catch (error) {
    Object.assign(entry, { state: "failed", error: error.message });
  }
  await poll();
}

function add(files) {
  byId("source").value = "uploads";
  notify("review-error");
  for (const file of files) {
    const entry = { name: file.name, state: "uploading" };
    unsent.push(entry);
    uploads = uploads.then(() => upload(file, entry));
  }
  draw();
}

function discard() {
  if (status?.records && !confirm("Remove these records from the server? Your own files are not touched.")) return;
  if (review) send(`reviews/${review}`, { method: "DELETE" }).catch((error) => notify("review-error", error.message));
  setReview(null);
  unsent = [];
  draw();
  byId("choose").focus();
}

export function startReview(info) {
  limits = info.limits;
  startBrowse();
  fill(
    byId("source"),
    info.index && element("option", { value: "index" }, info.index),
    element("option", { value: "uploads", selected: Boolean(review) }, "Files that you upload"),
  );
  byId("sources").hidden = !info.index;
  byId("source").onchange = draw;
  byId("choose").onclick = () => byId("files").click();
  byId("discard").onclick = discard;
  byId("files").onchange = ({ target }) => {
    add([...target.files]);
    target.value = "";
  };
  // Files may land anywhere: left to itself, the browser would leave the page to show them.
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      byId("drop").classList.toggle("over", name === "dragover");
      if (name !== "drop") return;
      showTab("review");
      add([...event.dataTransfer.files]);
    });
  }
  poll();
}
