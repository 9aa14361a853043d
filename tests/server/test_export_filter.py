"""The filter of the HTML export. It lies here for the sake of the browser."""

import pico_allen

TITLES = ["Zinc for colds", "Honey for colds", "Zinc or honey in COVID-19 (p<0.05)"]
SHOWN = {
    "zinc OR honey": [0, 1, 2],
    "zinc honey": [2],
    "colds not zinc": [1],
    "(zinc OR honey) AND cold*": [0, 1],
    "covid OR zinc AND colds": [0, 2],
    "“zinc or honey”": [2],
    '"covid 19" "(p<0.05)"': [2],
    '"honey zinc"': [],
}
HINTS = {
    "title:zinc": "allennlp search",
    "zinc NEAR/3 colds": "allennlp search",
    "-zinc": "NOT",
    "zinc OR": "word is missing",
    "(zinc": "never closed",
    "zinc)": "never opened",
    '"zinc': "never closed",
}


def test_the_filter_has_the_searchs_meaning_or_gives_a_hint(browser, tmp_path):
    pico_allen.write([{"title": title, "abstract": ""} for title in TITLES], tmp_path / "a.html")
    with browser.new_page() as page:
        page.goto((tmp_path / "a.html").as_uri())

        def typed(query):
            page.fill("#words", query)
            page.evaluate("filter()")  # In place of waiting for the pause after typing.
            titles = page.locator("article:not([hidden]) h2").all_text_contents()
            return [TITLES.index(title) for title in titles], page.text_content("#hint")

        for query, hint in HINTS.items():
            shown, said = typed(query)
            assert (shown, hint in said) == ([0, 1, 2], True), query
        for query, shown in SHOWN.items():
            assert typed(query) == (shown, ""), query
