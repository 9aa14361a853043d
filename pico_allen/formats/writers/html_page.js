"use strict";
const byId = (id) => document.getElementById(id);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const studies = [...document.querySelectorAll("article")].map((node) => ({ node, texts: {} }));

// The text of a study, or of its phrases with one label; worked out once, when first needed.
function textOf(study, label) {
  if (!(label in study.texts)) {
    const nodes = study.node.querySelectorAll(label ? `mark.${label}` : "h2, p, dd");
    study.texts[label] = plain([...nodes].map((node) => node.textContent).join(" "));
  }
  return study.texts[label];
}

// Matching studies that are not laid out yet. More are opened whenever the footer comes near.
let waiting = [];
const footer = document.querySelector("footer");
const nearEnd = new IntersectionObserver(
  (entries) => entries.at(-1).isIntersecting && waiting.length && openMore(),
  { rootMargin: "2000px" },
);

function openMore() {
  for (const node of waiting.splice(0, 50)) node.classList.add("open");
  nearEnd.disconnect();
  nearEnd.observe(footer);
}

// The search's AND, OR, NOT, brackets and phrases, as a test of a study's text. A word matches any
// part of a word, so a star at its end changes nothing. Other syntax throws a hint.
function parse(query) {
  const tokens = query.replace(/[“”„‟«»＂]/g, '"').match(/[()]|"[^"]*"?\*?|[^\s()"]+/g) ?? [];
  const at = (name) => tokens[0]?.toUpperCase() === name;
  const take = (name) => at(name) && tokens.shift();
  function any() {
    const parts = [all()];
    while (take("OR")) parts.push(all());
    return (text) => parts.some((part) => part(text));
  }
  function all() {
    const parts = [one()];
    while (tokens.length && !at("OR") && !at(")")) {
      take("AND");
      parts.push(one());
    }
    return (text) => parts.every((part) => part(text));
  }
  function one() {
    if (take("NOT")) {
      const part = one();
      return (text) => !part(text);
    }
    if (take("(")) {
      const part = any();
      if (!take(")")) throw new Error("A bracket is never closed.");
      return part;
    }
    if (!tokens.length || ["AND", "OR", ")"].some(at)) {
      throw new Error("A word is missing. To look for AND, OR or NOT itself, put it in quotes.");
    }
    const token = tokens.shift();
    if (/^"[^"]*$/.test(token)) throw new Error("A quotation mark is never closed.");
    if (token[0] !== '"' && OTHER_SYNTAX.some((pattern) => pattern.test(token))) {
      throw new Error(
        `This filter takes words, "phrases", AND, OR, NOT and brackets. Put ${token} in quotes ` +
          "to look for it as written, or use allennlp search for fields and proximity.",
      );
    }
    const words = plain(token).replace(/"|\*+(?="|$)/g, "").trim().split(/\s+/);
    const escaped = words.map((word) => word.replace(/[\\^$.+?()[\]{}|]/g, "\\$&"));
    const pattern = new RegExp(escaped.join("[\\s-]+").replace(/\*+/g, "\\S*"));
    return (text) => pattern.test(text);
  }
  if (!tokens.length) return null;
  const test = any();
  if (tokens.length) throw new Error("A bracket was never opened.");
  return test;
}

const OTHER_SYNTAX = [
  /^[a-z_]{2,}:|^[-=!]\p{L}|^[=|&]+$|^#\d|\[[a-z/]+\]?$|\/$|\.(ti|ab|tw|mp)\b/iu,
  /^(NEAR|NEXT|(near|next|w|pre)\/\d+|adj\d*|(NEAR|NEXT|W|PRE)\/\d+|ADJ\d*)$/,
];
const hint = Object.assign(document.createElement("span"), { id: "hint", role: "status" });
byId("filters").append(hint);

function filter() {
  let test = null;
  try {
    test = parse(byId("words").value);
    hint.textContent = "";
  } catch (error) {
    hint.textContent = `Not filtered by words. ${error.message}`;
  }
  const [scope, design] = [byId("scope").value, byId("design").value];
  const [hideDuplicates, hideEmpty] = [byId("duplicates").checked, byId("empty").checked];
  waiting = [];
  for (const study of studies) {
    const facts = study.node.dataset;
    const matches =
      (!design || facts.design === design) &&
      !(hideDuplicates && "duplicate" in facts) &&
      !(hideEmpty && "empty" in facts) &&
      (!test || test(textOf(study, scope)));
    if (study.node.hidden === matches) study.node.hidden = !matches;
    study.node.classList.toggle("open", false);
    if (matches) waiting.push(study.node);
  }
  const shown = waiting.length;
  openMore();
  byId("count").textContent = `${shown.toLocaleString()} of ${studies.length.toLocaleString()} match`;
}

const designs = new Map();
for (const { node } of studies) {
  designs.set(node.dataset.design, (designs.get(node.dataset.design) ?? 0) + 1);
}
for (const [name, count] of [...designs].sort((left, right) => right[1] - left[1])) {
  byId("design").add(new Option(`${name} (${count.toLocaleString()})`, name));
}

let timer;
byId("filters").addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => {
    filter();
    scrollTo(0, 0);
  }, 120);
});
for (const box of document.querySelectorAll("[data-label]")) {
  box.addEventListener("change", () => {
    document.body.classList.toggle(`no-${box.dataset.label}`, !box.checked);
  });
}
if (!document.querySelector("article mark")) byId("legend").hidden = byId("scope").hidden = true;
byId("filters").hidden = false;
filter();
