// One record of a review, in the list of hits or on its own for screening.
import { drawSections, drawTitle } from "./abstract.js";
import { request } from "./api.js";
import { correct } from "./correct.js";
import { element, fill, toast } from "./dom.js";
import { drawFactForm, drawFacts, drawNotices } from "./facts.js";
import { schemesOf } from "./labels.js";
import { addressOf, place } from "./place.js";

export const DECIDED = { include: "Included", maybe: "Maybe", exclude: "Excluded" };

const isPlain = (value) => ["string", "number"].includes(typeof value) && value !== "";

function citation(record) {
  const authors = [record.authors].flat().filter(isPlain);
  const names = authors.slice(0, 3).join("; ") + (authors.length > 3 ? " et al." : "");
  const link = (text, href) => element("a", { href, target: "_blank", rel: "noreferrer" }, text);
  const doi = isPlain(record.doi) && String(record.doi).split("/").map(encodeURIComponent).join("/");
  const parts = [
    ...[names, record.journal, record.year].filter(isPlain).map(String),
    /^\d+$/.test(record.pmid) && link(`PMID ${record.pmid}`, `https://pubmed.ncbi.nlm.nih.gov/${record.pmid}/`),
    doi && link("DOI", `https://doi.org/${doi}`),
  ].filter(Boolean);
  return element("p", { class: "citation muted" }, parts.map((part, at) => [at && " · ", part]));
}

export function drawDecision({ decision, reason }) {
  const text = [DECIDED[decision], reason].filter(isPlain).join(": ");
  return Object.hasOwn(DECIDED, decision) && element("span", { class: `badge decision ${decision}` }, text);
}

/** The record's text, with its notices, title and citation above it. */
export const drawText = (hit) => [
  drawNotices(hit),
  drawTitle(hit, { tag: "h3" }) ?? element("h3", { class: "title" }, "Untitled"),
  citation(hit.record),
  drawSections(hit, { tag: "h4", oneStop: true }),
];

/** The record's facts, and the buttons that correct it. `review` is null for the server's index. */
export function drawFindings(hit, review) {
  const panel = element("div", { class: "findings" });
  const { record } = hit;
  const where = (source) => [source?.file, source?.position].every(isPlain) && `${source.file}, record ${source.position}`;

  async function save(changes) {
    try {
      for (const [kind, text] of changes) {
        const saved = await request(`reviews/${review}/studies/${hit.study}/facts`, { method: "PUT", json: { kind, text } });
        Object.assign(hit, { record: saved.record, details: saved.details });
      }
      close();
    } catch (error) {
      toast(`That change was not saved. ${error.message}`);
    }
  }
  function open() {
    fill(panel, drawFactForm(hit, save, close));
    panel.querySelector("input").focus();
  }
  function close() {
    draw();
    panel.querySelector(".correct-facts").focus();
  }
  function draw() {
    const homes = review ? { [review]: hit.study } : {};
    const buttons = [
      review && element("button", { class: "small correct-facts", onclick: open }, "Correct facts"),
      schemesOf(record).length && element("button", { class: "small", onclick: () => correct(record, homes) }, "Correct labels"),
    ];
    const original = where(record.duplicate_of);
    const copy = original && element("span", { class: "badge" }, `Duplicate of ${original}`);
    const source = element("span", { class: "muted spacer source" }, where(record.source));
    fill(panel, drawFacts(hit), element("div", { class: "row" }, copy, source, buttons));
  }
  draw();
  return panel;
}

export function drawHit(hit, review) {
  const made = hit.record.screening ?? {};
  const href = addressOf({ ...place(), view: "review", review, step: "screen", study: hit.study });
  const decision = element(
    "div",
    { class: "row verdict" },
    drawDecision(made),
    element("span", { class: "muted spacer", dir: "auto" }, isPlain(made.note) && String(made.note)),
    review && element("a", { href }, made.decision ? "Change decision" : "Decide"),
  );
  return element("article", { class: "card hit study" }, drawText(hit), drawFindings(hit, review), (review || made.decision) && decision);
}
