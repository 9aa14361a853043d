// Small helpers for the document. Text only ever enters it as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Make an element. Attributes named `on...` are listeners; empty children are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...present(children));
}

/** Show a message in a notice, or hide the notice if there is none. */
export function notify(id, ...children) {
  fill(byId(id), children);
  byId(id).hidden = !byId(id).hasChildNodes();
}

let toastTimer;
export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(byId("toast")), 4000);
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function percent(probability) {
  if (probability > 0.99) return ">99%";
  return probability < 0.01 ? "<1%" : `${Math.round(probability * 100)}%`;
}

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The clipboard interface is absent over plain HTTP, except on localhost.
    const focused = document.activeElement;
    const area = element("textarea", { class: "unseen" }, text);
    focused.after(area);
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    focused.focus();
    return copied;
  }
}

/** Let the arrow keys, Home and End move among `items`, which become one stop for the Tab key. */
export function arrowKeys(items, { oneStop = true } = {}) {
  items.forEach((item, at) => {
    item.tabIndex = oneStop && at ? -1 : 0;
    if (oneStop) {
      item.addEventListener("focus", () => {
        for (const other of items) other.tabIndex = other === item ? 0 : -1;
      });
    }
    item.addEventListener("keydown", (event) => {
      const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
      if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      items.at(to % items.length).focus();
    });
  });
}
