// Unsure pairs to settle, and the merges that were made, each with its reason and a way back.
import { request, send } from "./api.js";
import { current, refresh, route } from "./current.js";
import { byId, count, element, fill, notify, number } from "./dom.js";

const PAGE_SIZE = 10;
const BRIEF = ["Title", "Authors", "Year", "Journal"];

let offsets = {};
let review = null;
let busy = false;

const placeOf = ({ file, position }) => [file, position && `record ${position}`].filter(Boolean).join(", ") || "Added from Python";
const post = (path, json) => send(route(path), { method: "POST", json });

/** Copies side by side, with the fields in which they differ marked. */
function drawComparison(copies) {
  const rows = Object.keys(copies[0].fields).flatMap((heading) => {
    const values = copies.map(({ fields }) => fields[heading]);
    const distinct = new Set(values.filter(Boolean).map((value) => value.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")));
    if (!distinct.size) return [];
    const cells = values.map((value) => element("td", { dir: "auto" }, element("div", { tabindex: value.length > 300 && 0 }, value || "–")));
    const name = element("th", { scope: "row" }, heading, distinct.size > 1 && element("span", { class: "muted" }, " ≠"));
    return element("tr", { class: distinct.size > 1 && "differs" }, name, cells);
  });
  const places = element("tr", {}, element("th", { scope: "row" }, "From"), copies.map((copy) => element("td", {}, placeOf(copy))));
  return element("table", { class: "comparison" }, element("tbody", {}, rows, places));
}

/** Do `action`, which returns its opposite, and offer that as `otherwise`. */
async function act(list, done, action, otherwise) {
  if (busy) return;
  busy = true;
  try {
    const reverse = await action();
    const undo = reverse && element("button", { class: "small", onclick: () => act(list, "Changed.", reverse) }, otherwise);
    notify("merge-done", element("span", { class: "spacer" }, done), undo);
    notify("merge-error");
  } catch (error) {
    notify("merge-error", error.message);
  }
  await refresh();
  await load();
  busy = false;
  byId(`${list}-heading`).focus({ preventScroll: true });
}

const merger = (study, other) => async () => void (await post("merges", { study, other }));

function drawPair({ first, second, reason }) {
  const settle = (same) => async () => {
    await post("unsure", { first: first.id, second: second.id, same });
    return same ? async () => void (await post(`copies/${second.id}/separate`)) : merger(first.study, second.study);
  };
  const together = () => act("unsure", "Merged into one study.", settle(true), "Keep both instead");
  const apart = () => act("unsure", "Kept as two studies.", settle(false), "Merge instead");
  return element(
    "article",
    { class: "card pair" },
    element("p", { class: "reason" }, reason),
    drawComparison([first, second]),
    element(
      "div",
      { class: "row" },
      element("button", { onclick: together }, "Same study: merge"),
      element("button", { onclick: apart }, "Different: keep both"),
    ),
  );
}

function drawMerge([first, ...others]) {
  const separate = (copy) => async () => {
    const { study } = await (await post(`copies/${copy.id}/separate`)).json();
    return merger(first.study, study);
  };
  const rows = others.map((copy) => {
    const onclick = () => act("merges", "That copy is a study of its own again, to be screened.", separate(copy), "Merge again");
    const button = element("button", { class: "small", onclick, "aria-label": `Undo merge of ${placeOf(copy)}` }, "Undo merge");
    const details = element("details", {}, element("summary", {}, `${placeOf(copy)}: ${copy.reason}`), drawComparison([first, copy]));
    return element("div", { class: "row tight copy" }, details, button);
  });
  const [title, ...rest] = BRIEF.map((heading) => first.fields[heading]);
  return element(
    "article",
    { class: "card merge" },
    element("h3", { dir: "auto" }, title || "Untitled"),
    element("p", { class: "muted clipped" }, [placeOf(first), ...rest.reverse()].filter(Boolean).join(" · ")),
    rows,
  );
}

function drawPager(list, total) {
  const offset = offsets[list] ?? 0;
  const button = (text, to) => {
    const onclick = async () => {
      offsets[list] = to;
      await load();
      byId(`${list}-heading`).focus();
    };
    return element("button", { onclick, disabled: to < 0 || to >= total }, text);
  };
  const page = element("span", { class: "muted" }, `Page ${offset / PAGE_SIZE + 1} of ${number(Math.ceil(total / PAGE_SIZE))}`);
  return total > PAGE_SIZE && element("div", { class: "row pager" }, button("Previous", offset - PAGE_SIZE), page, button("Next", offset + PAGE_SIZE));
}

async function fetchPage(list) {
  const found = await request(route(list), { parameters: { limit: PAGE_SIZE, offset: offsets[list] } });
  if (!offsets[list] || offsets[list] < found.total) return found;
  offsets[list] -= PAGE_SIZE;
  return fetchPage(list);
}

async function load() {
  try {
    const asked = review;
    const [unsure, merges] = await Promise.all([fetchPage("unsure"), fetchPage("merges")]);
    if (asked !== review) return;
    fill(byId("unsure-heading"), unsure.total ? `${count(unsure.total, "pair")} to settle` : "No pairs to settle");
    fill(byId("unsure"), unsure.pairs.map(drawPair), drawPager("unsure", unsure.total));
    const studies = `${number(merges.total)} ${merges.total === 1 ? "study" : "studies"}`;
    fill(byId("merges-heading"), merges.total ? `${studies} with merged copies` : "No copies were merged");
    fill(byId("merges"), merges.merges.map(drawMerge), drawPager("merges", merges.total));
  } catch (error) {
    notify("merge-error", error.message);
  }
}

export function showDuplicates(_, { arrived }) {
  if (review !== current.id) offsets = {};
  review = current.id;
  if (arrived) notify("merge-done");
  if (arrived || !(busy || current.status.busy)) load();
}
