"""Parses shell lines, with quotes, variables, `;`, `&&`, `||`, pipes and redirections."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

_VARIABLE = r"\$(?:\?|\w+|\{\w+\})"
_TOKEN = re.compile(
    rf"""
      (?P<space>    [ \t]+ | \\\n | (?<![^\s;&|])\#[^\n]* )
    | (?P<redirect> (?<![^\s;&|])[12]>(?:&[12])? | >(?:&[12])? | < )
    | (?P<operator> && | \|\| | [;|\n] )
    | '(?P<single>  [^']* )'
    | "(?P<double>  (?:[^"\\]|\\.)* )"
    | \\(?P<escaped> . )
    | (?P<variable> {_VARIABLE} )
    | (?P<plain>    [^ \t\n'"\\;&|<>()`$]+ | \$ )
    """,
    re.VERBOSE | re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(rf'\\([$`"\\])|({_VARIABLE})|(`|\$\()|(.)', re.DOTALL)


class ShellSyntaxError(Exception):
    pass


class Variable(NamedTuple):
    name: str


Word = list[str | Variable]


@dataclass
class Command:
    words: list[Word] = field(default_factory=list)
    redirects: list[tuple[str, Word]] = field(default_factory=list)


class Pipeline(NamedTuple):
    after: str
    """The operator that joins it to the one before."""
    commands: list[Command]


def parse(line: str) -> list[Pipeline]:
    pipelines = [Pipeline(";", [Command()])]
    tokens = _tokens(line)
    for token in tokens:
        command = pipelines[-1].commands[-1]
        if isinstance(token, list):
            command.words.append(token)
        elif ">&" in token:
            command.redirects.append((token, []))
        elif token.endswith((">", "<")):
            target = next(tokens, "newline")
            if not isinstance(target, list):
                raise ShellSyntaxError(f"unexpected '{target}'")
            command.redirects.append((token, target))
        elif not command.words:
            if token != "\n":
                raise ShellSyntaxError(f"unexpected '{token}'")
        elif token == "|":
            pipelines[-1].commands.append(Command())
        else:
            pipelines.append(Pipeline(token.replace("\n", ";"), [Command()]))
    if not pipelines[-1].commands[-1].words:
        last = pipelines.pop()
        if last.after != ";" or len(last.commands) > 1:
            raise ShellSyntaxError("unexpected end of file")
    return pipelines


def expand(word: Word, variables: Mapping[str, str]) -> str:
    return "".join(part if isinstance(part, str) else variables.get(part.name, "") for part in word)


def _tokens(line: str) -> Iterator[Word | str]:
    """Yield each word as a list of its parts, and each operator as a plain string."""
    word: Word = []
    at = 0
    while at < len(line):
        match = _TOKEN.match(line, at)
        if not match or not match.lastgroup:
            quote = line[at] in "'\""
            raise ShellSyntaxError("no closing quote" if quote else f"unexpected '{line[at]}'")
        at, kind = match.end(), match.lastgroup
        if kind in ("space", "redirect", "operator"):
            if word:
                yield word
                word = []
            if kind != "space":
                yield match[kind]
        elif kind == "double":
            word += ["", *_double_quoted(match[kind])]
        else:
            word.append(Variable(match[kind].strip("${}")) if kind == "variable" else match[kind])
    if word:
        yield word


def _double_quoted(text: str) -> Iterator[str | Variable]:
    for escaped, variable, substitution, plain in _IN_DOUBLE_QUOTES.findall(text):
        if substitution:
            raise ShellSyntaxError(f"unexpected '{substitution}'")
        yield Variable(variable.strip("${}")) if variable else escaped or plain
