// The reviewer's keywords. A review keeps its own; those for the server's index stay in the browser.
import { change, current } from "./current.js";
import { byId, notify } from "./dom.js";
import { lasting } from "./storage.js";

const NAMES = ["include", "exclude"];
const PAUSE_MS = 250;

const input = (name) => byId(`keywords-${name}`);
let shownFor;

export const keywords = () => Object.fromEntries(NAMES.map((name) => [name, input(name).value]));

export function showKeywords() {
  if (shownFor === current.id) return;
  shownFor = current.id;
  for (const name of NAMES) input(name).value = current.id ? current.status[name] : lasting.get(input(name).id, "");
}

/** Say why the server could not mark a list of keywords in these hits, if it could not. */
export const checkKeywords = ([hit]) => notify("keywords-error", Object.values(hit?.keywords ?? {}).find(({ error }) => error)?.error);

export function startKeywords(onChange) {
  let timer;
  function settle(review) {
    if (review !== current.id) return;
    if (review) change(keywords()).catch((error) => notify("keywords-error", error.message));
    else for (const name of NAMES) lasting.set(input(name).id, input(name).value);
    onChange();
  }
  for (const name of NAMES) {
    input(name).oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(settle, PAUSE_MS, current.id);
    };
  }
}
