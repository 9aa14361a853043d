"""Splits an abstract into sentences, keeping offsets, and finds its headings and boilerplate."""

from __future__ import annotations

import re
from typing import NamedTuple

from pico_allen.text import boilerplate, boundaries
from pico_allen.text.inline_headings import (
    InlineHeading,
    heading_at,
    is_closing,
    is_minor,
    is_placeholder,
    is_subheading,
    opens_results,
    skip_space,
    unpunctuated_heading,
)
from pico_allen.text.pdf_text import CleanText, clean


class Sentence(NamedTuple):
    """
    Where a sentence lies in its abstract's text, in code points.

    # Parameters

    start : `int`
    end : `int`
    body_start : `int`
        Where the sentence starts once any inline heading is left out.
    heading : `str`, optional
        The heading of the section that the sentence lies in, as its author wrote it.
    is_content : `bool`
        False for boilerplate, and for a sentence that is empty or only a heading.
    """

    start: int
    end: int
    body_start: int
    heading: str | None
    is_content: bool


# Every place where a sentence might end. All repeats are possessive or bounded.
_CANDIDATE = re.compile(
    r"""[.!?…。！？\n\r\u2028\u2029:©](?:
        (?:(?<=[a-z]{4}\.)|(?<=[\w%][)%\]]\.))\ (?=[A-Z])(?P<plain>)
      | (?<=[.!?…])[.!?]{0,5}+(?:\ ?[)\]]|["'”’»]|\ ?\u200b){0,4}+\.?+
        (?: \ ?\[\d[\d,;\ –-]{0,400}+\]\.?+ | \(\d[\d,\ –-]{0,40}+\)(?=\ [A-Z])
          | [¹²³⁰⁴-⁹][¹²³⁰⁴-⁹,˒⁻–-]{0,30}+ | </(?:p|i|b)>
          | (?<=[a-z]{3}\.)\d{1,3}+(?:[,–-]\d{1,3}+){0,9}+(?=\ [A-Z][a-z\ ])
          | ,(?=\ [A-Z]) | (?:(?<=\w{3}\.)|(?<=[\d%)]\.));(?=\ [A-Z])
        )?(?P<stop>\s++|(?=[A-Z(\[©<*【]))
      | (?<=[。！？])[」』）”]?+(?P<wide>\s*+)
      | (?<=[\n\r\u2028\u2029])(?P<line>\s*+)
      | (?<=:)(?:(?<=[A-Z()]{3}:)|(?<=ults:|hods:|ions:|sion:|ting:|sign:|ants:|ents:
          |tive:|ives:|tion:|rial:))(?P<colon>)
      | (?<=\s©)(?=\ ?(?:(?:19|20)\d\d|The\ Author))(?P<sign>)
    )""",
    re.VERBOSE,
)
_LONG_ABBREVIATIONS = tuple(word for word in boundaries.ABBREVIATIONS if len(word) > 3)
_ABBREVIATION_ENDINGS = frozenset(word[-4:] for word in _LONG_ABBREVIATIONS)
_BULLET = re.compile(r"(?:[•·▪●*–-]|\(?\d{1,2}[.)])\s+[A-Z]|[•▪●]")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_COPYRIGHT_LEAD = re.compile(r"(?:(?:Crown )?(?:Copyright|COPYRIGHT):?\s)?©\Z")
# Some databases put the notice first, and run the abstract on from it.
_AFTER_LEADING_NOTICE = re.compile(
    r"(?<=[a-z.)\d]) ?(?=(?:Background|Objectives?|Purpose|Introduction|Aims?)\b"
    r"|(?!Published|This is an|All rights)(?:A|[A-Z][a-z]+)(?: (?!published|and |of )[a-z-]+){3})"
)
_PAIRS = (("(", ")"), ("[", "]"), ('"', '"'), ("“", "”"))


def split_sentences(text: str) -> list[Sentence]:
    """
    Split raw text. The sentences are in order, and only white space lies between them.

    The time taken is linear in the length of `text`.
    """
    cleaned = clean(text)
    sentences = SectionReader(cleaned.text).split(0, len(cleaned.text))
    return _as_given(sentences, cleaned, text) if cleaned.starts else sentences


def _as_given(sentences: list[Sentence], cleaned: CleanText, text: str) -> list[Sentence]:
    """Sentences of the clean text, with offsets into the `text` that it was made from."""
    moved = []
    start = skip_space(text, 0, len(text))
    # Each runs up to the next one, so that a soft hyphen at its edge is not left out.
    limits = [cleaned.given_span(each.start, each.end)[0] for each in sentences[1:]]
    for sentence, limit in zip(sentences, [*limits, len(text)], strict=False):
        end = start + len(text[start:limit].rstrip())
        body = cleaned.given_span(sentence.body_start, sentence.end)[0]
        body = start if sentence.body_start == sentence.start else min(body, end)
        moved.append(sentence._replace(start=start, end=end, body_start=body))
        start = limit
    return moved


class SectionReader:
    """Reads the sentences of `text` from left to right, and keeps track of their section."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._pairs = [pair for pair in _PAIRS if pair[0] in text]
        self._last_heading: InlineHeading | None = None
        self._section: str | None = None
        self._in_boilerplate = False
        # The section that a "Registration:" line interrupted, which may resume after it.
        self._interrupted: tuple[str | None] | None = None

    def open_section(self, heading: str | None) -> None:
        """Start a section whose heading is known without looking at the text."""
        self._section = heading
        self._interrupted = None
        self._in_boilerplate = heading is not None and boilerplate.is_boilerplate_heading(heading)
        if heading is not None:
            self._last_heading = InlineHeading(heading, 0, True)

    def read(self, start: int, end: int, body_start: int | None = None) -> Sentence:
        """The one sentence `text[start:end]`, whose heading, if known, ends at `body_start`."""
        has_heading = body_start is not None
        position = skip_space(self._text, start if body_start is None else body_start, end)
        return self._sentence(start, end, self._pass_headings(position, end, has_heading))

    def split(self, start: int, limit: int, body_start: int | None = None) -> list[Sentence]:
        """The sentences of `text[start:limit]`. A heading that is known ends at `body_start`."""
        text = self._text
        limit = start + len(text[start:limit].rstrip())
        start = skip_space(text, start, limit)
        sentences: list[Sentence] = []
        in_known_section = self._section is not None
        while start < limit:
            if body_start is None:
                body = self._pass_headings(start, limit, False)
            else:
                body = self._pass_headings(skip_space(text, body_start, limit), limit, True)
                body_start = None
            end, following = self._find_end(body, limit)
            sentence = self._sentence(start, end, body)
            if not sentence.is_content and boilerplate.is_copyright(text, body):
                end, following = self._find_notice_end(body, end, following, limit)
                sentence = sentence._replace(end=end)
            sentences.append(sentence)
            start = following
        return sentences if in_known_section else _without_stray_headings(sentences, text)

    def _sentence(self, start: int, end: int, body: int) -> Sentence:
        text = self._text
        if self._interrupted and body == start and boilerplate.resumes_study(text[start:end]):
            self.open_section(*self._interrupted)
        is_content = (
            not self._in_boilerplate
            and body < end
            and (text[body].isalnum() or _ALPHANUMERIC.search(text, body, end) is not None)
            and not boilerplate.is_boilerplate(text, body, end)
        )
        return Sentence(start, end, body, self._section, is_content)

    def _pass_headings(self, position: int, limit: int, after_heading: bool) -> int:
        """Move past the headings at `position`, as in "Abstract Background: ..."."""
        for _ in (1, 2, 3):
            heading = heading_at(self._text, position, limit, self._last_heading)
            if heading is None:
                break
            if after_heading and not is_placeholder(self._section or ""):
                written = self._text[position : heading.body_start]
                if self._in_boilerplate or (":" not in written and "\n" not in written):
                    break
            if not is_subheading(heading.name, self._section):
                before = self._interrupted or (self._section,)
                self.open_section(heading.name)
                if self._in_boilerplate and not is_closing(*before):
                    self._interrupted = before
                self._last_heading = heading
            position, after_heading = heading.body_start, True
        return position

    def _find_end(self, body: int, limit: int) -> tuple[int, int]:
        """Where the sentence with its body at `body` ends, and where the next one starts."""
        text = self._text
        position = body
        while match := _CANDIDATE.search(text, position, limit):
            kind = match.lastgroup or ""
            stop, position = match.span()
            if position == limit:
                break
            if kind == "plain" and text[stop - 4 : stop] not in _ABBREVIATION_ENDINGS:
                end = stop + 1
                if not self._is_enclosed(body, end):
                    return end, position
            elif kind in ("plain", "stop"):
                end = stop + 1 if kind == "plain" else match.start(kind)
                if self._stop_ends(body, stop, end, position, limit):
                    return end, position
            elif kind == "wide":
                return match.start(kind), position
            else:
                following = self._unpunctuated_start(kind, body, stop, position, limit)
                if following is not None and following > body:
                    return body + len(text[body:following].rstrip()), following
        return limit, limit

    def _stop_ends(self, body: int, stop: int, end: int, following: int, limit: int) -> bool:
        text = self._text
        if text[end - 1] != "," and boundaries.ends_sentence(text, body, stop, end, following):
            if not self._is_enclosed(body, end):
                return True
        elif text[following].islower() or text[following].isdigit():
            return False
        elif self._starts_notice(end, following, limit):
            return stop > body and not self._is_enclosed(body, end)
        if text.count("\n", end, following) > 1:
            return True
        heading = heading_at(text, following, limit, self._last_heading)
        if heading is None or stop == body:
            return False
        return not self._is_enclosed(body, end) or (
            heading.is_punctuated and heading.name.isupper()
        )

    def _starts_notice(self, end: int, following: int, limit: int) -> bool:
        text = self._text
        if text[end - 4 : end].lower().endswith((" no.", "nos.", " nr.")):
            return False
        stop = text.find(". ", following, min(limit, following + 300))
        return boilerplate.is_boilerplate(text, following, limit if stop < 0 else stop + 1)

    def _unpunctuated_start(
        self, kind: str, body: int, mark: int, after: int, limit: int
    ) -> int | None:
        """Where a sentence starts with no stop before it: a new line, a heading or a notice."""
        text = self._text
        if kind == "colon":
            start = unpunctuated_heading(text, body, mark)
        elif kind == "sign":
            lead = _COPYRIGHT_LEAD.search(text, max(body, mark - 20), mark + 1)
            start = lead.start() if lead else None
        else:
            gap = text[mark:after]
            is_paragraph = gap.count("\n") > 1 or gap.count("\r") > 1 or "\u2029" in gap
            if is_paragraph and not text[after].islower() or _BULLET.match(text, after, limit):
                return after
            heading = None if text[after].islower() else heading_at(text, after, limit)
            if heading is None:
                return after if boilerplate.is_copyright(text, after) else None
            return after if heading.is_punctuated or heading.name.isupper() else None
        return None if start is None or self._is_enclosed(body, start) else start

    def _is_enclosed(self, start: int, end: int) -> bool:
        text = self._text
        reach = start if end - start < boundaries.REACH else end - boundaries.REACH
        for opening, closing in self._pairs:
            is_opened = text.find(opening, reach, end) >= 0
            if is_opened and boundaries.is_enclosed(text, reach, end, opening, closing):
                return True
        return False

    def _find_notice_end(self, body: int, end: int, following: int, limit: int) -> tuple[int, int]:
        """A copyright notice is one sentence, however many full stops it has."""
        text = self._text
        if body == 0 and (match := _AFTER_LEADING_NOTICE.search(text, 6, min(end, 300))):
            return match.span()
        while following < limit and heading_at(text, following, limit) is None:
            next_end, next_following = self._find_end(following, limit)
            if not boilerplate.continues_copyright(text[following:next_end]):
                break
            end, following = next_end, next_following
        return end, following


def _without_stray_headings(sentences: list[Sentence], text: str) -> list[Sentence]:
    """
    A label such as "Exclusion criteria:" covers only its own sentence, unless the results get a
    heading later: otherwise they would be held to the methods.
    """
    headings = {sentence.heading for sentence in sentences if sentence.heading is not None}
    if not any(map(is_minor, headings)):
        return sentences
    # A protocol has no results, but its headings are unlike labels: in capitals, or with no colon.
    opening = text[sentences[0].start : sentences[0].body_start]
    is_structured = (
        len(headings) > 2 and bool(opening) and (opening.isupper() or ":" not in opening)
    )
    kept = []
    for sentence in reversed(sentences):
        heading = sentence.heading
        is_structured = is_structured or (heading is not None and opens_results(heading))
        is_stray = not is_structured and heading is not None and is_minor(heading)
        goes_on = sentence.body_start == sentence.start
        kept.append(sentence._replace(heading=None) if is_stray and goes_on else sentence)
    return kept[::-1]
