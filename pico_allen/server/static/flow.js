// The PRISMA counts, their diagram, and decisions going out and coming back in.
import { request, send } from "./api.js";
import { current, isPartial, refresh, route } from "./current.js";
import { byId, count, element, fill, notify, number, save } from "./dom.js";
import { download } from "./download.js";

let diagram = null;
let latest = 0;

function drawCounts(flow) {
  const row = (name, found, kind) => element("tr", { class: kind }, element("th", { scope: "row" }, name), element("td", {}, number(found)));
  const reasons = Object.entries(flow.reasons).map(([reason, found]) => row(reason || "No reason given", found, "part"));
  const rows = [
    row("Identified", flow.identified, "sum"),
    flow.files.map((file) => row(file.name, file.identified, "part")),
    row("Duplicates removed", flow.duplicates),
    flow.withdrawn && row("Withdrawn by PubMed", flow.withdrawn),
    row("Not yet screened", flow.undecided),
    row("Screened", flow.screened, "sum"),
    row("Excluded", flow.excluded),
    reasons,
    row("Maybe", flow.maybe),
    row("Included", flow.included, "sum"),
  ];
  return element("tbody", {}, rows);
}

export async function showFlow() {
  const ticket = ++latest;
  try {
    const [flow, picture] = await Promise.all([request(route("flow")), send(route("flow.svg")).then((answer) => answer.blob())]);
    if (ticket !== latest) return;
    diagram = picture;
    URL.revokeObjectURL(byId("diagram").src);
    byId("diagram").src = URL.createObjectURL(diagram);
    fill(byId("flow-counts"), drawCounts(flow));
    const open = [
      isPartial() && "some files are not wholly read",
      flow.unsure && `${count(flow.unsure, "pair")} to settle`,
      flow.undecided && `${count(flow.undecided, "record")} not screened`,
      flow.maybe && `${number(flow.maybe)} marked maybe`,
    ].filter(Boolean);
    notify("flow-open", open.length && `These counts are not final: ${open.join("; ")}.`);
    notify("flow-error");
  } catch (error) {
    notify("flow-error", error.message);
  }
}

async function bringIn(file) {
  try {
    const { decisions, messages } = await request(route("decisions"), { method: "POST", parameters: { name: file.name }, body: file });
    notify("imported", `${count(decisions, "decision")} taken from ${file.name}.`, element("ul", {}, messages.map((text) => element("li", {}, text))));
    await refresh();
    await showFlow();
  } catch (error) {
    notify("imported", error.message);
  }
}

export function startFlow() {
  byId("download-diagram").onclick = () => diagram && save(diagram, `flow-diagram${isPartial() ? "-PARTIAL" : ""}.svg`);
  for (const [id, query] of [["download-included", "decision:include"], ["download-all", ""]]) {
    byId(id).onclick = () => download(byId(id), { review: current.id, query, format: byId("flow-format").value });
  }
  fill(byId("flow-format"), [...byId("format").options].map((option) => option.cloneNode(true)));
  byId("import").onclick = () => byId("decisions-file").click();
  byId("decisions-file").onchange = ({ target }) => {
    if (target.files.length) bringIn(target.files[0]);
    target.value = "";
  };
}
