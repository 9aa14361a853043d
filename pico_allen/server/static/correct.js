// The Correct view: change sentences' labels, and download them as training data.
import * as corrections from "./corrections.js";
import { byId, count, element, fill, percent, save } from "./dom.js";
import { confidence, DOUBT, isSame, listOf, nameOf, schemesOf } from "./labels.js";
import { showTab } from "./tabs.js";

let current = null;
// The study's key in each review that has the current record.
let homes = {};
let refreshers = [];
// Corrections that were removed, which can be had back until the page is closed.
let removed = [];

const titleOf = (record) =>
  (typeof record.title === "string" && record.title.trim()) ||
  `${[...record.sentences.join(" ")].slice(0, 70).join("")}…`;

function chooser(record, scheme, at) {
  const given = record[scheme.key][at];
  const choices = [...(listOf(given).length > 1 ? [given] : []), ...scheme.labels, null];
  const select = element(
    "select",
    {
      "aria-label": `${scheme.name} of sentence ${at + 1}`,
      onchange() {
        const labels = [...corrections.labelsFor(record, scheme.key)];
        labels[at] = choices[select.selectedIndex];
        corrections.setLabels(record, scheme.key, labels, homes);
      },
    },
    choices.map((label) => element("option", {}, nameOf(label))),
  );
  const note = element("span", { class: "muted" });
  refreshers.push(() => {
    const label = corrections.labelsFor(record, scheme.key)[at];
    const original = record[scheme.key][at];
    const probability = confidence(record, scheme, at);
    const doubtful = probability < DOUBT;
    select.selectedIndex = choices.findIndex((choice) => isSame(choice, label));
    select.className = !isSame(label, original) ? "changed" : doubtful ? "doubtful" : "";
    if (!isSame(label, original)) fill(note, `was ${nameOf(original)}`);
    else fill(note, doubtful && `unsure · ${percent(probability)}`);
  });
  return element("div", {}, select, note);
}

function approver(record, scheme) {
  const button = element("button", {
    onclick: () => corrections.setLabels(record, scheme.key, corrections.labelsFor(record, scheme.key), homes),
  });
  refreshers.push(() => {
    const checked = corrections.isChecked(record, scheme.key);
    button.textContent = checked ? `${scheme.name} labels kept` : `Keep ${scheme.name} labels as they are`;
    button.setAttribute("aria-disabled", checked);
  });
  return button;
}

function drawEditor() {
  refreshers = [];
  if (!current) {
    const advice = "Label an abstract under Read, or find one under Review, and choose “Correct labels”.";
    const content = [element("h2", {}, "Nothing to correct yet"), element("p", { class: "lead" }, advice)];
    fill(byId("editor"), element("div", { class: "empty" }, content));
    return;
  }
  const record = current;
  const schemes = schemesOf(record);
  const headings = ["Sentence", ...schemes.map((scheme) => scheme.name)];
  const advice = "Change any label that is wrong. The others are kept as the model gave them, so check them too.";
  fill(
    byId("editor"),
    element("h2", { class: "title" }, titleOf(record)),
    element("p", { class: "lead" }, advice),
    element("div", { class: "edit-row head" }, headings.map((name) => element("div", { class: "eyebrow" }, name))),
    record.sentences.map(
      (sentence, at) =>
        sentence.trim() &&
        element(
          "div",
          { class: "edit-row" },
          element("p", { dir: "auto" }, sentence),
          schemes.map((scheme) => chooser(record, scheme, at)),
        ),
    ),
    element(
      "div",
      { class: "row" },
      schemes.map((scheme) => approver(record, scheme)),
      Object.keys(homes).length && element("button", { class: "primary", onclick: () => showTab("review") }, "Back to the review"),
    ),
  );
  refreshers.forEach((refresh) => refresh());
}

function listItem({ record, labels }) {
  const changes = Object.entries(labels).flatMap(([scheme, list]) =>
    list.filter((label, at) => !isSame(label, record[scheme][at])),
  );
  const remove = () => {
    removed.push(corrections.forget(record));
    drawList();
    byId("corrected").querySelector(".removed:last-child button").focus();
  };
  return element(
    "li",
    {},
    element("button", { class: "link", onclick: () => correct(record) }, titleOf(record)),
    element(
      "div",
      { class: "row" },
      element("span", { class: "muted spacer" }, `${count(changes.length, "label")} changed`),
      element("button", { class: "small", onclick: remove, "aria-label": `Remove ${titleOf(record)}` }, "Remove"),
    ),
  );
}

function removedItem(entry) {
  const undo = () => {
    removed = removed.filter((other) => other !== entry);
    corrections.restore(entry);
    byId("editor").focus();
  };
  const title = titleOf(entry.record);
  const button = element("button", { class: "small", onclick: undo, "aria-label": `Undo the removal of ${title}` }, "Undo");
  return element("li", { class: "removed row tight" }, element("span", { class: "muted" }, `Removed: ${title}`), button);
}

function drawList() {
  const entries = corrections.allCorrections();
  fill(byId("correct-count"), String(entries.length));
  byId("correct-count").hidden = !entries.length;
  const items = [...entries.map(listItem), ...removed.map(removedItem)];
  fill(byId("corrected"), items.length ? items : element("li", { class: "muted" }, "None yet."));
  const schemes = new Map(entries.flatMap(({ record }) => schemesOf(record)).map((each) => [each.id, each]));
  const buttons = [...schemes.values()].map((scheme) => {
    const lines = corrections.trainingLines(scheme.id);
    const onclick = () => save(new Blob(lines, { type: "application/jsonl" }), `corrections-${scheme.file}.jsonl`);
    const text = `Download ${scheme.name} labels (${count(lines.length, "abstract")})`;
    return lines.length && element("button", { class: "primary", onclick, title: scheme.labels.map(nameOf).join(", ") }, text);
  });
  fill(byId("correct-downloads"), buttons);
}

/** Make `record` the one that the Correct view shows. */
export function offer(record, itsHomes = {}) {
  current = schemesOf(record).length ? corrections.asModelled(record) : null;
  homes = itsHomes;
  drawEditor();
}

export function correct(record, itsHomes) {
  offer(record, itsHomes);
  showTab("correct");
  byId("editor").focus();
}

export function startCorrect() {
  corrections.onCorrection(() => {
    refreshers.forEach((refresh) => refresh());
    drawList();
  });
  drawEditor();
  drawList();
}
