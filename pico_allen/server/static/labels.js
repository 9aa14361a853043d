// What the served models' labels are called, and when one counts as doubtful.

export const DOUBT = 0.7;
export const PHRASE_DOUBT = 0.6;
/** The title of each phrase label. */
export const ELEMENTS = new Map();
/** The heading of each kind of fact, in the evidence table's order. */
export const FACT_COLUMNS = new Map();

let factLabels = new Map();
let names = new Map();
let order = [];
let known = [];

/** Takes the label sets from the server's `/info`. */
export function setLabels(info) {
  names = new Map(Object.entries(info.spelled_out));
  order = info.label_order;
  known = info.schemes.filter((scheme) => scheme.key !== "phrases");
  const phrases = info.schemes.find((scheme) => scheme.key === "phrases");
  for (const [label, title] of Object.entries(phrases.labels)) ELEMENTS.set(label, title);
  for (const [kind, heading] of Object.entries(info.fact_columns)) FACT_COLUMNS.set(kind, heading);
  factLabels = new Map(Object.entries(info.fact_labels).map(([kind, label]) => [FACT_COLUMNS.get(kind), label]));
}

/** A multi-label model gives a sentence a list of labels, where the others give one. */
export const listOf = (label) => [label ?? []].flat();
export const isSame = (one, other) => JSON.stringify(listOf(one)) === JSON.stringify(listOf(other));
export const nameOf = (label) => listOf(label).map((each) => names.get(each) ?? each).join(" + ") || "No label";
/** The phrase label from which a column's facts are drawn, if any. */
export const labelOfColumn = (heading) => factLabels.get(heading);
export const kindOf = (label) => `kind-${ELEMENTS.has(label) ? label : "other"}`;

/** The sentence labellings that a record has, with labels in reading order and an `id` for the set. */
export function schemesOf(record) {
  const rank = (label) => order.indexOf(label) + 1 || order.length + 1;
  return known.flatMap(({ key }) => {
    const scheme = { key, chances: key.replace("labels", "probabilities") };
    const chances = record[scheme.chances]?.find((each) => each && Object.keys(each).length);
    if (!chances || !record[scheme.key]) return [];
    const labels = Object.keys(chances).sort((a, b) => rank(a) - rank(b));
    const isPico = labels.includes("P") && labels.includes("I");
    const { title: name, name: file, needed: groups } = known[isPico ? 1 : 0];
    const needed = groups.flat().every((label) => labels.includes(label)) ? groups : [];
    return { ...scheme, labels, isPico, name, file, needed, id: JSON.stringify([...labels].sort()) };
  });
}

/** The probability of the model's own label for a sentence; 1 where it gave none. */
export const confidence = (record, scheme, at) =>
  record[scheme.chances][at]?.[listOf(record[scheme.key][at])[0]] ?? 1;
