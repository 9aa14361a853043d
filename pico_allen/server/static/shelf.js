// The list of kept reviews.
import { request, send } from "./api.js";
import { byId, count, element, fill, notify } from "./dom.js";
import { addressOf } from "./place.js";
import { lasting } from "./storage.js";

// A shared server lists only the reviews that a browser names, and an address has room for so many.
const MOST_KNOWN = 200;

/** Where the user last was in each review, by its id, the latest last. */
const visited = () => lasting.get("reviews", {});
export const lastPlaceIn = (id) => ({ ...visited()[id], view: "review", review: id });

export function noteVisit(id, place) {
  const others = Object.entries(visited()).filter(([other]) => other !== id);
  lasting.set("reviews", Object.fromEntries([...others, [id, place]].slice(-MOST_KNOWN)));
}

export const listReviews = () => request("reviews", { parameters: { known: Object.keys(visited()).join() } });

/** Remove a review once the user has confirmed it, and say whether that happened. */
export async function removeReview({ id, name }) {
  if (!confirm(`Remove “${name}” with its records and all your decisions? This cannot be undone. Your own export files are not touched.`)) {
    return false;
  }
  try {
    await send(`reviews/${id}`, { method: "DELETE" });
    return true;
  } catch (error) {
    notify("review-error", error.message);
    return false;
  }
}

function drawReview(review) {
  const changed = new Date(review.changed).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const facts = `${count(review.records, "record")} · ${review.screened.toLocaleString("en")} screened · ${changed}`;
  const onclick = async () => {
    if (!(await removeReview(review))) return;
    await drawShelf();
    byId("choose").focus();
  };
  return element(
    "li",
    { class: "row tight" },
    element(
      "div",
      {},
      element("a", { href: addressOf(lastPlaceIn(review.id)), dir: "auto" }, review.name),
      review.question && element("p", { dir: "auto" }, review.question),
      review.error ? element("p", { class: "notice error" }, review.error) : element("p", { class: "muted" }, facts),
    ),
    review.removable && element("button", { class: "small", onclick, "aria-label": `Remove ${review.name}` }, "Remove"),
  );
}

let index = null;
export const setIndex = (name) => (index = name);

export async function drawShelf() {
  try {
    const reviews = await listReviews();
    const link = element("a", { href: addressOf({ view: "review", review: "index" }) }, index);
    const served = index && element("li", {}, link, element("p", { class: "muted" }, "An index, for searching only"));
    fill(byId("review-list"), served, reviews.map(drawReview));
  } catch (error) {
    notify("review-error", error.message);
  }
}
