// Text with overlapping highlights. The server counts code points; JavaScript counts UTF-16 units.
import { element } from "./dom.js";
import { kindOf, PHRASE_DOUBT } from "./labels.js";

const KEYWORD_TAGS = { include: "+", exclude: "−" };
// Where each text node that has been drawn lies in its field.
const pieces = new WeakMap();

/** A study's title or abstract with its phrases, search matches and keywords. `render` takes code points. */
export function highlighter(study, field) {
  const prefix = field === "title" ? "title_" : "";
  const text = study.record[field];
  const [phrases, matches] = [study.record[`${prefix}phrases`] ?? [], study[`${prefix}matches`] ?? []];
  const units = [0];
  for (const character of text) units.push(units.at(-1) + character.length);
  const unit = (point) => units[point] ?? text.length;

  // Earlier spans are drawn outside later ones.
  const longestFirst = [...phrases].sort((a, b) => b.end - b.start - (a.end - a.start));
  const spans = longestFirst.map(({ label, start, end, probability }) => {
    const doubtful = probability < PHRASE_DOUBT;
    const classes = `phrase ${kindOf(label)}${doubtful ? " doubtful" : ""}`;
    return { start: unit(start), end: unit(end), classes, tag: doubtful ? `${label}?` : label };
  });
  for (const [name, marks] of Object.entries(study.keywords ?? {})) {
    for (const [start, end] of marks[`${prefix}matches`]) {
      spans.push({ start: unit(start), end: unit(end), classes: `keyword-${name}`, tag: KEYWORD_TAGS[name] });
    }
  }
  for (const [start, end] of matches) {
    spans.push({ start: unit(start), end: unit(end), classes: "match" });
  }

  function piece(from, to) {
    const node = new Text(text.slice(from, to));
    pieces.set(node, { field, from, unit });
    return node;
  }

  return function render(first = 0, last = units.length - 1) {
    const [from, to] = [unit(first), unit(last)];
    const inside = spans.filter((span) => span.start < to && span.end > from);
    const cuts = inside.flatMap((span) => [span.start, span.end]);
    const edges = [...new Set([from, to, ...cuts.filter((cut) => cut > from && cut < to)])];
    edges.sort((a, b) => a - b);
    return edges.slice(1).map((end, at) =>
      inside
        .filter((span) => span.start <= edges[at] && span.end >= end)
        .reduceRight((inner, span) => {
          const tag = span.end === end && span.tag;
          const name = span.classes.startsWith("keyword") ? "span" : "mark";
          return element(name, { class: span.classes, "data-tags": tag }, inner);
        }, piece(edges[at], end)),
    );
  };
}

/** The ranges under `root` that show a field's code points from `start` to `end`. */
export function rangesOf(root, field, start, end) {
  const ranges = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const piece = pieces.get(node);
    if (piece?.field !== field) continue;
    const [from, to] = [start, end].map((point) => Math.min(node.length, Math.max(0, piece.unit(point) - piece.from)));
    if (from === to) continue;
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    ranges.push(range);
  }
  return ranges;
}
