// One record in the Review list.
import { drawSections, drawTitle } from "./abstract.js";
import { correct } from "./correct.js";
import { element } from "./dom.js";
import { schemesOf } from "./labels.js";
import { drawFacts } from "./summary.js";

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

export function drawHit(hit, keywords) {
  const { record } = hit;
  const place = (where) => [where?.file, where?.position].every(isPlain) && `${where.file}, record ${where.position}`;
  const original = place(record.duplicate_of);
  return element(
    "article",
    { class: "card hit" },
    drawTitle(hit, { tag: "h3", keywords }) ?? element("h3", { class: "title" }, "Untitled"),
    citation(record),
    drawSections(hit, { tag: "h4", keywords, oneStop: true }),
    element(
      "div",
      { class: "row" },
      drawFacts(hit.details),
      original && element("span", { class: "badge" }, `Duplicate of ${original}`),
      element("span", { class: "muted spacer" }, place(record.source)),
      schemesOf(record).length && element("button", { class: "small", onclick: () => correct(record) }, "Correct labels"),
    ),
  );
}
