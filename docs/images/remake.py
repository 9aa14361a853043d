"""Retake read.png and screen.png with the bundled models. It needs playwright, and chromium."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).parent
SERVE = [sys.executable, "-c", "from pico_allen.commands.main import run; run()", "serve", "-p0"]
#: Stand-ins for records that have been screened, and the places among them of the included ones.
SCREENED, INCLUDED = 60, {1, 2, 4, 5, 8, 11, 17, 26, 44}


def take_read(page: Page) -> None:
    page.click("text=Drug trial")
    page.wait_for_selector("#read-result")
    page.mouse.move(0, 0)
    page.screenshot(path=HERE / "read.png")


def take_screen(page: Page, address: str) -> None:
    examples = page.evaluate("import('./static/examples.js').then((module) => module.EXAMPLES)")
    records = [{"title": f"Record {number}", "pmid": str(number + 1)} for number in range(400)]
    review = page.request.post(f"{address}/reviews?name=Asthma reminders").json()["id"]
    route = f"{address}/reviews/{review}"
    page.request.post(f"{route}/files?name=pubmed.jsonl", data=json.dumps([*records, *examples]))
    while page.request.get(route).json()["busy"]:
        page.wait_for_timeout(200)
    page.request.patch(route, data={"question": "Trials of text messages for adherence in asthma"})
    for study in range(1, SCREENED + 1):
        made = {"decision": "include" if study in INCLUDED else "exclude"}
        page.request.put(f"{route}/studies/{study}/decision", data=made)
    [hit] = page.request.get(f"{address}/search?review={review}&query=asthma").json()["hits"]
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto(f"{address}/#/review?review={review}&step=screen&study={hit['study']}")
    page.wait_for_selector("#plot svg")
    box = page.locator("#screen").bounding_box()
    clip = {"x": 0, "y": 0, "width": 1200, "height": box["y"] + box["height"] + 16}
    page.screenshot(path=HERE / "screen.png", full_page=True, clip=clip)


with (
    tempfile.TemporaryDirectory() as folder,
    subprocess.Popen([*SERVE, "--review-dir", folder], stdout=subprocess.PIPE, text=True) as server,
):
    try:
        address = server.stdout.readline().split()[2]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 925})
            page.goto(address)
            take_read(page)
            take_screen(page, address)
    finally:
        server.terminate()
