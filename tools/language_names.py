"""Prints agent/tapwalk/ui/languages/names.tsv from CLDR, as the `babel` package has it."""

from babel import Locale, core, localedata

# CLDR's names differ from these, which apps show just as often.
_COMMON_FORMS = [
    ("id", "Bahasa Indonesia", "Indonesian"),
    ("ms", "Bahasa Melayu", "Malay"),
    ("fil", "Tagalog", "Tagalog"),
    ("es", "Castellano", "Spanish"),
    ("zh", "正體中文", "Traditional Chinese"),
    ("zh", "中文简体", "Chinese Simplified"),
    ("zh", "中文繁體", "Chinese Traditional"),
]


def main() -> None:
    print("# A code, the language's own name, and its English name.")
    print(f"# From the Unicode CLDR {core.get_cldr_version()}, © Unicode, Inc. (Unicode-3.0).")
    english, rows = Locale("en").languages, set(_COMMON_FORMS)
    for locale in map(Locale.parse, localedata.locale_identifiers()):
        for code in (locale.language, str(locale)):
            if code in locale.languages and code in english:
                rows.add((locale.language, locale.languages[code], english[code]))
    print(*sorted(map("\t".join, rows)), sep="\n")


if __name__ == "__main__":
    main()
