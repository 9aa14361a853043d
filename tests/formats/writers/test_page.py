import base64
import hashlib
from html.parser import HTMLParser

import pytest

from pico_allen.formats.writers import write


class Page(HTMLParser):
    """Each element as (tag, attributes, list of the texts within it)."""

    def __init__(self, source):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes), []))
        if tag not in ("meta", "input"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag

    def handle_data(self, data):
        for _, _, texts in self.open:
            texts.append(data)

    def texts(self, wanted):
        return ["".join(texts) for tag, _, texts in self.elements if tag == wanted]


@pytest.fixture
def page(tmp_path):
    def write_and_parse(records):
        write(records, path := tmp_path / "page.html")
        return Page(path.read_text("utf-8"))

    return write_and_parse


def test_the_whole_abstract_is_shown_under_its_roles(page, combined):
    shown = page([combined()])
    assert shown.texts("dt") == ["Background", "Methods", "Results", "Conclusions"]
    assert " ".join(shown.texts("dd")) == combined()["abstract"]


def test_phrases_are_named_as_well_as_coloured(page, combined):
    shown = page([combined()]).elements
    marks = [(keys.get("title"), "".join(texts)) for tag, keys, texts in shown if tag == "mark"]
    assert marks[3:7] == [
        ("Intervention", "Tea"),
        ("Population", "40 adults with "),
        ("Population, Outcome", "gout"),
        ("Outcome", " to"),
    ]
    assert [keys["class"] for tag, keys, _ in shown if tag == "i"][3:] == list("IPOIIIO")


def test_users_text_stays_text(page, combined, plain_record):
    markup = '"><script>alert(1)</script><img src=x>'
    record = combined(title=markup, journal=markup, authors=[markup], title_phrases=[])
    shown = page(
        [record, plain_record([markup, "b", "b", "b", "b"]), plain_record(abstract=markup)]
    )
    assert len(shown.texts("script")) == 1
    assert not shown.texts("img")
    assert markup == shown.texts("h2")[0] == shown.texts("dd")[-1]


def test_the_page_may_run_only_its_own_style_and_script(page, combined):
    shown = page([combined()])
    (policy,) = (keys["content"] for _, keys, _ in shown.elements if "http-equiv" in keys)
    assert policy.startswith("default-src 'none'")
    for tag in ("style", "script"):
        digest = base64.b64encode(hashlib.sha256(shown.texts(tag)[0].encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}'" in policy
    assert not [tag for tag, keys, _ in shown.elements if "src" in keys or tag == "link"]
