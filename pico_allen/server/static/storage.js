// The browser's storage, which may be full or switched off. Keys carry the format's version.

function store(area) {
  const key = (name) => `pico_allen.1.${name}`;
  return {
    key,
    get(name, otherwise = null) {
      try {
        return JSON.parse(window[area].getItem(key(name))) ?? otherwise;
      } catch {
        return otherwise;
      }
    },
    /** Returns whether the value was kept. */
    set(name, value) {
      try {
        window[area].setItem(key(name), JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

export const lasting = store("localStorage");
export const thisTab = store("sessionStorage");
