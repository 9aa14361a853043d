// Hits by year, as bars that can be chosen with the mouse or the keyboard.
import { arrowKeys, count, element } from "./dom.js";
import { withTooltip } from "./tooltip.js";

const MOST_BARS = 120;

export function drawChart({ years, without_year: undated }, chosen, onChoose) {
  const note = undated && element("p", { class: "muted" }, `${count(undated, "record")} without a year.`);
  if (!years.length) return note || element("p", { class: "muted" }, "Nothing to chart.");

  const counts = new Map(years.map((each) => [each.year, each.count]));
  const [first, last] = [years[0].year, years.at(-1).year];
  // Years without hits keep their place, unless a mistyped year would flatten the chart.
  const isEven = last - first < MOST_BARS;
  const shown = isEven ? Array.from({ length: last - first + 1 }, (_, at) => first + at) : [...counts.keys()];
  const peak = years.reduce((best, each) => (each.count > best.count ? each : best));
  const bars = shown.map((year) => {
    const hits = counts.get(year) ?? 0;
    const text = `${year}: ${count(hits, "record")}`;
    const bar = element("span");
    bar.style.height = hits ? `max(2px, ${(100 * hits) / peak.count}%)` : "0";
    const button = element("button", { "aria-label": text, "aria-pressed": String(year === chosen), onclick: () => onChoose(year) }, bar);
    return withTooltip(button, () => `${text}. Choose it to see ${year === chosen ? "all years again" : "only this year"}.`);
  });
  arrowKeys(bars);
  return [
    element("p", { class: "muted" }, `Most: ${peak.count.toLocaleString("en")} in ${peak.year}`),
    element("div", { class: `bars${chosen ? " narrowed" : ""}`, role: "group", "aria-label": "Hits by year" }, bars),
    element("div", { class: "axis muted" }, [...new Set([first, last])].map((year) => element("span", {}, String(year)))),
    !isEven && element("p", { class: "muted" }, "Years without hits are left out."),
    note,
  ];
}
