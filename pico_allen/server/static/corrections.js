// The user's corrections, kept in the browser, and their form as training data.
import { toast } from "./dom.js";
import { schemesOf } from "./labels.js";
import { lasting } from "./storage.js";

const STORE = "corrections";
const KEPT = ["id", "pmid", "title", "sentences", "labels", "probabilities", "pico_labels", "pico_probabilities"];

// Each entry is `{record, labels}`, with `labels` holding a list for each scheme that was checked.
let entries = new Map();
const listeners = [];

const keyOf = (record) => JSON.stringify([schemesOf(record).map(({ id }) => id), record.sentences]);
const announce = () => listeners.forEach((listener) => listener());

/** Load the stored corrections, and again whenever another tab changes them. */
export function loadCorrections() {
  const load = () => {
    entries = new Map(lasting.get(STORE, []).map((entry) => [keyOf(entry.record), entry]));
    announce();
  };
  load();
  addEventListener("storage", (event) => event.key === lasting.key(STORE) && load());
}

function commit() {
  if (!lasting.set(STORE, allCorrections())) {
    toast("This browser cannot keep more corrections. Download them before you close the page.");
  }
  announce();
}

export const onCorrection = (listener) => listeners.push(listener);
export const allCorrections = () => [...entries.values()];
export const isChecked = (record, scheme) => Boolean(entries.get(keyOf(record))?.labels[scheme]);

/** A record's labels in one scheme: the user's where there are any, and else the model's. */
export const labelsFor = (record, scheme) =>
  entries.get(keyOf(record))?.labels[scheme] ?? record[scheme];

export function setLabels(record, scheme, labels) {
  const kept = Object.fromEntries(KEPT.map((key) => [key, record[key]]));
  const earlier = entries.get(keyOf(record))?.labels;
  entries.set(keyOf(record), { record: kept, labels: { ...earlier, [scheme]: labels } });
  commit();
}

export function forget(record) {
  entries.delete(keyOf(record));
  commit();
}

/** One JSON line for each abstract that was checked in one set of labels, and has a label left. */
export function trainingLines(schemeId) {
  return allCorrections().flatMap(({ record, labels }, at) => {
    const scheme = schemesOf(record).find(({ id }) => id === schemeId)?.key;
    if (!labels[scheme]?.some((label) => label !== null)) return [];
    const id = String(record.id ?? record.pmid ?? `corrected-${at + 1}`);
    return `${JSON.stringify({ id, sentences: record.sentences, labels: labels[scheme] })}\n`;
  });
}
