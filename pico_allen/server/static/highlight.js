// Text with overlapping highlights. The server counts code points; JavaScript counts UTF-16 units.
import { element } from "./dom.js";
import { kindOf, PHRASE_DOUBT } from "./labels.js";

/** A text with its phrases, search matches and keywords. `render` takes code points. */
export function highlighter(text, { phrases = [], matches = [], keywords = [] }) {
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
  for (const { pattern, classes, tag } of keywords) {
    for (const found of text.matchAll(pattern)) {
      spans.push({ start: found.index, end: found.index + found[0].length, classes, tag });
    }
  }
  for (const [start, end] of matches) {
    spans.push({ start: unit(start), end: unit(end), classes: "match" });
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
        }, text.slice(edges[at], end)),
    );
  };
}

/** A pattern for comma-separated whole words or phrases, where `*` stands for any letters. */
export function keywordPattern(list) {
  const letter = "[\\p{L}\\p{N}\\p{M}]";
  const choices = list
    .split(/[,;]/)
    .map((keyword) => keyword.trim())
    .filter((keyword) => /[^*\s]/.test(keyword))
    .sort((a, b) => b.length - a.length)
    .map((keyword) =>
      keyword
        .replace(/[\\^$.+?()[\]{}|/]/g, "\\$&")
        .replace(/\*+/g, `${letter}*`)
        .replace(/\s+/g, "\\s+"),
    );
  if (!choices.length) return null;
  return new RegExp(`(?<!${letter})(?:${choices.join("|")})(?!${letter})`, "giu");
}
