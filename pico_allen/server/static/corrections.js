// The user's corrections of sentence labels, and their form as training data. The browser lists
// them all, and each is also written to every review that has its abstract.
import { request, send } from "./api.js";
import { toast } from "./dom.js";
import { isSame, schemesOf } from "./labels.js";
import { lasting } from "./storage.js";

const STORE = "corrections";
const KEPT = ["id", "pmid", "title", "sentences", "labels", "probabilities", "pico_labels", "pico_probabilities"];
const BROUGHT_AT_ONCE = 100;

// Each entry is `{record, labels, homes}`. `labels` holds a list for each scheme that was checked,
// and `homes` the study's key in each review that has it.
let entries = new Map();
let writing = Promise.resolve();
const listeners = [];

const keyOf = (record) => JSON.stringify([schemesOf(record).map(({ id }) => id), record.sentences]);
const announce = () => listeners.forEach((listener) => listener());
const cameCorrected = (record, scheme) => record.label_origins?.[scheme] === "user";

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

/** Write some schemes' labels to the entry's reviews. If one refuses, `earlier` is put back. */
function write({ record, homes = {} }, labels, earlier) {
  for (const [review, study] of Object.entries(homes)) {
    for (const [key, list] of Object.entries(labels)) {
      writing = writing
        .then(() => send(`reviews/${review}/studies/${study}/labels`, { method: "PUT", json: { key, labels: list } }))
        .catch((error) => {
          if (error.status === 404) return;
          toast(`That change was not saved. ${error.message}`);
          if (earlier) entries.set(keyOf(record), earlier);
          else entries.delete(keyOf(record));
          commit();
        });
    }
  }
}

/** Settles once the reviews have every correction made so far. */
export const written = () => writing;
export const onCorrection = (listener) => listeners.push(listener);
export const allCorrections = () => [...entries.values()];
export const isChecked = (record, scheme) => Boolean(entries.get(keyOf(record))?.labels[scheme]);

/** A record's labels in one scheme: the user's where there are any, and else the model's. */
export const labelsFor = (record, scheme) => entries.get(keyOf(record))?.labels[scheme] ?? record[scheme];

/** The record with the model's labels, which a corrected one keeps only as probabilities. */
export function asModelled(record) {
  const likeliest = (row) => (row ? Object.keys(row).reduce((best, label) => (row[label] > row[best] ? label : best)) : null);
  const corrected = schemesOf(record).filter(({ key }) => cameCorrected(record, key));
  return { ...record, ...Object.fromEntries(corrected.map(({ key, chances }) => [key, record[chances].map(likeliest)])) };
}

function entryFor(record, labels, homes) {
  const earlier = entries.get(keyOf(record));
  const modelled = asModelled(record);
  return {
    record: earlier?.record ?? Object.fromEntries(KEPT.map((key) => [key, modelled[key]])),
    labels: { ...earlier?.labels, ...labels },
    homes: { ...earlier?.homes, ...homes },
  };
}

export function setLabels(record, scheme, labels, homes) {
  const entry = entryFor(record, { [scheme]: labels }, homes);
  write(entry, { [scheme]: labels }, entries.get(keyOf(record)));
  entries.set(keyOf(record), entry);
  commit();
}

/** Remove a record's correction, and return it for `restore`. */
export function forget(record) {
  const entry = entries.get(keyOf(record));
  write(entry, Object.fromEntries(Object.keys(entry.labels).map((key) => [key, null])), entry);
  entries.delete(keyOf(record));
  commit();
  return entry;
}

export function restore(entry) {
  write(entry, entry.labels, entries.get(keyOf(entry.record)));
  entries.set(keyOf(entry.record), entry);
  commit();
}

/** Move the corrections of a text to its edited form, and say how many were on sentences that changed. */
export function carryOver(before, after) {
  const entry = entries.get(keyOf(before));
  if (!entry || entries.has(keyOf(after))) return 0;
  const tidy = (sentence) => sentence.replace(/\s+/g, " ");
  const unclaimed = before.sentences.map(tidy);
  const sources = after.sentences.map((sentence) => {
    const at = unclaimed.indexOf(tidy(sentence));
    if (at >= 0) unclaimed[at] = null;
    return at;
  });
  const changed = Object.entries(entry.labels).flatMap(([key, list]) =>
    [...list.keys()].filter((at) => !isSame(list[at], entry.record[key][at])),
  );
  const lost = changed.filter((at) => !sources.includes(at)).length;
  // Text that shares little with the old is another abstract, which nobody has checked.
  const isSameText = 2 * sources.filter((at) => at >= 0).length >= before.sentences.length;
  if (!isSameText && lost === changed.length) return 0;
  const labels = Object.entries(entry.labels).map(([key, list]) => [key, sources.map((from, at) => (from < 0 ? after[key][at] : list[from]))]);
  entries.set(keyOf(after), entryFor(after, Object.fromEntries(labels)));
  if (isSameText && !Object.keys(entry.homes ?? {}).length) entries.delete(keyOf(before));
  commit();
  return lost;
}

/** Take in what a review says of its records, since its word is the one that counts. */
export function learnFrom(review, hits) {
  const before = JSON.stringify(allCorrections());
  for (const { record, study } of hits) {
    const keys = schemesOf(record).map(({ key }) => key).filter((key) => cameCorrected(record, key));
    const labels = Object.fromEntries(keys.map((key) => [key, record[key]]));
    if (keys.length) entries.set(keyOf(record), entryFor(record, labels, { [review]: study }));
    else if (entries.get(keyOf(record))?.homes?.[review] === study) delete entries.get(keyOf(record)).homes[review];
  }
  if (before !== JSON.stringify(allCorrections())) lasting.set(STORE, allCorrections());
}

/** List the corrections that a review holds, wherever they were made. */
export async function fetchFrom(review) {
  await writing;
  const asked = writing;
  const hits = await request(`reviews/${review}/corrections`);
  if (asked !== writing) return;
  learnFrom(review, hits);
  announce();
}

/** Give a review the corrections that only the browser has, and say how many it took. */
export async function bringTo(review) {
  const homeless = allCorrections().filter(({ homes }) => !homes?.[review]);
  let taken = 0;
  while (homeless.length) {
    const batch = homeless.splice(0, BROUGHT_AT_ONCE);
    const json = batch.map(({ record, labels }) => ({ sentences: record.sentences, labels }));
    const studies = await request(`reviews/${review}/corrections`, { method: "POST", json });
    for (const [at, study] of studies.entries()) {
      if (study === null) continue;
      batch[at].homes = { ...batch[at].homes, [review]: study };
      taken += 1;
    }
  }
  if (taken) commit();
  return taken;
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
