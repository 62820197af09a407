"""Notices a stack trace, a raw value or a general failure in what the app shows."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator

from tapwalk.api import Node, Observation, Phrases, Problem, Verb, row_of, without_numbers
from tapwalk_plugins.oracles.reading import Place, is_web, place_of, quoted, texts_of, worded

_KIND = "error-text"
_TRACE = re.compile(
    r"Traceback \(most recent call last\)"
    r"|\bat [\w$.<>]+ ?\([\w./:-]+:\d+(:\d+)?\)"
    r"|\b(?:[a-z]\w*\.){2,}[A-Z]\w*(?:Exception|Error)\b"
    r"|^(?:[\w ]+: )?(?:[A-Z][a-z]+)+(?:Exception|Error): \S"
    r"|(?:Fatal error|Warning|Notice): .+ on line \d+"
)
_RAW_VALUE = re.compile(
    r"(?<![\w'\"“‘`/-])(?:undefined|NaN|null|Invalid Date|-?Infinity)(?![\w'\"”’`/-])"
    r"|\[object \w+\]|\b(?:[a-z]\w*\.)+[A-Z][\w$]*@[0-9a-f]{6,8}\b|<[\w.]+ object at 0x\w+>"
    r"|(?<![\w%])%(?:\d\$)?(?:\.\d)?[sdf]\b|%\(\w+\)[sd]"
    r"|\{\{ ?[\w.]+ ?\}\}|\$?\{(?:\d|[a-z][\w.]+)\}|@string/\w+"
)
# These are ordinary words too, so they count only where a number or a name would stand.
_UNIT = r"(?:%|\w{1,3}/|k?m\b|(?:sec|second|min|minute|hour|day|week|month|year)s?\b)"
_AS_A_WORD = re.compile(
    r"\b(?:is|are|be|not|a|an|the|or|and) (?:null|undefined)\b"
    r"|\b(?:null|undefined)(?= (?:and|or|value|hypothesis)\b)|\bnull(?= [A-Z][a-z])"
    rf"|Infinity(?= (?!{_UNIT})[^\W\d]{{3}})"
)
_FAILURE = re.compile(
    r"(?:(?:oops|sorry|whoops|uh.oh|error)\W+)?"
    r"(?:something(?: has)? (?:went|gone) wrong"
    r"|(?:an? )?(?:unexpected |unknown |internal )?(?:server )?error(?: has)? occurred"
    r"|(?:an? )?(?:unexpected|unknown|internal(?: server)?) error"
    r"|algo (?:salió|ha ido) mal|etwas ist schiefgelaufen|ein fehler ist aufgetreten"
    r"|une erreur (?:s.est produite|est survenue)|algo deu errado|что-то пошло не так"
    r"|出错了|エラーが発生しました)(?:$|[.!,:。]| while | when )",
    re.IGNORECASE,
)
# Pages and sentences that explain errors quote them, and so do those that explain templates.
_ARTICLES = Phrases("""
    help, faq, questions, guide, guides, docs, documentation, manual, tutorial, article, articles
    troubleshooting, support, tips, blog, changelog, release notes, whats new, glossary, errors
    error messages, error codes, syntax, schema, licence*, license*, ^how to, ^what, ^why
""")
_EXPLAINS = Phrases("""
    mean, means, why, how, fix, fixes, fixed, fixing, if you see, example, eg, use, placeholder*
    template*
""")
_UNSPACED_WORD = re.compile("[\u3040-\u30ff\u3400-\u9fff]{2}")
_CODE = re.compile(r"\w+(\.\w+)+")
_LONGEST_VALUE = 12  # words, of a text that shows a value and is not prose
_LONGEST_FAILURE = 200
_LONGEST_TEXT = 2000  # an error shows near the start, and the patterns are slow on a long word


class ErrorText:
    """Reports such a text wherever it shows, unless it was typed or is part of an article."""

    def __init__(self) -> None:
        self._typed: deque[str] = deque(maxlen=200)
        self._excused: set[tuple[Place | None, str]] = set()
        self._article: Place | None = None  # the last page, if it was one

    def __call__(self, step: Observation) -> Iterator[Problem]:
        if step.action and step.verb is Verb.TYPE:
            self._typed.append(step.action.text)
        place = place_of(step.after)
        if place is None:
            return
        said: list[tuple[str, Node | None]] = [(toast, None) for toast in step.toasts()]
        if not self._is_article(step, place):
            said += [(node.wording, node) for node in worded(step.after)]
        found = (self._judge(step, place, text[:_LONGEST_TEXT], node) for text, node in said)
        # An error page has a heading and then its trace, which are one bug.
        problems = sorted(filter(None, found), key=lambda each: each.cause[1] != "trace")
        yield from problems[:1] if problems and problems[0].cause[1] == "trace" else problems

    def _is_article(self, step: Observation, place: Place) -> bool:
        names = "" if place.is_popup else place.activity.rpartition(".")[2]
        heading = next((node.wording for node in worded(step.after) if not node.takes_touch), "")
        if any(map(_ARTICLES.find, (place.name, names, heading))):
            self._article = place
            return True
        # What a list of articles opens is an article too, whatever its title.
        is_from_list = step.verb is Verb.TAP and self._article == place_of(step.before)
        texts = texts_of(step.after) if is_from_list and self._article else set()
        if any(map(_is_prose, texts)):
            self._excused.update((place, text) for text in texts)
        return False

    def _judge(
        self, step: Observation, place: Place, text: str, node: Node | None
    ) -> Problem | None:
        if (place, text) in self._excused or text.endswith("?"):
            return None
        is_value = not _is_prose(text) and not _EXPLAINS.find(_CODE.sub("", text))
        if (match := _TRACE.search(text)) and (is_value or match.start() < 30):
            what, sign = "a stack trace", "trace"
        elif is_value and (match := _RAW_VALUE.search(_AS_A_WORD.sub("", text))):
            what, sign = quoted(text), without_numbers(match[0])
        elif len(text) <= _LONGEST_FAILURE and (match := _FAILURE.match(text)):
            if step.odd_input or Verb.OFFLINE in step.conditions:
                self._excused.add((place, text))  # it may stay once the cause has gone
                return None
            what, sign = quoted(text), "failure"
        else:
            return None
        if any(match[0] in typed for typed in self._typed):
            return None
        # On the web, the same words on many pages come from one template.
        is_shared = is_web(step.after) and sign not in ("trace", "failure", text)
        is_data = node is None or node.resource_id or row_of(node)
        part = (node.id_name if node else "") if is_data else without_numbers(text)[:60]
        cause = (_KIND, sign, "" if is_shared else place.activity, part)
        group = (_KIND, sign, place.activity) if not is_shared else ()
        return Problem(_KIND, f"{step.screen.name} shows {what}", text, cause, group=group)


def _is_prose(text: str) -> bool:
    return len(text.split()) + len(_UNSPACED_WORD.findall(text)) > _LONGEST_VALUE
