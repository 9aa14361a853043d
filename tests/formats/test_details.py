"""What every format must get right: superscripts, languages, notices and pages."""

import json

import pytest

from pico_allen.api import summarise
from pico_allen.formats.readers.shared.markup import tidy
from pico_allen.formats.readers.shared.pagination import pagination
from pico_allen.pipeline.annotate import counted
from pico_allen.pipeline.merging import merged
from pico_allen.record.document import Document
from pico_allen.record.facts import typed_facts
from pico_allen.record.reporter import Reporter

ENGLISH = "We gave tea to 40 adults with gout. Pain fell in most of them after a week."
SPANISH = "Se dio té a 40 adultos con gota. El dolor de los pacientes disminuyó en una semana."
GERMAN = "Wir gaben 40 Erwachsenen mit Gicht Tee. Der Schmerz ging bei den meisten zurück."
FRENCH = "Nous avons inclus quarante adultes goutteux. La douleur a diminué chez la plupart."
CHINESE = "我们给四十名痛风患者喝茶。一周后大多数患者的疼痛减轻。"


def ris(*lines):
    return "\n".join(["TY  - JOUR", "TI  - Tea", *lines, "ER  - ", ""])


def medline(*lines, title="Tea", pmid=7):
    return "\n".join([f"PMID- {pmid}", f"TI  - {title}", *lines, "", ""])


def pubmed(abstract, after="", version=1):
    return (
        f'<MedlineCitation><PMID Version="{version}">7</PMID><Article>'
        f"<ArticleTitle>Tea</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText>"
        f"</Abstract></Article>{after}</MedlineCitation>"
    )


def other(text, language):
    return (
        f'<OtherAbstract Language="{language}"><AbstractText>{text}</AbstractText></OtherAbstract>'
    )


def bibtex(abstract):
    return f"@article{{k,\n title = {{Tea}},\n abstract = {{{abstract}}}\n}}\n"


@pytest.mark.parametrize(
    "content",
    [
        ris("AB  - 10<sup>-9</sup> g"),
        ris("AB  - 10&lt;SUP&gt;&#8722;9&lt;/SUP&gt; g"),
        ris("AB  - 10<ovid:sup><i>-9</i></ovid:sup> g"),
        ris("AB  - <msup><mn>10</mn><mrow><mo>-</mo><mn>9</mn></mrow></msup> g"),
        medline("AB  - 10<sup>-9</sup> g"),
        "Title,Abstract\nTea,10<sup>-</sup><sup>9</sup> g\n",
        pubmed("10<sup>-9</sup> g"),
        pubmed("10&lt;sup&gt;-9&lt;/sup&gt; g"),
        pubmed(
            "<mml:math><mml:msup><mml:mn>10</mml:mn> <mml:mn>-9</mml:mn></mml:msup></mml:math> g"
        ),
        '<xml><records><record><titles><title>Tea</title></titles><abstract><style face="normal">'
        '10</style><style face="bold superscript">-9</style><style face="normal"> g</style>'
        "</abstract></record></records></xml>",
        bibtex("10$^{-9}$ g"),
        bibtex("$10^{-9}$ g"),
        bibtex(r"10\textsuperscript{-9} g"),
        bibtex("10<sup>-9</sup> g"),
    ],
)
def test_a_power_of_ten_in_every_format(content, read_content):
    assert read_content(content).abstracts == ["10⁻⁹ g"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("kg<sup>0.75</sup>, BRAF<sup>V600E</sup>", "kg^(0.75), BRAF^V600E"),
        ("the 5<sup>th</sup> Drug<sup>®</sup>, B<sub>12</sub>", "the 5th Drug®, B12"),
        ("One.<CopyrightInformation>© Us.</CopyrightInformation>", "One."),
        ('<AbstractText Label="AIM" NlmCategory="OBJECTIVE">One.</AbstractText>', "AIM: One."),
        ("<h3>Abstract</h3><h4>Aim:</h4><p>One.</p>", "Aim: One."),
        ('See <a href="x">this</a><graphic id="g"/> &amp;amp; that', "See this & that"),
        ("If a<b and c>d, or age <5 and >2 <infant>", "If a<b and c>d, or age <5 and >2 <infant>"),
    ],
)
def test_markup(markup, text):
    assert tidy(markup) == text


@pytest.mark.parametrize(
    "foreign", [SPANISH, GERMAN, FRENCH, CHINESE], ids=["es", "de", "fr", "zh"]
)
def test_the_english_abstract_is_taken(foreign, read_content):
    for content in [
        ris(f"AB  - {foreign}", f"AB  - {ENGLISH}"),
        ris(f"AB  - {foreign}", f"N2  - {ENGLISH}"),
        ris(f"AB  - {foreign} {ENGLISH}"),
        ris(f"AB  - {ENGLISH}\n{foreign}"),
        medline(f"AB  - {foreign}", f"OAB - Publisher: {ENGLISH}"),
        medline(f"AB  - {ENGLISH}", f"OAB - Publisher: {foreign}"),
        pubmed(foreign, other(foreign, "spa") + other(ENGLISH, "eng")),
        f"Title,Abstract,English abstract\nTea,{foreign},{ENGLISH}\n",
    ]:
        (record,) = read_content(content).records
        assert record["abstract"] == ENGLISH, content
        assert foreign in json.dumps(record["source"], ensure_ascii=False)


@pytest.mark.parametrize(
    "parts",
    [
        [SPANISH * 3, "Copyright of the authors and the society."],
        [ENGLISH * 5, "Funded by Fundação de Amparo à Pesquisa da Região do Rio em São Paulo."],
    ],
)
def test_a_line_in_another_language_is_no_translation(parts, read_content):
    whole = " ".join(parts)
    assert read_content(ris(f"AB  - {whole}")).abstracts == [whole]
    assert read_content(ris(*(f"AB  - {part}" for part in parts))).abstracts == [whole]


def test_medlines_other_abstract_and_vernacular_title(read_content):
    result = read_content(
        medline("TT  - Le thé.", f"OAB - {ENGLISH}", title="[Not Available].")
        + medline("OAB - Publisher: Abstract available from the publisher.", pmid=8)
    )
    assert (result.titles, result.abstracts) == (["Le thé.", "Tea"], [ENGLISH, ""])


def test_the_newest_version_of_a_pmid_leads(read_content):
    for content in (
        pubmed("Old.") + pubmed("Newest.", version=3) + pubmed("New.", version=2),
        "".join(medline(f"AB  - {text}", pmid=pmid) for text, pmid in
                (("Old.", 7), ("New.", "7.2"), ("Newest.", "7.3"))),
    ):  # fmt: skip
        result = read_content(content)
        assert result.abstracts == ["Newest.", "New.", "Old."]
        newest, _, old = map(Document.from_json, result.records)
        assert merged(old, newest).abstract == merged(newest, old).abstract == "Newest."


def links(kind):
    link = f'<CommentsCorrections RefType="{kind}"/>'
    return f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>"


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (pubmed("One.", links("RetractionIn")), "Retracted"),
        (pubmed("One.", links("ExpressionOfConcernIn")), "Expression of concern"),
        (pubmed("One.", links("ErratumIn")), "Erratum published"),
        (pubmed("One.", links("RetractionOf")), "Retraction notice"),
        (pubmed("One.", links("CommentIn")), ""),
        (medline("AB  - One.", "EIN - J. 2021", "PT  - Retracted Publication"),
         "Retracted; Erratum published"),
        (medline("AB  - One.", "ECI - J. 2021"), "Expression of concern"),
        (medline("AB  - One.", "ECF - J. 2021", "PT  - Journal Article"), "Expression of concern"),
        (medline("AB  - One.", "ECF - J. 2021", "PT  - Comment"), "Notice of concern"),
        (medline("AB  - One.", "PT  - Published Erratum"), "Erratum notice"),
        (medline("AB  - One.", title="RETRACTED: Tea"), "Retracted"),
        (medline("AB  - One.", title="Retracted papers on tea"), ""),
        (ris("AB  - One.", "N1  - Retraction in: J. 2021"), "Retracted"),
        ("Title,Abstract,Document Type\nTea,One.,Article; Retracted Publication\n", "Retracted"),
    ],
)  # fmt: skip
def test_notices(content, flags, read_content):
    assert summarise(read_content(content).records[0])["Flags"] == flags


def test_notices_are_counted_and_outlast_a_persons_flag(read_content):
    document = Document.from_json(read_content(medline("RIN - J.", "EIN - J.")).records[0])
    document.add_facts(typed_facts("Flags", "Ask Ann"))
    list(counted([document], reporter := Reporter()))
    assert str(reporter.counts).endswith("1 retracted, 1 with an erratum")


@pytest.mark.parametrize(
    ("given", "place"),
    [
        ({"pages": "1299-305"}, ("", "", "1299-1305")),
        ({"pages": "S14-9; discussion S20"}, ("", "", "S14-S19")),
        ({"pages": "10--19"}, ("", "", "10-19")),
        ({"pages": "e77", "last_page": "e77"}, ("", "", "e77")),
        ({"cited": "J Ex. 2020 Mar;12(3):101-8. doi: 10.5555/a"}, ("12", "3", "101-108")),
        ({"cited": "Example Journal. 12 (3) (pp 101-108), 2020."}, ("12", "3", "101-108")),
        ({"cited": "Example Journal (2020) 12:3 (101-108)."}, ("12", "3", "101-108")),
    ],
)
def test_pages(given, place):
    assert pagination(**given) == place


def test_a_medline_file_that_is_cut_short(read_content):
    whole = medline("AB  - One. Two.", "SO  - J Ex. 2020.")
    assert read_content(whole * 2).warnings == []
    result = read_content(whole + whole[: whole.index("Two")])
    assert result.warning_places == ["line 6"] and "cut short" in result.warnings[0].cause
    assert read_content(whole[: whole.index("wo.")]).warning_places == ["line 1"]
