// The one tooltip, shown on hover or focus and dismissed with Escape.
import { byId, fill } from "./dom.js";

let owner = null;

export function hideTooltip() {
  owner?.removeAttribute("aria-describedby");
  owner = null;
  byId("tooltip").hidden = true;
}

function show(target, content) {
  hideTooltip();
  const tooltip = byId("tooltip");
  fill(tooltip, content());
  if (!tooltip.hasChildNodes()) return;
  owner = target;
  target.setAttribute("aria-describedby", "tooltip");
  tooltip.hidden = false;
  const box = target.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const above = box.bottom + height + 12 > innerHeight && box.top > height + 12;
  const left = Math.max(8, Math.min(box.left, document.documentElement.clientWidth - width - 8));
  tooltip.style.left = `${left + scrollX}px`;
  tooltip.style.top = `${(above ? box.top - height - 8 : box.bottom + 8) + scrollY}px`;
}

/** Give `target` a tooltip, which `content` makes when it is needed. */
export function withTooltip(target, content) {
  for (const event of ["mouseenter", "focus"]) {
    target.addEventListener(event, () => show(target, content));
  }
  for (const event of ["mouseleave", "blur"]) {
    target.addEventListener(event, () => owner === target && hideTooltip());
  }
  return target;
}

addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
addEventListener("resize", hideTooltip);
