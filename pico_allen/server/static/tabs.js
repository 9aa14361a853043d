// The three views. Each comes back at the place where it was left.
import { arrowKeys, byId } from "./dom.js";
import { goTo, onPlace, place } from "./place.js";
import { thisTab } from "./storage.js";
import { hideTooltip } from "./tooltip.js";

let names = [];

function draw(here) {
  const open = names.includes(here.view) ? here.view : names[0];
  thisTab.set(`place-${open}`, here);
  hideTooltip();
  for (const name of names) {
    byId(name).hidden = name !== open;
    byId(`tab-${name}`).setAttribute("aria-selected", name === open);
    byId(`tab-${name}`).tabIndex = name === open ? 0 : -1;
  }
}

export function showTab(name) {
  if (byId(name).hidden) goTo({ ...thisTab.get(`place-${name}`), view: name });
}

export function startTabs(available) {
  names = available;
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const name = tab.getAttribute("aria-controls");
    tab.hidden = !names.includes(name);
    for (const event of ["click", "focus"]) tab.addEventListener(event, () => showTab(name));
  }
  arrowKeys(names.map((name) => byId(`tab-${name}`)));
  onPlace(draw);
}

/** Open the view that the address names, or else `first`. */
export const openFirst = (first) => goTo(names.includes(place().view) ? place() : first, { replace: true });
