// A study's facts, under the evidence table's headings. Pointing at one lights up its words.
import { arrowKeys, element, percent } from "./dom.js";
import { rangesOf } from "./highlight.js";
import { FACT_COLUMNS, kindOf, labelOfColumn, PHRASE_DOUBT } from "./labels.js";

const ORIGINS = { user: "corrected", export: "from the export" };

export const cellText = (cell) => (cell?.facts ?? []).map(({ text }) => text).join("; ");

/** Retractions, expressions of concern and errata. */
export const drawNotices = ({ details }) =>
  details.notices.length > 0 && element("p", { class: "notice error retraction" }, details.notices.join(" · "));

function drawFact({ text, field, start, end, probability }) {
  const doubtful = probability < PHRASE_DOUBT;
  const badge = doubtful && [" ", element("span", { class: "badge doubt" }, `unsure · ${percent(probability)}`)];
  const item = element("li", { class: doubtful && "doubtful", dir: "auto" }, text, badge);
  if (!field) return item;
  item.classList.add("traced");
  for (const event of ["mouseenter", "focus"]) {
    item.addEventListener(event, () => {
      CSS.highlights?.set("fact", new Highlight(...rangesOf(item.closest(".study"), field, start, end)));
    });
  }
  for (const event of ["mouseleave", "blur"]) item.addEventListener(event, () => CSS.highlights?.delete("fact"));
  return item;
}

/** The cells that are filled, and the headings in `always`. `more(heading)` adds to a cell. */
export function drawFacts({ details }, { always = [], more } = {}) {
  const cells = new Map(details.cells.map((cell) => [cell.column, cell]));
  const headings = [...new Set([...FACT_COLUMNS.values(), ...cells.keys()])];
  const rows = headings.flatMap((heading) => {
    const { facts = [], origin } = cells.get(heading) ?? {};
    if (!cells.has(heading) && !always.includes(heading)) return [];
    const label = labelOfColumn(heading);
    const value = [
      facts.length ? element("ul", {}, facts.map(drawFact)) : element("span", { class: "muted" }, "None found"),
      ORIGINS[origin] && [" ", element("span", { class: "badge" }, ORIGINS[origin])],
      more?.(heading),
    ];
    const name = element("dt", { class: label && `coloured ${kindOf(label)}` }, heading);
    return element("div", { "data-column": heading }, name, element("dd", {}, value));
  });
  const list = element("dl", { class: "facts" }, rows);
  arrowKeys([...list.querySelectorAll(".traced")]);
  return list;
}

/** A form with every cell. `onSave` gets `[kind, text]` pairs; null text is the model's again. */
export function drawFactForm({ details }, onSave, onCancel) {
  const fields = [...FACT_COLUMNS].map(([kind, heading]) => {
    const cell = details.cells.find(({ column }) => column === heading);
    const input = element("input", { value: cellText(cell), dir: "auto", autocomplete: "off", name: kind });
    const onclick = () => onSave([...changes().filter(([other]) => other !== kind), [kind, null]]);
    const back = { type: "button", class: "link", onclick, "aria-label": `Undo your correction of ${heading}` };
    const undo = cell?.origin === "user" && element("button", back, "Undo your correction");
    return { kind, input, node: element("div", {}, element("label", {}, heading, input), undo) };
  });
  const changes = () =>
    fields.filter(({ input }) => input.value !== input.defaultValue).map(({ kind, input }) => [kind, input.value]);
  const onsubmit = (event) => {
    event.preventDefault();
    onSave(changes());
  };
  return element(
    "form",
    { class: "fact-form", onsubmit, onkeydown: ({ key }) => key === "Escape" && onCancel() },
    fields.map(({ node }) => node),
    element(
      "div",
      { class: "row" },
      element("button", { class: "primary" }, "Save facts"),
      element("button", { type: "button", onclick: onCancel }, "Cancel"),
      element("span", { class: "muted" }, "Separate items with semicolons."),
    ),
  );
}
