// The user's corrections, kept in the browser, and their form as training data.
import { toast } from "./dom.js";
import { lasting } from "./storage.js";

const KEPT = ["id", "pmid", "title", "sentences", "labels", "probabilities", "pico_labels", "pico_probabilities"];

// Each entry is `{record, labels}`, with `labels` holding a list for each scheme that was checked.
let entries = new Map();
let storeName;
const listeners = [];

const keyOf = (record) => JSON.stringify(record.sentences);
const announce = () => listeners.forEach((listener) => listener());

/** Corrections are kept apart for each set of labels, so that a download never mixes two. */
export function loadCorrections(labelNames) {
  storeName = `corrections.${JSON.stringify([...labelNames].sort())}`;
  const load = () => {
    entries = new Map(lasting.get(storeName, []).map((entry) => [keyOf(entry.record), entry]));
    announce();
  };
  load();
  addEventListener("storage", (event) => event.key === lasting.key(storeName) && load());
}

function commit() {
  if (!lasting.set(storeName, allCorrections())) {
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

/** One JSON line for each abstract that was checked in `scheme` and has a label left. */
export function trainingLines(scheme) {
  return allCorrections().flatMap(({ record, labels }, at) => {
    if (!labels[scheme]?.some((label) => label !== null)) return [];
    const id = String(record.id ?? record.pmid ?? `corrected-${at + 1}`);
    return `${JSON.stringify({ id, sentences: record.sentences, labels: labels[scheme] })}\n`;
  });
}
