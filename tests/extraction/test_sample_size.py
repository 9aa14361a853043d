import pytest

from pico_allen.extraction.sample_size import read_words, sample_size


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("We enrolled 40 adults.", 40),
        ("Sixty-four healthy male volunteers took part.", 64),
        ("Two hundred and nineteen women were randomly assigned to tea or water.", 219),
        ("One thousand two hundred six children were recruited.", 1206),
        ("A total of 12,480 patients were included.", 12480),
        ("A total of 12\u2009480 patients were included.", 12480),
        ("Adults with gout (n = 88) were randomised.", 88),
        ("Nurses [n = 90, 70 women, mean age 41 (SD 9) years] were randomised.", 90),
        ("We screened 900 adults. | Then 120 participants were randomised.", 120),
        ("Of 412 adults screened, 260 were randomised.", 260),
        ("So far 90 patients have enrolled; of these, 64 have been randomized.", 64),
        ("Of 412 adults invited, 260 (63%) took part.", 260),
        ("We enrolled 130 adults. | After a run-in, 118 patients were randomised.", 118),
        ("Fifty patients (30 men and 20 women) were studied.", 50),
        ("Fifty patients, 30 men and 20 women, were studied.", 50),
        ("We randomised 60 adults to tea (n = 30) or water (n = 30). | Two patients withdrew.", 60),
        ("We tested kelp in 24 patients with type 2 diabetes.", 24),
        ("A previous trial enrolled 900 patients. | We enrolled 45 patients.", 45),
        # Arms, groups and shares are not the whole.
        ("Thirty patients were randomised to tea and 32 to water.", None),
        ("We enrolled 20 patients with gout and 15 healthy controls.", None),
        ("We enrolled 20 patients. | They were compared with 20 matched controls.", None),
        ("Patients were given tea (n = 14) or water (n = 14).", None),
        ("Pain was lower in the 95 adults randomised to tea.", None),
        ("Women were assigned to tea (n = 45): two cups, or to water (n = 45).", None),
        ("We mailed 5000 nurses. | Gout was reported by 170 women.", None),
        ("We recruited 25 patients in each arm.", None),
        ("Rash was seen in 9 patients.", None),
        ("In all, 31 patients (12%) had a rash.", None),
        ("We screened 900 adults.", None),
        ("Study 1 enrolled 30 adults. | Study 2 repeated it.", None),
        ("We pooled 14 randomised trials with 3,100 participants.", None),
        # Numbers that count no people.
        ("We studied type 2 diabetic patients.", None),
        ("In 2014 patients were recruited by post.", None),
        ("For 12 weeks patients were studied at home.", None),
        ("Adults aged 18 to 65 years were enrolled.", None),
        ("Gout affects about 300 people per town.", None),
        ("Forty rats were randomised.", None),
        ("Twelve ten-year-old boys took part.", None),
        ("n = " + "9" * 5000 + " patients", None),
        ("", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_sample_size(text, size):
    assert sample_size(text.split(" | ")) == size


def test_counts_in_the_background_and_among_the_results_are_not_the_sample():
    assert sample_size(["A registry included 5000 patients."], ["Background"]) is None
    assert sample_size(["Seven patients felt sick."], ["Results"]) is None
    assert sample_size(["Seven patients drank tea."], ["Methods"]) == 7


def test_every_number_under_ten_thousand_is_read_from_its_words():
    ones = ["", *["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]]
    teens = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    tens = "twenty thirty forty fifty sixty seventy eighty ninety"
    small = [*ones, *teens.split(), *(f"{a}-{b}".strip("-") for a in tens.split() for b in ones)]
    for number in range(1, 10_000):
        thousands, hundreds, rest = number // 1000, number // 100 % 10, number % 100
        words = [f"{ones[thousands]} thousand"] * (thousands > 0)
        words += [f"{ones[hundreds]} hundred"] * (hundreds > 0)
        assert read_words(" ".join([*words, small[rest]])) == str(number)
