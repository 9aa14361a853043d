"""Retake read.png with the bundled models. It needs playwright, and chromium on PATH."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

SERVE = [sys.executable, "-c", "from pico_allen.commands.main import run; run()", "serve", "-p0"]

with subprocess.Popen(SERVE, stdout=subprocess.PIPE, text=True) as server:
    try:
        address = server.stdout.readline().split()[2]
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 820})
            page.goto(address)
            page.click("text=Drug trial")
            page.wait_for_selector("#read-result")
            page.mouse.move(0, 0)
            page.screenshot(path=Path(__file__).with_name("read.png"))
    finally:
        server.terminate()
