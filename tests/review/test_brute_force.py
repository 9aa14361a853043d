"""The index against a scan that shares none of its code: no parser, tokenizer or stemmer."""

import random
from collections import Counter
from itertools import product

import pytest

# Each family's words share a stem, and no two families do.
FAMILIES = [
    ["study", "studies", "studied"],
    ["student", "students"],
    ["therapy", "therapies"],
    ["therapist"],
    ["random", "randomised", "randomized"],
    ["zinc"],
    ["pain", "painful"],
    ["40"],
]
FAMILY = {word: family[0] for family in FAMILIES for word in family}
WORDS = list(FAMILY)
PREFIXES = ["stu", "stude", "therap", "randomi", "randomis", "therapy", "studies", "pain", "zz"]
ROLES = ["BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS"]
PICO = {"P": "population", "I": "intervention", "O": "outcome"}
FIELDS = [None, None, "title", *(role.lower() for role in ROLES), *PICO.values()]
YEARS = [1000, 1899, 1999, 2000, 2009, 2010, 2011, 2020]


def draw_study(rng, make_record, pmid):
    """A record, and its (field, sentence index or None, [(word, start, end)]) stretches."""
    rows, stretches, phrases, position = [], [], {"phrases": [], "title_phrases": []}, 0
    for sentence in [None, *range(rng.randint(0, 5))]:
        words, text = [], ""
        for word in rng.choices(WORDS, k=rng.randint(1, 5)):
            text += rng.choice([" ", " ", "-", ", ", " 🧪 "]) if text else ""
            words.append((word, position + len(text), position + len(text) + len(word)))
            text += rng.choice([word, word.upper()])
        role, pico = rng.choice([*ROLES, None]), rng.choice("PIOAMRC")
        if sentence is None:
            title, fields = text, ["title"]
        else:
            rows.append((role, text + ".", pico))
            position += len(text) + 2
            fields = [role and role.lower(), PICO.get(pico)]
        stretches += [(field, sentence, words) for field in {None, *fields}]
        for label in rng.choices("PIO", k=rng.randint(0, 2)):
            first = rng.randrange(len(words))
            part = words[first : first + rng.randint(1, 3)]
            stretches.append((PICO[label], sentence, part))
            span = {"label": label, "start": part[0][1], "end": part[-1][2]}
            phrases["title_phrases" if sentence is None else "phrases"].append(span)
    year = rng.choice([*YEARS, None])
    return make_record(*rows, pmid=pmid, title=title, year=year) | phrases, stretches


def draw_words(rng):
    """A term's text, and its words with whether they are exact."""
    words = [
        rng.choice(PREFIXES) + "*" if rng.random() < 0.3 else rng.choice(WORDS)
        for _ in range(rng.choice([1, 1, 2, 2, 3]))
    ]
    exact = rng.random() < 0.2
    return "=" * exact + rng.choice(['"' + " ".join(words) + '"', "-".join(words)]), (words, exact)


def draw_query(rng, depth, field=None):
    """A query's text, and its meaning."""
    kind = rng.choice(["term"] * 3 + ["year", "near"] + ["AND", "OR", "NOT", "field"] * depth)
    if kind == "near":
        own, distance = rng.choice(FIELDS), rng.randint(0, 3)
        sides = [[draw_words(rng) for _ in range(rng.randint(1, 3))] for _ in range(2)]
        text = f" NEAR/{distance} ".join(f"({' OR '.join(t for t, _ in side)})" for side in sides)
        meaning = ("near", own or field, distance, *([w for _, w in side] for side in sides))
        return (f"{own}:({text})" if own else f"({text})"), meaning
    if kind == "year":
        first, last = sorted(rng.choices(YEARS, k=2))
        return f"year:{first}..{last}", ("year", first, last)
    if kind == "term":
        own = rng.choice(FIELDS)
        text, words = draw_words(rng)
        return (f"{own}:{text}" if own else text), ("term", own or field, words)
    if kind == "field":
        field = rng.choice(FIELDS[2:])
        text, meaning = draw_query(rng, depth - 1, field)
        return f"{field}:({text})", meaning
    if kind == "NOT":
        text, meaning = draw_query(rng, depth - 1, field)
        return f"NOT {text}", ("NOT", meaning)
    texts, meanings = zip(*(draw_query(rng, depth - 1, field) for _ in range(2)), strict=True)
    joint = " " if kind == "AND" and rng.random() < 0.5 else f" {kind} "
    return f"({joint.join(texts)})", (kind, *meanings)


def occurrences(field, term, stretches):
    wanted, exact = term
    spell = str if exact else lambda word: word.replace("randomiz", "randomis")
    for its_field, sentence, words in stretches:
        for first in range(len(words) - len(wanted) + 1) if its_field == field else ():
            run = words[first : first + len(wanted)]
            pairs = [(want, word) for want, (word, _, _) in zip(wanted, run, strict=True)]
            by_stem = all(FAMILY.get(want.rstrip("*")) == FAMILY[word] for want, word in pairs)
            as_written = all(
                spell(word).startswith(want[:-1]) if "*" in want else spell(word) == spell(want)
                for want, word in pairs
            )
            if (by_stem and not exact) or as_written:
                yield sentence, run[0][1], run[-1][2]


def neighbours(field, distance, left, right, stretches):
    for stretch in stretches:
        ones, others = (
            [place for term in side for place in occurrences(field, term, [stretch])]
            for side in (left, right)
        )
        for first, second in (sorted(pair, key=lambda p: p[1]) for pair in product(ones, others)):
            between = sum(first[2] <= start < second[1] for _, start, _ in stretch[2])
            if first[2] <= second[1] and between <= distance:
                yield from (first, second)


def holds(meaning, record, stretches):
    kind, *parts = meaning
    if kind == "term":
        return any(occurrences(*parts, stretches))
    if kind == "near":
        return any(neighbours(*parts, stretches))
    if kind == "year":
        return record["year"] is not None and parts[0] <= record["year"] <= parts[1]
    values = [holds(part, record, stretches) for part in parts]
    return {"AND": all(values), "OR": any(values), "NOT": not values[0]}[kind]


def evidence(meaning, stretches, wanted=True):
    kind, *parts = meaning
    if kind == "term" and wanted:
        yield from occurrences(*parts, stretches)
    elif kind == "near" and wanted:
        yield from neighbours(*parts, stretches)
    elif kind in ("AND", "OR", "NOT"):
        for part in parts:
            yield from evidence(part, stretches, wanted != (kind == "NOT"))


def covered(spans):
    return {place for start, end in spans for place in range(start, end)}


@pytest.mark.parametrize("seed", range(5))
def test_hits_equal_a_scan(index, make_record, seed):
    rng = random.Random(seed)
    studies = {}
    for _ in range(3):  # PMIDs repeat, so records are updated and deleted along the way.
        for pmid in map(str, rng.choices(range(1, 50), k=25)):
            record, stretches = draw_study(rng, make_record, pmid)
            index.add([record])
            if record not in index.records():  # An earlier copy has lent it something.
                index.delete(pmid)
                index.add([record])
            studies[pmid] = record, stretches
        gone = rng.sample(sorted(studies), 4)
        assert index.delete(gone) == len([studies.pop(pmid) for pmid in gone])
    telling = 0
    for _ in range(120):
        query, meaning = draw_query(rng, rng.randint(0, 4))
        expected = {pmid for pmid, study in studies.items() if holds(meaning, *study)}
        telling += 0 < len(expected) < len(studies)
        hits = index.search(query, limit=None)
        assert sorted(hit.record["pmid"] for hit in hits) == sorted(expected), query
        assert list(index.records(query)) == [hit.record for hit in hits]
        assert index.count(query) == len(expected)
        assert index.by_year(query) == Counter(studies[pmid][0]["year"] for pmid in expected)
        if wider := index.without_fields(query):
            more = {record["pmid"] for record in index.records(wider.query)}
            assert (more >= expected, len(more - expected)) == (True, wider.more), query
        for hit in hits:
            record, stretches = studies[hit.record["pmid"]]
            places = list(evidence(meaning, stretches))
            assert hit.record == record
            assert hit.sentences == sorted({place[0] for place in places} - {None}), query
            assert covered(hit.matches) == covered(p[1:] for p in places if p[0] is not None)
            assert covered(hit.title_matches) == covered(p[1:] for p in places if p[0] is None)
    assert telling > 60
