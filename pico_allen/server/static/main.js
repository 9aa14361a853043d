// Starts the page once the server has said what it serves.
import { request } from "./api.js";
import { startCorrect } from "./correct.js";
import { loadCorrections } from "./corrections.js";
import { byId, fill, notify } from "./dom.js";
import { setLabels } from "./labels.js";
import { startRead } from "./read.js";
import { startReview } from "./review.js";
import { listReviews } from "./shelf.js";
import { openFirst, startTabs } from "./tabs.js";

try {
  const info = await request("info");
  const hasReviews = info.labels_abstracts && !location.hash && (await listReviews()).length > 0;
  setLabels(info);
  loadCorrections();
  startTabs(info.labels_abstracts ? ["read", "review", "correct"] : ["read"]);
  startRead(info);
  startCorrect();
  if (info.labels_abstracts) startReview(info);
  openFirst(hasReviews ? { view: "review", review: info.review ?? "all" } : { view: "read" });
  const models = Object.entries(info.models).map(([name, checksum]) => `${name} ${checksum.slice(0, 8)}`);
  fill(byId("models"), [`pico_allen ${info.version}`, ...models].join(" · "));
} catch (error) {
  notify("page-error", error.message);
}
