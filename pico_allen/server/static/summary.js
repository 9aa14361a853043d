// What stands beside an abstract: its PICO summary, and the roles that it has and lacks.
import { labelsFor } from "./corrections.js";
import { count, element, percent } from "./dom.js";
import { ELEMENTS, kindOf, nameOf, PHRASE_DOUBT, schemesOf } from "./labels.js";

const MOST_SHOWN = 4;

const card = (id, heading, ...content) =>
  element("section", { class: "card", id }, element("h2", { class: "eyebrow" }, heading), content);

export function drawFacts({ study_design: design, sample_size: size }) {
  const facts = [design, size && `n = ${size.toLocaleString("en")}`].filter(Boolean);
  return facts.map((fact) => element("span", { class: "badge" }, fact));
}

/** The distinct phrases with one label, the most probable first. */
function phraseList(record, label) {
  const distinct = new Map();
  for (const phrase of [...(record.title_phrases ?? []), ...(record.phrases ?? [])]) {
    const key = phrase.text.toLowerCase().replace(/\s+/g, " ");
    const isBest = !distinct.has(key) || distinct.get(key).probability < phrase.probability;
    if (phrase.label === label && isBest) distinct.set(key, phrase);
  }
  return [...distinct.values()].sort((a, b) => b.probability - a.probability);
}

function drawPhrase({ text, probability }) {
  const doubtful = probability < PHRASE_DOUBT;
  const badge = element("span", { class: "badge doubt" }, `unsure · ${percent(probability)}`);
  return element("li", { class: doubtful && "doubtful" }, text, doubtful && [" ", badge]);
}

export function drawPico({ record, details }) {
  const scheme = schemesOf(record).find(({ isPico }) => isPico);
  if (!scheme && !record.phrases) return null;
  const labels = scheme ? labelsFor(record, scheme.key) : [];
  const elements = [...ELEMENTS].map(([label, name]) => {
    const phrases = phraseList(record, label);
    const sentences = record.sentences.filter((_, at) => labels[at] === label);
    const sure = phrases.filter(({ probability }) => probability >= PHRASE_DOUBT).length;
    const shown = phrases.slice(0, Math.min(sure || 1, MOST_SHOWN));
    const rest = phrases.slice(shown.length);
    const more = [rest.length && count(rest.length, "more phrase"), sentences.length && count(sentences.length, "sentence")];
    const letter = element("span", { class: `letter ${kindOf(label)}`, "aria-hidden": "true" }, label);
    return element(
      "div",
      { class: "element" },
      element("h3", {}, letter, name),
      element("ul", {}, shown.map(drawPhrase)),
      more.some(Boolean) &&
        element(
          "details",
          { class: "muted", open: !phrases.length },
          element("summary", {}, more.filter(Boolean).join(", ")),
          element("ul", {}, rest.map(drawPhrase)),
          sentences.map((sentence) => element("blockquote", {}, sentence)),
        ),
      !phrases.length && !sentences.length && element("p", { class: "muted" }, "None found."),
    );
  });
  const facts = drawFacts(details);
  return card("pico", "PICO summary", facts.length && element("p", { class: "row facts" }, facts), elements);
}

export function drawStructure({ record }) {
  const [scheme] = schemesOf(record);
  if (!scheme) return null;
  const labels = labelsFor(record, scheme.key);
  const rows = scheme.labels.map((label) => {
    const found = labels.filter((each) => each === label).length;
    const tally = element("span", { class: "muted" }, found ? count(found, "sentence") : "missing");
    return element("li", { class: !found && "missing" }, nameOf(label), tally);
  });
  const missing = scheme.labels.filter((label) => !labels.includes(label)).map(nameOf);
  const names = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(missing);
  const advice = `No sentence reads as ${names}. If this is your draft, check whether it needs one.`;
  return card(
    "structure",
    "Structure",
    element("ul", { class: "checklist" }, rows),
    missing.length && element("p", { class: "notice", id: "missing" }, advice),
  );
}
