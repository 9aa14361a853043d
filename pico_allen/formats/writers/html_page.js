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

function filter() {
  const words = plain(byId("words").value).split(/\s+/).filter(Boolean);
  const [scope, design] = [byId("scope").value, byId("design").value];
  const [hideDuplicates, hideEmpty] = [byId("duplicates").checked, byId("empty").checked];
  waiting = [];
  for (const study of studies) {
    const facts = study.node.dataset;
    const matches =
      (!design || facts.design === design) &&
      !(hideDuplicates && "duplicate" in facts) &&
      !(hideEmpty && "empty" in facts) &&
      words.every((word) => textOf(study, scope).includes(word));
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
