import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pico_allen.review.words import find_words, words_and_stems

ALIKE = [
    ["COVID-19", "covid19", "Covid‑19", "covid–19", "ＣＯＶＩＤ－１９"],
    ["Crohn's", "Crohn’s", "CROHN'S", "Crohn´s", "Crohnʼs", "Crohns", "crohn"],
    ["TNF-α", "TNF-alpha", "TNFα", "TNFalpha", "tnf-Α", "TNF-ɑ"],
    ["NF-κB", "NF-kappaB", "nf-kappa-b"],
    ["β-blocker", "beta-blockers", "ß-blocker", "ϐ-blocker"],
    ["5 µg", "5 μg", "5μg"],
    ["Sjögren", "Sjo\u0308gren", "sjogren", "Sjøgren"],
    ["Ménière's", "meniere"],
    ["Straße", "strasse"],
    ["CO₂", "CO2"],
    ["ﬁbrosis", "fibro\u00adsis", "fibrosis"],
    ["Botox™", "Botox®", "botox"],
    ["randomised", "randomized", "randomisation", "random"],
    ["analysed", "analyzed"],
    ["therapy", "therapies"],
    ["tumours", "tumor"],
    ["paediatric oesophageal haemorrhage", "pediatric esophageal hemorrhage"],
    ["hypoglycaemia", "hypoglycemia"],
    ["multicentre", "multicenter"],
    ["foetal anaesthesia", "fetal anaesthesia", "fetal anesthesia"],
    ["diarrhoea", "diarrhea"],
    ["programme", "programs"],
    [
        "coeliac leukaemia oedema faecal sulphate fibre behaviour",
        "celiac leukemia edema fecal sulfate fiber behavior",
    ],
]


@pytest.mark.parametrize("spellings", ALIKE, ids=lambda spellings: spellings[-1])
def test_spellings_find_each_other(index, make_record, spellings):
    index.add(make_record(("METHODS", f"🧪 With {text}, yes."), id=text) for text in spellings)
    for text in spellings:
        hits = index.search(f'methods:"{text}"')
        assert len(hits) == len(spellings)
        for hit in hits:
            [(start, end)] = hit.matches
            matched = hit.record["abstract"][start:end]
            assert hit.record["id"].startswith(matched)
            assert len(hit.record["id"]) - len(matched) <= len("'s")


@pytest.mark.parametrize(
    ("first", "second"),
    [("ALS", "al"), ("MS", "m"), ("betaine", "beta ine"), ("TNF-α", "TNF-β"), ("IL-6", "IL-60")],
)
def test_different_words_stay_apart(first, second):
    assert words_and_stems(first)[1] != words_and_stems(second)[1]


def test_spellings_make_no_other_word_of_one(index, make_record, found):
    words = ["for", "laboratory", "labor", "diametric", "hemorrhagic", "morning", "PA"]
    index.add(make_record(("METHODS", word), id=word) for word in words)
    assert found("four OR diameter OR mourning OR ped") == []
    assert found("labour* OR haemorrh*") == ["hemorrhagic", "labor"]


def test_other_scripts_are_searchable(index, make_record, found):
    texts = {"zh": "高血压患者的治疗", "el": "Θεραπεία ασθενών", "ru": "Лечение астмы"}
    index.add(make_record(("METHODS", text), id=name) for name, text in texts.items())
    assert [found(query) for query in ("血压", "θεραπεια", "ЛЕЧЕНИЕ")] == [["zh"], ["el"], ["ru"]]
    assert found("压血") == found("alpha") == []


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text())
def test_words_are_plain_and_lie_in_order_within_the_text(text):
    words = find_words(text)
    assert words_and_stems(text) == ([w.text for w in words], [w.stem for w in words])
    assert all(0 <= word.start < word.end <= len(text) for word in words)
    assert all(word.text.isalnum() and word.stem.isalnum() for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)
