import os
import re
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from pico_allen.errors import InputError
from pico_allen.server.app import make_app
from pico_allen.server.listening import address_of, listen, make_server
from pico_allen.server.settings import Limits, Settings
from pico_allen.text.segments import segments_of

ROLES = {"BACKGROUND": "common", "OBJECTIVE": "aim", "RESULTS": "fell", "CONCLUSIONS": "helps"}
PICO = {"A": "aim", "P": "enrolled", "I": "gave", "O": "measured", "R": "fell", "C": "helps"}
PHRASES = {"P": r"\d+ adults(?: with knee pain)?", "I": "[Zz]inc|honey", "O": "(?:knee )?[Pp]ain"}


class RuleLabeller:
    """Labels by keyword, so that tests know the answers. "Perhaps" makes a label doubtful."""

    def __init__(self, roles=None):
        self.schemes = {"": (roles, "other")} if roles else {}
        self.schemes = self.schemes or {"": (ROLES, "METHODS"), "pico_": (PICO, "M")}
        self.label_names = [*self.schemes[""][0], self.schemes[""][1]]
        self.models = {"rules": "0123456789abcdef"}
        self.batches = []
        self.entered = threading.Event()
        self.gate = threading.Event()
        self.gate.set()

    def label(self, abstracts):
        self.batches.append([each.text for each in abstracts])
        self.entered.set()
        assert self.gate.wait(60)
        return [self._record(each) for each in abstracts]

    def _record(self, abstract):
        if "REFUSE" in abstract.text:
            raise InputError("the model refuses this")
        if "CRASH" in abstract.text:
            raise RuntimeError(abstract.text)
        record = abstract.to_record() | {"models": self.models}
        for prefix, (cues, default) in self.schemes.items():
            labels, chances = [], []
            for sentence, text in zip(abstract.sentences, record["sentences"], strict=True):
                label = next((name for name, cue in cues.items() if cue in text), default)
                best = 0.55 if "Perhaps" in text else 0.96
                row = dict.fromkeys([*cues, default], (1 - best) / len(cues)) | {label: best}
                labels.append(label if sentence.is_content else None)
                chances.append(row if sentence.is_content else None)
            record[f"{prefix}labels"], record[f"{prefix}probabilities"] = labels, chances
            record[f"{prefix}segments"] = [
                {"label": label, "first": first, "last": last, "probability": 0.9}
                for label, first, last in segments_of(labels)
            ]
        if "pico_" in self.schemes:
            record["phrases"] = self._phrases(abstract.text)
            record["title_phrases"] = self._phrases(abstract.title)
        return record

    def _phrases(self, text):
        return [
            {"label": label, "start": found.start(), "end": found.end(), "text": found[0]}
            | {"probability": 0.5 if found[0] == "honey" else 0.9}
            for label, pattern in PHRASES.items()
            for found in re.finditer(pattern, text)
        ]


@contextmanager
def running(labeller=None, predictor=None, limits=None, port=0, **settings):
    """A client of a real server, which is on loopback whatever `host` its settings claim."""
    labeller = labeller or RuleLabeller()
    settings = Settings(limits=Limits(**limits or {}), **settings)
    server = make_server(make_app(labeller, settings, predictor=predictor))
    with listen("127.0.0.1", port) as listener:
        address = address_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        with httpx.Client(base_url=address, timeout=60, trust_env=False, verify=False) as client:
            client.labeller, client.address = labeller, address
            try:
                yield client
            finally:
                labeller.gate.set()
                client.close()
                server.should_exit = True
                thread.join()


@pytest.fixture(scope="session")
def rule_labeller():
    return RuleLabeller


@pytest.fixture(scope="session")
def client():
    """One server with the default settings, for tests that leave it as they found it."""
    with running() as client:
        yield client


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack, tmp_path):
    """Starts servers, which keep reviews in `tmp_path / "reviews"`. `client.stop()` stops one."""

    def start(*arguments, **settings):
        own = stack.enter_context(ExitStack())
        settings = {"review_dir": str(tmp_path / "reviews")} | settings
        client = own.enter_context(running(*arguments, **settings))
        client.stop = own.close
        return client

    return start


@pytest.fixture
def upload(until):
    """Uploads files to a review, or to a new one, and gives its status once they are labelled."""

    def send(client, files, review=None):
        review = review or client.post("/reviews").json()["id"]
        for name, data in files.items():
            client.post(f"/reviews/{review}/files", params={"name": name}, content=data)
        until(lambda: not client.get(f"/reviews/{review}").json()["busy"])
        return client.get(f"/reviews/{review}").json()

    return send


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        for _ in range(6000):
            if found := condition():
                return found
            time.sleep(0.01)
        pytest.fail("the condition never came true")

    return wait


@pytest.fixture(scope="session")
def export():
    """RIS for invented trials: odd numbers give zinc and even ones honey, over three years."""

    def make(numbers):
        return "".join(
            f"TY  - JOUR\nTI  - Trial number {number} of a remedy\nAU  - Author A\n"
            f"PY  - {(2018, 2020, 2021)[number % 3]}\nDO  - 10.1000/trial{number}\n"
            f"AB  - Our aim was to treat colds. We enrolled {number + 20} adults. "
            f"We gave {'zinc' if number % 2 else 'honey'} daily. Pain fell.\nER  - \n\n"
            for number in numbers
        ).encode()

    return make


@pytest.fixture(scope="session")
def lookalikes():
    """Two records that may or may not be one study."""
    return "".join(
        f"TY  - JOUR\nTI  - Warm drinks for the sore throats of adults in winter\n"
        f"AU  - Okafor, N.\nAU  - Lindqvist, B.\nPY  - 2020\nJO  - {journal}\nER  - \n\n"
        for journal in ("Thorax", "Chest")
    ).encode()


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        chromium = None
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the page's tests need playwright, and chromium on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser):
    """Opens pages. A script error, a policy violation or a request elsewhere fails the test."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    faults = []

    def open_page(client, path="/", width=1280):
        def on_request(request):
            if not request.url.startswith((client.address, "blob:", "data:")):
                faults.append(request.url)

        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", faults.append)
        page.on("request", on_request)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.goto(client.address + path)
        return page

    open_page.context = context
    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect
