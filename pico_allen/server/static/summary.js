// What stands beside an abstract: its facts, and the roles that it has and lacks.
import { labelsFor } from "./corrections.js";
import { count, element } from "./dom.js";
import { drawFacts } from "./facts.js";
import { ELEMENTS, isSame, listOf, nameOf, schemesOf } from "./labels.js";

// A role also counts as there if its probabilities over all the sentences add up to this.
const ENOUGH = 0.9;

const card = (id, heading, ...content) =>
  element("section", { class: "card", id }, element("h2", { class: "eyebrow" }, heading), content);

export function drawPico(study) {
  const { record, details } = study;
  const scheme = schemesOf(record).find(({ isPico }) => isPico);
  if (!scheme && !record.phrases && !details.cells.length) return null;
  const labels = scheme ? labelsFor(record, scheme.key) : [];
  const more = (heading) => {
    const sentences = record.sentences.filter((_, at) => listOf(labels[at]).some((label) => ELEMENTS.get(label) === heading));
    const quotes = sentences.map((sentence) => element("blockquote", {}, sentence));
    const summary = element("summary", {}, count(sentences.length, "sentence"));
    return sentences.length > 0 && element("details", { class: "muted" }, summary, quotes);
  };
  return card("pico", "The study", drawFacts(study, { always: scheme || record.phrases ? [...ELEMENTS.values()] : [], more }));
}

/** The first label of each needed group that no sentence has, or comes close to having. */
function lacking(record, scheme) {
  const labels = labelsFor(record, scheme.key);
  if (!labels.some(Boolean)) return [];
  const weight = (label, at) => {
    if (listOf(labels[at]).includes(label)) return 1;
    return isSame(labels[at], record[scheme.key][at]) ? (record[scheme.chances][at]?.[label] ?? 0) : 0;
  };
  const total = (group) => labels.flatMap((_, at) => group.map((label) => weight(label, at))).reduce((a, b) => a + b);
  return scheme.needed.filter((group) => total(group) < ENOUGH).map(([label]) => label);
}

/** A sentence about the roles that the abstract lacks, if any. */
export function missingRoles({ record }) {
  const [scheme] = schemesOf(record);
  const names = scheme ? lacking(record, scheme).map(nameOf) : [];
  const listed = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);
  return names.length > 0 && [element("strong", {}, `No sentence reads as ${listed}.`), " If this is your draft, check whether it needs one."];
}

export function drawStructure({ record }) {
  const [scheme] = schemesOf(record);
  if (!scheme) return null;
  const labels = labelsFor(record, scheme.key);
  const missing = lacking(record, scheme);
  const rows = scheme.labels.map((label) => {
    const found = labels.filter((each) => listOf(each).includes(label)).length;
    const tally = found ? count(found, "sentence") : missing.includes(label) ? "missing" : "none";
    return element("li", { class: missing.includes(label) && "missing" }, nameOf(label), element("span", { class: "muted" }, tally));
  });
  return card("structure", "Structure", element("ul", { class: "checklist" }, rows));
}
