// Includes found against records screened.
import { count, element, number } from "./dom.js";

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** `found` has, for each included record, how many had been screened by then. */
export function drawPlot(found, screened) {
  if (!screened) return element("p", { class: "muted" }, "Your includes are plotted here as you screen.");
  const top = Math.max(1, found.length);
  const d = `M0 ${top}${found.map((at, earlier) => `H${at}V${top - earlier - 1}`).join("")}H${screened}`;
  const text = `${number(found.length)} included in ${count(screened, "record")} screened`;
  const picture = { viewBox: `0 0 ${screened} ${top}`, preserveAspectRatio: "none", role: "img", "aria-label": text };
  const since = screened - (found.at(-1) ?? 0);
  return [
    element("p", { class: "muted" }, `${number(found.length)} included`),
    shape("svg", picture, shape("path", { d })),
    element("div", { class: "axis muted" }, element("span", {}, "0"), element("span", {}, `${number(screened)} screened`)),
    found.length && since && element("p", { class: "muted" }, `${count(since, "record")} since the last include.`),
  ];
}
