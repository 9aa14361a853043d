// Searching, paging through and downloading the records of a review or of the server's index.
import { drawLegend } from "./abstract.js";
import { request, send } from "./api.js";
import { drawChart } from "./chart.js";
import { onCorrection } from "./corrections.js";
import { arrowKeys, byId, count, element, fill, notify, save, toast } from "./dom.js";
import { keywordPattern } from "./highlight.js";
import { drawHit } from "./hit.js";
import { lasting } from "./storage.js";
import { hideTooltip } from "./tooltip.js";

const PAGE_SIZE = 10;
const KEYWORD_TAGS = { include: "+", exclude: "−" };

// What is on show. `review` is a review's id, or null for the server's index.
let shown = { review: null, query: "", offset: 0, hits: [], fields: [] };
let latest = 0;
let pending = null;

function drawHits() {
  const keywords = Object.entries(KEYWORD_TAGS)
    .map(([name, tag]) => ({ tag, classes: `keyword-${name}`, pattern: keywordPattern(byId(`keywords-${name}`).value) }))
    .filter(({ pattern }) => pattern);
  const advice = "No records match. Try fewer words, another field, or a prefix such as random*.";
  hideTooltip();
  fill(
    byId("hits"),
    shown.hits.map((hit) => drawHit(hit, keywords)),
    !shown.hits.length && shown.query && element("p", { class: "card muted" }, advice),
  );
}

function drawFields(fields) {
  const input = byId("query");
  const chips = fields.map((field) => {
    const onclick = () => {
      const text = input.value.trim();
      input.value = `${text}${!text ? "" : /\b(AND|OR|NOT)$|\($/.test(text) ? " " : " AND "}${field}:`;
      input.focus();
    };
    return element("button", { type: "button", class: "small", onclick }, field);
  });
  arrowKeys(chips);
  fill(byId("search-fields"), chips);
  const usual = fields.includes("objective") && fields.includes("methods");
  input.placeholder = usual ? "objective:covid-19 AND methods:remdesivir" : "field:word AND field:word";
}

function drawQueryError(error, query) {
  const characters = [...query];
  const at = error.position;
  const pointer =
    Number.isInteger(at) &&
    element("pre", {}, characters.slice(0, at).join(""), element("mark", {}, characters[at] ?? " "), characters.slice(at + 1).join(""));
  notify("search-error", error.message, pointer);
}

function chooseYear(year) {
  const rest = shown.query.replace(/^\((.*)\) AND year:\d+$|^year:\d+$/s, "$1");
  byId("query").value = rest ? `(${rest}) AND year:${year}` : `year:${year}`;
  turnTo({ query: byId("query").value, offset: 0 });
}

async function load(changes, { quietly = false } = {}) {
  const { review, query, offset } = (pending = { ...shown, ...changes });
  const ticket = ++latest;
  byId("hits").setAttribute("aria-busy", !quietly);
  try {
    const [found, years] = await Promise.all([
      request("search", { parameters: { review, query, offset, limit: PAGE_SIZE } }),
      request("by_year", { parameters: { review, query } }),
    ]);
    if (ticket !== latest) return;
    const isNew = (key) => JSON.stringify(shown[key]) !== JSON.stringify(found[key]);
    const [newHits, newFields] = [isNew("hits"), isNew("fields")];
    shown = { review, query, offset, hits: found.hits, fields: found.fields };
    if (!quietly) notify("search-error");
    if (newHits || !quietly) drawHits();
    if (newFields) drawFields(found.fields);
    const pages = Math.ceil(found.total / PAGE_SIZE);
    fill(byId("total"), count(found.total, query ? "matching record" : "record"));
    fill(byId("review-legend"), found.hits.length && drawLegend(found.hits[0].record));
    fill(byId("chart"), drawChart(years, chooseYear));
    fill(byId("page"), `Page ${offset / PAGE_SIZE + 1} of ${pages.toLocaleString("en")}`);
    fill(byId("download-note"), `One row for each of the ${byId("total").textContent}.`);
    byId("pager").hidden = pages < 2;
    byId("previous").disabled = !offset;
    byId("next").disabled = offset + PAGE_SIZE >= found.total;
    byId("download").disabled = !found.total;
  } catch (error) {
    if (ticket === latest) drawQueryError(error, query);
  } finally {
    if (ticket === latest) {
      pending = null;
      byId("hits").removeAttribute("aria-busy");
    }
  }
}

async function turnTo(changes) {
  await load(changes);
  byId("total").focus();
}

/** Show a review's records, or with `null` those of the server's index. Call it again to refresh. */
export function browse(review) {
  if (byId("browse").hidden || review !== (pending ?? shown).review) {
    byId("browse").hidden = false;
    byId("query").value = "";
    shown = { ...shown, review, query: "", offset: 0, hits: [] };
    drawHits();
    return load({});
  }
  return load(pending ?? {}, { quietly: !pending });
}

export function stopBrowsing() {
  latest += 1;
  pending = null;
  byId("browse").hidden = true;
}

async function download() {
  const button = byId("download");
  if (button.hasAttribute("aria-disabled")) return;
  const format = byId("format").value;
  button.setAttribute("aria-disabled", "true");
  fill(button, "Preparing…");
  try {
    const response = await send("export", { parameters: { review: shown.review, query: shown.query, format } });
    save(await response.blob(), `evidence-table.${format}`);
  } catch (error) {
    toast(error.message);
  } finally {
    button.removeAttribute("aria-disabled");
    fill(button, "Download");
  }
}

export function startBrowse() {
  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    load({ query: byId("query").value.trim(), offset: 0 });
  };
  byId("query").oninput = () => {
    if (!byId("query").value) load({ query: "", offset: 0 });
  };
  byId("previous").onclick = () => turnTo({ offset: shown.offset - PAGE_SIZE });
  byId("next").onclick = () => turnTo({ offset: shown.offset + PAGE_SIZE });
  byId("download").onclick = download;
  for (const name of Object.keys(KEYWORD_TAGS)) {
    const input = byId(`keywords-${name}`);
    input.value = lasting.get(input.id, "");
    input.oninput = () => {
      lasting.set(input.id, input.value);
      drawHits();
    };
  }
  onCorrection(drawHits);
}
