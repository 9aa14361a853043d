// The three views. The address's fragment names the open one, so Back and reloading work.
import { arrowKeys, byId } from "./dom.js";
import { hideTooltip } from "./tooltip.js";

let names = [];

function draw() {
  const open = names.find((name) => location.hash === `#/${name}`) ?? names[0];
  hideTooltip();
  for (const name of names) {
    byId(name).hidden = name !== open;
    byId(`tab-${name}`).setAttribute("aria-selected", name === open);
    byId(`tab-${name}`).tabIndex = name === open ? 0 : -1;
  }
}

export function showTab(name) {
  if (byId(name).hidden) history.pushState(null, "", `#/${name}`);
  draw();
}

export function startTabs(available) {
  names = available;
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const name = tab.getAttribute("aria-controls");
    tab.hidden = !names.includes(name);
    for (const event of ["click", "focus"]) tab.addEventListener(event, () => showTab(name));
  }
  arrowKeys(names.map((name) => byId(`tab-${name}`)));
  addEventListener("popstate", draw);
  draw();
}
