// The Review view: the list of reviews, or one step of one review.
import { request } from "./api.js";
import { browse, startBrowse, stopBrowsing } from "./browse.js";
import { bringTo, fetchFrom } from "./corrections.js";
import { change, current, onStatus, open, refresh, route } from "./current.js";
import { byId, count, fill, notify, number, toast } from "./dom.js";
import { showDuplicates } from "./duplicates.js";
import { drawFiles, startFiles } from "./files.js";
import { showFlow, startFlow } from "./flow.js";
import { addressOf, goTo, onPlace, place } from "./place.js";
import { showScreening, startScreening } from "./screen.js";
import { drawShelf, noteVisit, removeReview, setIndex } from "./shelf.js";

const STEPS = { records: browse, duplicates: showDuplicates, screen: showScreening, flow: showFlow };

let info;
// What the open step was last told: its address, and the review's records.
let told = {};
let broughtTo = "";
let fetchedFrom = null;
let warmed = null;

/** The review that the address names: an id, "index" or "all". */
const named = ({ review }) => review ?? info.review ?? (info.index ? "index" : "all");

function drawHeader(here, step) {
  const { status } = current;
  const onIndex = named(here) === "index";
  byId("review-header").hidden = !status && !onIndex;
  byId("steps").hidden = byId("review-name").hidden = byId("review-footer").hidden = !status;
  fill(byId("index-name"), onIndex && info.index);
  if (!status) return;
  if (document.activeElement !== byId("review-name")) byId("review-name").value = status.name;
  for (const link of byId("steps").children) {
    link.href = addressOf({ ...here, step: link.dataset.step === "records" ? null : link.dataset.step, study: null });
    link.setAttribute("aria-current", link.dataset.step === step && "step");
  }
  fill(byId("unsure-count"), number(status.unsure));
  byId("unsure-count").hidden = !status.unsure;
  fill(byId("review-path"), status.path && `Saved as you go, in ${status.path}`);
  byId("discard").hidden = !status.removable;
}

async function bringCorrections(records) {
  if (!current.status?.records || current.status.busy || broughtTo === records) return;
  broughtTo = records;
  const taken = await bringTo(current.id).catch((error) => toast(error.message));
  if (!taken) return;
  toast(`Your corrections of ${count(taken, "abstract")} now count in this review.`);
  told.records = null;
  draw();
}

function draw() {
  const here = place();
  if (here.view === "correct" && current.id !== fetchedFrom && (fetchedFrom = current.id)) {
    fetchFrom(current.id).catch((error) => toast(error.message));
  }
  if (here.view !== "review") {
    told = {};
    return;
  }
  const source = named(here);
  open(["all", "index"].includes(source) ? null : source);
  const { id, status } = current;
  const step = Object.hasOwn(STEPS, here.step) && id ? here.step : "records";
  const records = JSON.stringify([id, status?.records, status?.busy, status?.files.length]);
  const isReady = source === "index" || Boolean(status);
  const [moved, grew] = [told.address !== addressOf(here), told.records !== records];
  const arrived = moved || !told.isReady;
  told = { address: addressOf(here), records, isReady };

  byId("shelf").hidden = source !== "all";
  byId("review-gone").hidden = !id || Boolean(status) || byId("review-error").hidden;
  byId("uploads").hidden = source !== "all" && !(status && step === "records");
  for (const name of ["duplicates", "screen", "flow"]) byId(name).hidden = !status || step !== name;
  drawHeader(here, step);
  drawFiles();
  if (source === "all" && moved) drawShelf();
  if (status && arrived) noteVisit(id, here);
  if (step !== "records" || !(source === "index" || status?.records)) stopBrowsing();
  if (isReady && (arrived || grew) && (step !== "records" || !status || status.records)) STEPS[step](here, { arrived });
  bringCorrections(records);
  // The first ranking reads every record, so it starts before the user asks for one.
  if (status?.question && !status.busy && step !== "screen" && warmed !== id) {
    warmed = id;
    request(route("next")).catch(() => (warmed = null));
  }
}

export function startReview(given) {
  info = given;
  setIndex(info.index);
  startFiles(info);
  startBrowse();
  startScreening();
  startFlow();
  onPlace(draw);
  onStatus(draw);
  byId("review-name").onchange = ({ target }) => {
    change({ name: target.value }).catch((error) => notify("review-error", error.message));
  };
  byId("discard").onclick = async () => {
    if (!(await removeReview(current.status))) return;
    goTo({ view: "review", review: "all" }, { replace: true });
    byId("choose").focus();
  };
  // Another window, or the command line, may have changed the review meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
}
