// An abstract as plain text under its roles, with every word that it had.
import { runsOf } from "./abstract.js";
import { isSame, nameOf } from "./labels.js";

const wordsOf = (text) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/s$/, ""));

/** Whether an author's heading, such as "Materials and methods", already names the role. */
const namesRole = (heading, label) => wordsOf(heading).includes(wordsOf(nameOf(label)).at(-1));

export function structuredText({ record, details }) {
  const characters = [...record.abstract];
  const headingOf = (at) => characters.slice(record.offsets[at][0], record.offsets[at][0] + (details.heading_lengths[at] ?? 0));
  const isHeadingAlone = (at) => headingOf(at).join("").trim() === record.sentences[at].trim();

  // A heading on a line of its own has no label, and belongs with what follows it.
  const paragraphs = [];
  let opening = null;
  for (const { label, members } of runsOf(record)) {
    for (const at of members) {
      opening ??= at;
      if (label === null && isHeadingAlone(at)) continue;
      if (!paragraphs.length || !isSame(paragraphs.at(-1).label, label)) paragraphs.push({ label, first: opening });
      opening = null;
    }
  }
  if (!paragraphs.length) paragraphs.push({ label: null, first: 0 });

  // Paragraphs are cut from the text itself, so nothing that lies between sentences is lost.
  const starts = paragraphs.map(({ first }, at) => (at ? record.offsets[first][0] : 0));
  const lines = paragraphs.map(({ label, first }, at) => {
    const text = characters.slice(starts[at], starts[at + 1]).join("").replace(/\s+/g, " ").trim();
    if (label === null) return text;
    const heading = headingOf(first).join("").replace(/\s+/g, " ").trim();
    if (!(namesRole(heading, label) && text.startsWith(heading))) return `${nameOf(label).toUpperCase()}: ${text}`;
    const bare = heading.replace(/<\/?\w+>/g, "").replace(/^[\s*#[【]+|[\s:.*\]】–—-]+$/g, "");
    return `${bare.toUpperCase()}: ${text.slice(heading.length).trim()}`;
  });
  return [typeof record.title === "string" && record.title.trim(), ...lines].filter(Boolean).join("\n\n");
}
