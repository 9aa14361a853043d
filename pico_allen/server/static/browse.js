// Searching, paging through and downloading the records of a review or of the server's index.
// The query, the year and the page are in the address.
import { drawLegend } from "./abstract.js";
import { request } from "./api.js";
import { drawChart } from "./chart.js";
import { learnFrom, written } from "./corrections.js";
import { current } from "./current.js";
import { arrowKeys, byId, count, element, fill, notify, number } from "./dom.js";
import { download } from "./download.js";
import { drawHit } from "./hit.js";
import { checkKeywords, keywords, showKeywords, startKeywords } from "./keywords.js";
import { go, place } from "./place.js";
import { hideTooltip } from "./tooltip.js";

const PAGE_SIZE = 10;

// What is on show. `review` is a review's id, or null for the server's index.
let shown = { hits: [], fields: [] };
let latest = 0;
let focusNext = false;

const whole = (text, most) => Math.min(most, Math.max(0, Number.parseInt(text, 10) || 0));

function turnTo(changes) {
  focusNext = true;
  go({ page: null, ...changes });
}

function drawHits() {
  const advice = "No records match. Try fewer words, another field, or a prefix such as random*.";
  hideTooltip();
  fill(
    byId("hits"),
    shown.hits.map((hit) => drawHit(hit, shown.review)),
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

function drawWider(wider) {
  if (!wider?.more) return wider && element("span", { class: "muted" }, "No more records match without the fields.");
  const text = `${count(wider.more, "more record")} ${wider.more === 1 ? "matches" : "match"} without the fields, which miss words that were labelled otherwise.`;
  const button = element("button", { class: "small", onclick: () => turnTo({ query: wider.query }) }, "Search without fields");
  return element("div", { class: "notice row" }, element("span", { class: "spacer" }, text), button);
}

function drawTotals({ total, wider }, years) {
  const { query, year, page } = shown;
  const pages = Math.ceil(total / PAGE_SIZE);
  fill(byId("total"), count(total, query ? "matching record" : "record"), year && ` from ${year}`);
  fill(byId("wider"), drawWider(wider));
  fill(byId("chart"), drawChart(years, year, (chosen) => turnTo({ year: chosen === year ? null : chosen })));
  fill(byId("page"), `Page ${page} of ${number(pages)}`);
  const waits = current.status?.busy && " Labelling is still going on, and a download waits for it.";
  fill(byId("download-note"), waits ? waits.trim() : `One row for each of the ${byId("total").textContent}.`);
  byId("all-years").hidden = !year;
  byId("pager").hidden = pages < 2;
  byId("previous").disabled = page < 2;
  byId("next").disabled = page >= pages;
  byId("download").disabled = !total;
}

/** With `quietly`, only what has changed is redrawn, so that a reader keeps their place. */
async function load({ quietly = false } = {}) {
  const { query = "", ...here } = place();
  const [review, year, page] = [current.id, whole(here.year, 9999), whole(here.page, 1e9) || 1];
  const ticket = ++latest;
  const isLoud = !quietly || byId("hits").hasAttribute("aria-busy");
  if (isLoud) byId("hits").setAttribute("aria-busy", "true");
  try {
    await written();
    const [found, years] = await Promise.all([
      request("search", { parameters: { review, query, year, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE, ...keywords() } }),
      request("by_year", { parameters: { review, query } }),
    ]);
    if (ticket !== latest) return;
    if (page > 1 && !found.hits.length) {
      go({ page: Math.ceil(found.total / PAGE_SIZE) }, { replace: true });
      return;
    }
    const isNew = (key) => JSON.stringify(shown[key]) !== JSON.stringify(found[key]);
    const [newHits, newFields] = [isNew("hits"), isNew("fields")];
    shown = { review, query, year, page, hits: found.hits, fields: found.fields };
    notify("search-error");
    if (review) learnFrom(review, found.hits);
    if (isLoud || (newHits && !byId("hits").querySelector("form"))) drawHits();
    if (newFields) drawFields(found.fields);
    checkKeywords(found.hits);
    fill(byId("review-legend"), found.hits.length && drawLegend(found.hits[0].record));
    drawTotals(found, years);
    if (focusNext) byId("total").focus();
  } catch (error) {
    if (ticket === latest) drawQueryError(error, query);
  } finally {
    if (ticket === latest) {
      focusNext = false;
      byId("hits").removeAttribute("aria-busy");
    }
  }
}

/** Show the records that the address asks for. Call it again when there are more. */
export function browse(here, { arrived }) {
  const isFresh = arrived || byId("browse").hidden;
  // Coming back to a search, the user wants its hits and not the list of files above them.
  focusNext ||= byId("browse").hidden && arrived && Boolean(here.query);
  byId("browse").hidden = false;
  showKeywords();
  if (shown.review !== current.id) fill(byId("hits"));
  if (isFresh) byId("query").value = here.query ?? "";
  load({ quietly: !isFresh });
}

export function stopBrowsing() {
  latest += 1;
  byId("browse").hidden = true;
}

export function startBrowse() {
  const search = (query) => (query === (place().query ?? "") && !place().page ? load() : go({ query, page: null }));
  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    search(byId("query").value.trim());
  };
  byId("query").oninput = () => byId("query").value || search("");
  byId("previous").onclick = () => turnTo({ page: shown.page > 2 && shown.page - 1 });
  byId("next").onclick = () => turnTo({ page: shown.page + 1 });
  byId("all-years").onclick = () => turnTo({ year: null });
  byId("download").onclick = () => {
    const { review, query, year } = shown;
    download(byId("download"), { review, query, year, format: byId("format").value });
  };
  startKeywords(() => byId("browse").offsetParent && load({ quietly: true }));
}
