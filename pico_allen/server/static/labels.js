// What the served models' labels are called, and when one counts as doubtful.

export const DOUBT = 0.7;
export const PHRASE_DOUBT = 0.6;
export const ELEMENTS = new Map([["P", "Population"], ["I", "Intervention"], ["O", "Outcome"]]);

const USUAL_ORDER = [
  "BACKGROUND", "OBJECTIVE", "A", "P", "I", "O", "METHODS", "M", "RESULTS", "R", "CONCLUSIONS", "C",
];
const SCHEMES = [
  { key: "labels", chances: "probabilities" },
  { key: "pico_labels", chances: "pico_probabilities" },
];

let names = new Map();

export function setNames(spelledOut) {
  names = new Map(Object.entries(spelledOut));
}

export const nameOf = (label) => (label === null ? "No label" : (names.get(label) ?? label));
export const kindOf = (label) => `kind-${ELEMENTS.has(label) ? label : "other"}`;

/** The sentence labellings that a record has, with labels in reading order and an `id` for the set. */
export function schemesOf(record) {
  const rank = (label) => USUAL_ORDER.indexOf(label) + 1 || USUAL_ORDER.length + 1;
  return SCHEMES.flatMap((scheme) => {
    const chances = record[scheme.chances]?.find((each) => each && Object.keys(each).length);
    if (!chances || !record[scheme.key]) return [];
    const labels = Object.keys(chances).sort((a, b) => rank(a) - rank(b));
    const isPico = labels.includes("P") && labels.includes("I");
    const [name, file] = isPico ? ["PICO", "pico"] : ["Role", "roles"];
    return { ...scheme, labels, isPico, name, file, id: JSON.stringify([...labels].sort()) };
  });
}

/** The probability of the model's own label for a sentence; 1 where it gave none. */
export const confidence = (record, scheme, at) =>
  record[scheme.chances][at]?.[record[scheme.key][at]] ?? 1;
