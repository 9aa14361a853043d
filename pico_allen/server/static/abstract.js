// A labelled abstract, drawn under its roles. A `study` is `{record, details}`, or a search hit.
import { asModelled, labelsFor } from "./corrections.js";
import { arrowKeys, element, percent } from "./dom.js";
import { highlighter } from "./highlight.js";
import { confidence, DOUBT, ELEMENTS, isSame, kindOf, nameOf, schemesOf } from "./labels.js";
import { withTooltip } from "./tooltip.js";

/** Runs of neighbouring sentences with the same label, the user's corrections included. */
export function runsOf(record) {
  const [scheme] = schemesOf(record);
  const labels = scheme ? labelsFor(record, scheme.key) : [];
  const runs = [];
  record.sentences.forEach((sentence, at) => {
    if (!sentence.trim()) return;
    const label = labels[at] ?? null;
    if (runs.length && isSame(runs.at(-1).label, label)) runs.at(-1).members.push(at);
    else runs.push({ label, members: [at] });
  });
  return runs;
}

function chance(name, probability) {
  const bar = element("span");
  bar.style.width = `${probability * 100}%`;
  const cells = [
    element("span", {}, name),
    element("span", { class: "meter" }, bar),
    element("span", {}, percent(probability)),
  ];
  return element("div", { class: "chance" }, cells);
}

function chancesOf(record, at) {
  const group = (name, rows) => rows.length && [element("p", { class: "eyebrow" }, name), rows];
  const [start, end] = record.offsets[at];
  const phrases = (record.phrases ?? []).filter((each) => each.start < end && each.end > start);
  return [
    schemesOf(record).map((scheme) =>
      group(
        scheme.name,
        Object.entries(record[scheme.chances][at] ?? {})
          .sort((a, b) => b[1] - a[1])
          .filter(([, probability], rank) => rank < 2 || probability >= 0.05)
          .map(([label, probability]) => chance(nameOf(label), probability)),
      ),
    ),
    group("Phrases", phrases.map((each) => chance(`${each.label}: ${each.text}`, each.probability))),
  ];
}

function sentenceOf({ record, details }, at, label, scheme, render) {
  const [start, end] = record.offsets[at];
  const bodyStart = start + (details.heading_lengths[at] ?? 0);
  const corrected = scheme && !isSame(label, record[scheme.key][at]);
  const probability = scheme ? confidence(record, scheme, at) : 1;
  const doubtful = !corrected && probability < DOUBT;
  const sentence = element(
    "span",
    { class: `sentence${doubtful ? " doubtful" : ""}` },
    bodyStart > start && element("span", { class: "inline-heading" }, render(start, bodyStart)),
    element("span", { class: "words" }, render(bodyStart, end)),
    doubtful && element("span", { class: "badge doubt" }, `unsure · ${percent(probability)}`),
    corrected && element("span", { class: "badge" }, "corrected"),
  );
  return withTooltip(sentence, () => chancesOf(record, at));
}

export function drawTitle(study, { tag = "h2" } = {}) {
  const { record } = study;
  if (typeof record.title !== "string" || !record.title.trim()) return null;
  const render = highlighter(study, "title");
  return element(tag, { class: "title", dir: "auto" }, render());
}

export function drawSections(study, { tag = "h3", oneStop = false } = {}) {
  const { record } = study;
  const modelled = { ...study, record: asModelled(record) };
  const render = highlighter(study, "abstract");
  const [scheme] = schemesOf(record);
  const rows = runsOf(record).map(({ label, members }) =>
    element(
      "div",
      { class: `section ${scheme ? (label === null ? "unlabelled" : "") : "plain"}` },
      scheme && element(tag, { class: "eyebrow" }, nameOf(label)),
      element(
        "p",
        { dir: "auto" },
        members.map((at) => [sentenceOf(modelled, at, label, scheme, render), " "]),
      ),
    ),
  );
  const none = element("p", { class: "muted" }, "This record has no abstract.");
  const sections = element("div", { class: "sections" }, rows.length ? rows : none);
  arrowKeys([...sections.querySelectorAll(".sentence")], { oneStop });
  return sections;
}

export function drawLegend(record, hint) {
  const keys = [...ELEMENTS].map(([label, name]) =>
    element("span", { class: `phrase ${kindOf(label)}`, "data-tags": label }, name),
  );
  keys.push(element("span", { class: "phrase doubtful", "data-tags": "?" }, "Unsure"));
  return element("div", { class: "legend" }, record.phrases && keys, hint && element("span", {}, hint));
}
