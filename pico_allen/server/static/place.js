// Where the user is, kept in the address's fragment so that Back, reloading and bookmarks work:
// `#/review?review=ID&step=screen&query=zinc`.

const listeners = [];

/** The open view's name as `view`, with the parameters. */
export function place() {
  const [, view, parameters] = location.hash.match(/^#\/(\w+)(?:\?(.*))?$/s) ?? [];
  return { ...Object.fromEntries(new URLSearchParams(parameters)), view };
}

export function addressOf({ view, ...parameters }) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return `#/${view}${query && `?${query}`}`;
}

const announce = () => listeners.forEach((listener) => listener(place()));

export function goTo(target, { replace = false } = {}) {
  const address = addressOf(target);
  history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
  announce();
}

/** Change some parameters, and keep the rest. */
export const go = (changes, options) => goTo({ ...place(), ...changes }, options);
export const onPlace = (listener) => listeners.push(listener);

addEventListener("popstate", announce);
