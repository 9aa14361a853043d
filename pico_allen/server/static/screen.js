// Screening: one record at a time, likeliest first, decided by one key.
import { drawLegend } from "./abstract.js";
import { request, send } from "./api.js";
import { learnFrom, written } from "./corrections.js";
import { change, current, route } from "./current.js";
import { byId, count, element, fill, notify, number } from "./dom.js";
import { DECIDED, drawDecision, drawFindings, drawText } from "./hit.js";
import { addressOf, go, place } from "./place.js";
import { drawPlot } from "./plot.js";
import { hideTooltip } from "./tooltip.js";

// Records in hand, so that the next one appears without waiting for the ranking.
const AHEAD = 5;
const NUMBERED_REASONS = 9;

let review = null;
let shown = null;
let queue = [];
let progress = null;
// Counts every change, so that an answer that was asked for before one is known to be stale.
let changes = 0;
let fetching = null;
let isWanted = false;
let busy = false;
// The note on each decision made here, to be had back when it is undone.
const notes = new Map();

function drawProgress() {
  const screened = Object.values(progress.decided).reduce((a, b) => a + b);
  const tallies = Object.entries(progress.decided).map(([decision, found]) => {
    const href = addressOf({ view: "review", review, query: `decision:${decision}` });
    return element("a", { href }, `${number(found)} ${DECIDED[decision].toLowerCase()}`);
  });
  fill(byId("screened"), `${number(screened)} of ${count(progress.studies, "record")} screened`);
  fill(byId("tallies"), tallies);
  fill(byId("plot"), drawPlot(progress.found, screened));
  const numbered = progress.reasons.slice(0, NUMBERED_REASONS);
  if (byId("reasons").dataset.drawn === JSON.stringify(progress.reasons)) return;
  byId("reasons").dataset.drawn = JSON.stringify(progress.reasons);
  const button = (reason, at) => {
    const attributes = { class: "small", "aria-keyshortcuts": at + 1, onclick: () => decide("exclude", reason) };
    return element("button", attributes, element("kbd", {}, String(at + 1)), reason);
  };
  fill(byId("reasons"), element("span", { class: "muted" }, "Exclude for"), numbered.map(button));
  fill(byId("reason-list"), progress.reasons.map((value) => element("option", { value })));
}

function drawEnd() {
  const link = (text, changed) => element("a", { href: addressOf({ view: "review", review, ...changed }) }, text);
  if (current.status?.busy) return element("p", { class: "lead" }, "More records are being labelled. They appear here as they come.");
  if (!progress.studies) return element("p", { class: "lead" }, "There is nothing to screen yet. ", link("Add your search exports", {}), ".");
  const maybes = progress.decided.maybe && [link(`go back to the ${number(progress.decided.maybe)} marked maybe`, { query: "decision:maybe" }), ", or "];
  return [element("h3", { class: "title" }, "Every record has a decision"), element("p", { class: "lead" }, "Now ", maybes, link("see the flow diagram", { step: "flow" }), ".")];
}

function show(hit, made = hit?.record.screening) {
  const isSame = hit && shown?.study === hit.study;
  shown = hit ?? null;
  hideTooltip();
  byId("decide").hidden = byId("screen-facts").hidden = !shown;
  if (!isSame) for (const name of ["reason", "note"]) byId(name).value = made?.[name] ?? "";
  byId("undecide").hidden = !shown?.record.screening?.decision;
  if (!shown) {
    fill(byId("screen-record"), element("div", { class: "empty" }, drawEnd()));
    return;
  }
  learnFrom(review, [shown]);
  const decision = drawDecision(shown.record.screening ?? {});
  fill(byId("screen-record"), decision, drawText(shown), drawLegend(shown.record));
  fill(byId("screen-facts"), drawFindings(shown, review));
}

/** Bring the top of the record into view, and give it the keys. */
function attend() {
  byId("screen-record").focus({ preventScroll: true });
  if (byId("screen").getBoundingClientRect().top < 0) byId("screen").scrollIntoView();
}

/** Ask for the present ranking. The record on show stays, so it never changes under the reader. */
function rank() {
  isWanted = true;
  fetching ??= (async () => {
    try {
      while (isWanted) {
        isWanted = false;
        const asked = changes;
        await written();
        const answer = await request(`reviews/${review}/next`, { parameters: { count: AHEAD } });
        isWanted ||= asked !== changes;
        if (asked !== changes) continue;
        ({ progress, hits: queue } = answer);
        drawProgress();
        if (!shown && !place().study) show(queue[0]);
      }
    } catch (error) {
      notify("screen-error", error.message);
    } finally {
      fetching = null;
    }
  })();
  return fetching;
}

/** Run one action at a time: a key pressed meanwhile would fall on a record that nobody has seen. */
async function alone(action) {
  if (busy) return;
  busy = true;
  try {
    await action();
    notify("screen-error");
  } catch (error) {
    notify("screen-error", `Nothing was changed. ${error.message}`);
  } finally {
    busy = false;
  }
}

const titleOf = ({ record }) => element("span", { class: "muted clipped", dir: "auto" }, typeof record.title === "string" && record.title);

function drawWait() {
  shown = null;
  byId("decide").hidden = byId("screen-facts").hidden = true;
  fill(byId("screen-record"), element("p", { class: "empty muted" }, "Ranking the records… The first time, a large review may take half a minute."));
}

function decide(decision, given) {
  if (!shown) return;
  alone(async () => {
    const hit = shown;
    // A reason for exclusion does not follow the record to another decision.
    const isStale = hit.record.screening?.reason === byId("reason").value && hit.record.screening.decision !== decision;
    const reason = given ?? (isStale ? "" : byId("reason").value.trim());
    const json = decision ? { decision, reason, note: byId("note").value.trim() } : { decision };
    await send(route(`studies/${hit.study}/decision`), { method: "PUT", json });
    changes += 1;
    fill(byId("last"), drawDecision(json) || element("span", { class: "badge" }, "Undecided"), titleOf(hit));
    if (place().study) {
      go({ step: null, study: null });
      return;
    }
    queue = queue.filter(({ study }) => study !== hit.study);
    if (queue.length) show(queue[0]);
    else drawWait();
    notes.set(hit.study, json.note);
    attend();
    rank();
  });
}

function undo() {
  alone(async () => {
    const { study } = await request(route("undo"), { method: "POST" });
    if (study === null) {
      fill(byId("last"), element("span", { class: "muted" }, "There is nothing to undo."));
      return;
    }
    changes += 1;
    const hit = await request(route(`studies/${study}`));
    shown = null;
    show(hit, hit.record.screening ?? { note: notes.get(study) });
    fill(byId("last"), element("span", { class: "badge" }, "Undone"), titleOf(hit));
    attend();
    rank();
  });
}

export async function showScreening(here, { arrived }) {
  if (review !== current.id) {
    review = current.id;
    notes.clear();
    fill(byId("last"));
    drawWait();
  }
  if (arrived) {
    changes += 1;
    byId("question").value = current.status.question;
    // The record that was on show comes back as it now is, unless it has been decided since.
    const study = here.study ?? shown?.study;
    const kept = shown;
    drawWait();
    queue = [];
    await written();
    const hit = study && (await request(route(`studies/${study}`)).catch((error) => here.study && notify("screen-error", error.message)));
    if (review !== current.id || addressOf(here) !== addressOf(place())) return;
    if (hit && (here.study || !hit.record.screening?.decision)) {
      shown = kept;
      show(hit);
    }
    byId("screen-record").focus({ preventScroll: true });
  }
  rank();
}

function onKey(event) {
  const { key, target } = event;
  if (!byId("screen").offsetParent || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("#reason, #note") && ["Enter", "Escape"].includes(key) && !event.isComposing) {
    event.preventDefault();
    byId("screen-record").focus({ preventScroll: true });
  }
  // A key that is held down must not decide record after record.
  if (event.repeat || target.matches("input, textarea, select") || target.closest(".fact-form")) return;
  const control = [...byId("screen").querySelectorAll("[aria-keyshortcuts]")].find(
    (each) => each.getAttribute("aria-keyshortcuts").toLowerCase() === key.toLowerCase() && each.offsetParent,
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
}

export function startScreening() {
  for (const decision of Object.keys(DECIDED)) byId(decision).onclick = () => decide(decision);
  byId("undecide").onclick = () => decide(null);
  byId("undo").onclick = undo;
  byId("question").onchange = () => byId("question-form").requestSubmit();
  byId("question-form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      const question = byId("question").value.trim();
      if (question === current.status.question) return;
      current.status.question = question;
      await change({ question });
      changes += 1;
      if (!place().study) drawWait();
      attend();
      rank();
    } catch (error) {
      notify("screen-error", error.message);
    }
  };
  addEventListener("keydown", onKey);
}
