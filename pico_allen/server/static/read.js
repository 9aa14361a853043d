// The Read view: one abstract in, its structure out.
import { drawLegend, drawSections, drawTitle } from "./abstract.js";
import { request } from "./api.js";
import { correct, offer } from "./correct.js";
import { carryOver, onCorrection } from "./corrections.js";
import { byId, copy, count, element, fill, notify, toast } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { drawNotices } from "./facts.js";
import { schemesOf } from "./labels.js";
import { thisTab } from "./storage.js";
import { structuredText } from "./structured.js";
import { drawPico, drawStructure, missingRoles } from "./summary.js";
import { hideTooltip } from "./tooltip.js";

const TEXT_FIELDS = ["abstract", "text", "sentences"];
const MOST_DRAFTS = 20;

const inputs = new Map();
let study = null;
let busy = false;
// `labelled` is the record of the text in the form as it was last labelled, whose corrections
// follow an edit. `isExample` holds until an example is edited. `drafts` were put aside, the latest last.
let state = { labelled: null, isExample: false, drafts: [] };

const values = () => Object.fromEntries([...inputs].map(([name, { value }]) => [name, value]));

function remember(changes) {
  state = { ...state, ...changes, values: values() };
  thisTab.set("read", state);
  for (const button of document.querySelectorAll(".draft-back")) button.hidden = !state.drafts.length;
}

/** What the user has written in the form, as a list of one draft or of none. */
const ownText = () => (state.isExample || !Object.keys(filledIn()).length ? [] : [{ values: values(), labelled: state.labelled }]);

/** Fill the form, putting aside whatever the user had written in it. */
function replaceText(valueOf, changes = {}) {
  const drafts = [...state.drafts, ...ownText()].slice(-MOST_DRAFTS);
  for (const [name, input] of inputs) input.value = valueOf(name) ?? "";
  remember({ labelled: null, isExample: false, drafts, ...changes });
}

function drawField(name, at, names) {
  const isText = TEXT_FIELDS.includes(name) || names.length === 1;
  const id = `field-${at}`;
  inputs.set(name, element(isText ? "textarea" : "input", { id, name, rows: isText && 11, dir: "auto" }));
  const hint = { title: " (optional)", sentences: " (one a line)" }[name];
  const label = name.charAt(0).toUpperCase() + name.slice(1);
  const note = typeof hint === "string" && element("span", { class: "muted" }, hint);
  return element("div", {}, element("label", { for: id }, label, note), inputs.get(name));
}

function filledIn() {
  const filled = [...inputs].filter(([, input]) => input.value.trim());
  const lines = (text) => text.split("\n").filter((line) => line.trim());
  return Object.fromEntries(filled.map(([name, { value }]) => [name, name === "sentences" ? lines(value) : value]));
}

function drawResult() {
  if (!study) return;
  const { record, details } = study;
  byId("read-copy").hidden = byId("read-correct").hidden = !details || !schemesOf(record).length;
  if (!details) {
    // Another kind of predictor: all that can be done is to show its answer.
    fill(byId("read-abstract"), element("pre", {}, JSON.stringify(record, null, 2)));
    return;
  }
  notify("missing", missingRoles(study));
  const legend = drawLegend(record, "Point at or tab to a sentence for probabilities.");
  fill(byId("read-abstract"), drawNotices(study), drawTitle(study), drawSections(study), legend);
  fill(byId("read-side"), drawPico(study), drawStructure(study));
}

function showForm(shown) {
  hideTooltip();
  byId("read-form").hidden = !shown;
  byId("read-result").hidden = shown;
  (shown ? (byId("read-form").querySelector("textarea, input")) : byId("read-abstract")).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function label() {
  if (busy) return;
  const json = filledIn();
  notify("read-error", !Object.keys(json).length && "Paste some text first.");
  if (!Object.keys(json).length) return;
  busy = true;
  byId("read-submit").setAttribute("aria-disabled", "true");
  try {
    study = await request("read", { method: "POST", json });
    if (study.details) {
      const lost = state.labelled && carryOver(state.labelled, study.record);
      if (lost) toast(`${count(lost, "correction")} went with the sentences that you changed.`);
      remember({ labelled: study.record });
      offer(study.record);
    }
    drawResult();
    showForm(false);
  } catch (error) {
    notify("read-error", error.message);
  } finally {
    busy = false;
    byId("read-submit").removeAttribute("aria-disabled");
  }
}

function exampleButton(example) {
  const lines = example.abstract.replace(/\. (?=[A-Z])/g, ".\n");
  const special = new Map([["title", example.title], ["sentences", lines]]);
  const onclick = () => {
    replaceText((name) => special.get(name) ?? (TEXT_FIELDS.includes(name) ? example.abstract : ""), { isExample: true });
    label();
  };
  return element("button", { type: "button", class: "small", onclick }, example.name);
}

export function startRead(info) {
  const form = byId("read-form");
  fill(byId("read-fields"), info.field_names.map(drawField));
  byId("examples").append(...EXAMPLES.map(exampleButton));
  byId("examples").hidden = !TEXT_FIELDS.some((name) => inputs.has(name));
  if (!info.labels_abstracts) {
    fill(form.querySelector("h2"), "Try the model");
    fill(form.querySelector(".lead"), "Its prediction is shown as JSON.");
    fill(byId("read-submit"), "Predict");
    fill(byId("read-new"), "New input");
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    label();
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) label();
  };
  byId("read-edit").onclick = () => showForm(true);
  byId("read-new").onclick = () => {
    replaceText(() => "");
    showForm(true);
  };
  for (const button of document.querySelectorAll(".draft-back")) {
    button.onclick = () => {
      const { values: kept, labelled } = state.drafts.at(-1);
      replaceText((name) => kept[name], { labelled, drafts: [...ownText(), ...state.drafts.slice(0, -1)] });
      showForm(true);
    };
  }
  state = thisTab.get("read", state);
  for (const [name, input] of inputs) input.value = state.values?.[name] ?? "";
  remember({});
  form.oninput = () => remember({ isExample: false });
  byId("read-correct").onclick = () => correct(study.record);
  byId("read-copy").onclick = async () => {
    const copied = await copy(structuredText(study));
    toast(copied ? "Copied as a structured abstract." : "The browser did not allow copying.");
  };
  onCorrection(drawResult);
}
