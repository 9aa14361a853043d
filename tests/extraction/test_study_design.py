import pytest

from pico_allen.extraction.study_design import study_design


@pytest.mark.parametrize(
    ("title", "text", "design"),
    [
        ("Tea for gout: a randomised controlled trial", "", "Randomised trial"),
        ("Tea", "Adults were randomly assigned to tea or water.", "Randomised trial"),
        ("Tea", "We ran a randomized, double\u2010blind, phase 3 study.", "Randomised trial"),
        ("Tea", "We ran a cluster-randomised trial in schools.", "Cluster-randomised trial"),
        ("Tea", "This was a randomised cross-over study.", "Randomised crossover trial"),
        ("Tea", "We ran a non-randomised trial.", "Non-randomised study of an intervention"),
        ("Tea: study protocol for a randomised trial", "", "Protocol"),
        ("Tea", "Adults will be randomised to tea or water.", "Protocol"),
        ("Tea", "This is a randomised trial. | The end points will be pain and gout.", "Protocol"),
        ("Tea: a meta-analysis of randomised trials", "", "Meta-analysis"),
        ("Tea: a systematic review", "Meta-analysis was not possible.", "Systematic review"),
        ("Tea: a systematic review", "We pooled risks by meta-analysis.", "Meta-analysis"),
        ("Tea", "This review covers a randomised trial of tea.", "Review"),
        ("Tea", "We did a retrospective cohort study.", "Cohort study"),
        ("Tea and gout: a case-control study", "", "Case-control study"),
        ("Tea", "We did a cross-sectional postal survey.", "Cross-sectional study"),
        ("Why people drink tea: a qualitative study", "", "Qualitative study"),
        ("Tea", "We report a 54-year-old man with gout.", "Case report"),
        ("Tea", "We report three cases of gout.", "Case series"),
        (
            "Tea for gout",
            "INTERVENTION: Tea. CONDITION: Gout. PRIMARY OUTCOME: Pain. INCLUSION CRITERIA: Men.",
            "Protocol",
        ),
        ("Tea", "Forty rats were randomised to tea or water.", "Animal study"),
        (
            "Tea",
            "A previous randomised trial favoured tea. | We did a cohort study.",
            "Cohort study",
        ),
        ("Tea", "Previous randomised trials favoured tea.", None),
        ("Tea", "A randomised trial is needed.", None),
        ("Tea", "Tea has not been tested in a randomised trial.", None),
        ("Tea", "We searched MEDLINE for any randomised trial of tea.", None),
        ("Tea", "Households were randomly selected.", None),
        ("Tea", "Patients were not randomly assigned.", None),
        ("Tea", "Our model took its risks from a meta-analysis.", None),
        ("Tea", "We ran a case-control study within a randomised trial.", None),
        ("Tea", "A chart review was done.", None),
        ("", "", None),
    ],
)
def test_study_design(title, text, design):
    assert study_design(title, text.split(" | ")) == design


def test_the_background_counts_only_where_it_speaks_of_this_study():
    assert study_design("", ["A randomised trial favoured tea."], ["Background"]) is None
    assert study_design("", ["This randomised trial tests tea."], ["Background"])
