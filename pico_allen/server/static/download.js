// Downloading the evidence table. It waits for the labelling, so that the table is whole.
import { send } from "./api.js";
import { written } from "./corrections.js";
import { current, onStatus } from "./current.js";
import { fill, save, toast } from "./dom.js";
import { isUploading } from "./files.js";

const waiting = [];

const isBusy = (review) => review && review === current.id && (current.status?.busy || isUploading());

onStatus(() => waiting.splice(0).forEach((resume) => resume()));

export async function download(button, parameters) {
  if (button.hasAttribute("aria-disabled")) return;
  const text = button.textContent;
  button.setAttribute("aria-disabled", "true");
  try {
    while (isBusy(parameters.review)) {
      fill(button, "Waiting for labelling…");
      await new Promise((resume) => waiting.push(resume));
    }
    fill(button, "Preparing…");
    await written();
    const response = await send("export", { parameters });
    const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*)"/);
    save(await response.blob(), name);
    if (name.includes("PARTIAL")) toast("This table is partial: some file has not been read to its end.");
  } catch (error) {
    toast(error.message);
  } finally {
    button.removeAttribute("aria-disabled");
    fill(button, text);
  }
}
