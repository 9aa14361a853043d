// Uploading exports, and each file's progress, counts and problems.
import { request, send } from "./api.js";
import { current, refresh, route } from "./current.js";
import { byId, count, element, fill, notify, number } from "./dom.js";
import { go, goTo, place } from "./place.js";

const COUNTS = { read: "Records", duplicates: "Duplicates", withdrawn: "Withdrawn", new: "New" };

let limits;
// Files that the server does not have yet. `review` is null until their review has been started.
let unsent = [];
let uploads = Promise.resolve();
let drawn = "";
const choices = new Map();

export const isUploading = () => unsent.some(({ review, state }) => review === current.id && state === "uploading");

async function act(path, options) {
  try {
    await send(route(path), options);
    await refresh();
    byId("choose").focus();
  } catch (error) {
    notify("review-error", error.message);
  }
}

function remove(file) {
  const question = `Take ${file.name} out of this review? Records that no other file has go too, with your decisions on them.`;
  if (unsent.includes(file)) {
    unsent = unsent.filter((other) => other !== file);
    drawFiles();
  } else if (!file.read || confirm(question)) act(`files/${file.id}`, { method: "DELETE" });
}

// The form is kept, so that another file's progress does not undo a choice that is half made.
function drawChoice(file) {
  const key = JSON.stringify([file.id, file.columns]);
  if (choices.has(key)) return choices.get(key);
  const select = (name, none, required) =>
    element("select", { name, required }, element("option", { value: "" }, none), file.columns.map((value) => element("option", { value }, value)));
  const onsubmit = (event) => {
    event.preventDefault();
    const json = Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value));
    act(`files/${file.id}/columns`, { method: "PUT", json });
  };
  const form = element(
    "form",
    { class: "notice row choice", onsubmit },
    element("p", {}, "It is not clear which columns to read. Choose them."),
    element("label", {}, "Abstracts", select("abstract_column", "Choose…", false)),
    element("label", {}, "Titles", select("title_column", "Choose…", false)),
    element("button", { class: "primary" }, "Read this file"),
  );
  return choices.set(key, form).get(key);
}

function drawMessages(file) {
  const id = `messages-${file.id}`;
  const unlisted = file.message_count - file.messages.length;
  const skipped = file.skipped ? `, with ${count(file.skipped, "damaged record")} left out and not counted` : "";
  return element(
    "details",
    { class: "notice", id, open: byId(id)?.open ?? file.message_count <= 2 },
    element("summary", {}, `${count(file.message_count, "thing")} to check in this file${skipped}`),
    element("ul", {}, file.messages.map((text) => element("li", {}, text)), unlisted && element("li", {}, `and ${unlisted} more`)),
  );
}

function drawFile(file, keys) {
  const working = ["uploading", "waiting", "labelling"].includes(file.state);
  const progress = {
    uploading: "Uploading…",
    waiting: "Waiting…",
    labelling: file.total ? `Labelling ${number(file.done)} of ${count(file.total, "record")}` : "Reading…",
  }[file.state];
  const bar = { "aria-label": file.name, max: file.total || null, value: file.total ? file.done : null };
  const notes = [
    working && element("p", { class: "row muted" }, element("progress", bar), progress),
    file.columns?.length ? drawChoice(file) : file.error && element("p", { class: "notice error", role: "alert" }, file.error),
    file.message_count && drawMessages(file),
  ].filter(Boolean);
  const button = { class: "small", id: file.id && `remove-${file.id}`, onclick: () => remove(file), "aria-label": `Remove ${file.name}` };
  return element(
    "tbody",
    { class: "file" },
    element(
      "tr",
      {},
      element("th", { scope: "row" }, file.name),
      keys.map((key) => element("td", {}, file.read || file.state === "done" ? number(file[key]) : "–")),
      element("td", {}, file.state !== "uploading" && element("button", button, "Remove")),
    ),
    notes.length && element("tr", {}, element("td", { colspan: keys.length + 2, class: "notes" }, notes)),
  );
}

function drawTotals({ files, counts, busy }) {
  const sum = (key) => files.reduce((total, file) => total + file[key], 0);
  const less = [count(sum("duplicates"), "duplicate"), sum("withdrawn") && `${number(sum("withdrawn"))} withdrawn by PubMed`];
  const equation = `${[count(sum("read"), "record"), ...less].filter(Boolean).join(" − ")} = ${number(sum("new"))} to screen.`;
  const shown = ["read", "labelled", "duplicate", "merged", "skipped"];
  const rest = Object.entries(counts).filter(([name, found]) => found && !shown.includes(name));
  const also = rest.map(([name, found]) => `${number(found)} ${name.replaceAll("_", " ").replace("english", "English")}`);
  return !busy && sum("read") && [equation, also.length && ` Among the records: ${also.join(", ")}.`];
}

export function drawFiles() {
  const files = [...(current.status?.files ?? []), ...unsent.filter(({ review }) => review === current.id)];
  byId("uploads").classList.toggle("started", files.length > 0);
  fill(byId("drop-heading"), current.id ? "Drop your search exports here" : "Drop search exports here to start a review");
  fill(byId("review-counts"), current.status && drawTotals(current.status));
  if (drawn === JSON.stringify(files)) return;
  drawn = JSON.stringify(files);
  const keys = Object.keys(COUNTS).filter((key) => key !== "withdrawn" || files.some((file) => file.withdrawn));
  const headings = ["File", ...keys.map((key) => COUNTS[key]), element("span", { class: "unseen" }, "Remove")];
  const head = element("thead", {}, element("tr", {}, headings.map((text) => element("th", { scope: "col" }, text))));
  const focused = document.activeElement;
  fill(byId("file-list"), files.length && head, files.map((file) => drawFile(file, keys)));
  (focused.isConnected ? focused : byId(focused.id))?.focus({ preventScroll: true });
}

async function upload(file, entry) {
  try {
    if (file.size > limits.upload_bytes) {
      const limit = `${Math.round(limits.upload_bytes / 2 ** 20)} MiB`;
      throw new Error(`This file is over the limit of ${limit}. Compress it with gzip, or export it in parts.`);
    }
    // A dropped folder looks like a file until it is read.
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error("This cannot be read. If it is a folder, drop the files that are in it.");
    });
    if (!entry.review) {
      const name = `Review of ${new Date().toLocaleDateString("en-GB", { dateStyle: "long" })}`;
      const { id } = await request("reviews", { method: "POST", parameters: { name } });
      for (const other of unsent) other.review ??= id;
      goTo({ view: "review", review: id });
    }
    await send(`reviews/${entry.review}/files`, { method: "POST", parameters: { name: file.name }, body: file });
    entry.sent = true;
  } catch (error) {
    Object.assign(entry, { state: "failed", error: error.message });
  }
  unsent = unsent.filter(({ sent }) => !sent);
  await refresh();
  drawFiles();
}

function add(files) {
  if (!current.id) goTo({ view: "review", review: "all" });
  else if (place().view === "review") go({ step: null, study: null });
  else goTo({ view: "review", review: current.id });
  notify("review-error");
  for (const file of files) {
    const entry = { name: file.name, state: "uploading", review: current.id };
    unsent.push(entry);
    uploads = uploads.then(() => upload(file, entry));
  }
  drawFiles();
}

export function startFiles(info) {
  limits = info.limits;
  byId("choose").onclick = () => byId("files").click();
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
      if (name === "drop") add([...event.dataTransfer.files]);
    });
  }
  addEventListener("beforeunload", (event) => {
    if (unsent.some(({ state }) => state === "uploading")) event.preventDefault();
  });
}
