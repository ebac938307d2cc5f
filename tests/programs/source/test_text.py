import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claret.programs.source._text import decode, directives, normalize, without_comments

quick = settings(max_examples=150)
LATIN = st.text(st.sampled_from("abcxyz01 ;{}()#/*\"'\téüß°µ"), max_size=30)
PROSE = st.text(st.sampled_from("ab #\"'/{}"), max_size=12)


@quick
@given(
    st.lists(LATIN, max_size=6),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"]),
)
def test_a_file_reads_the_same_however_it_was_saved(lines, newline, encoding):
    # In Latin-1, "ß°" happens to be valid UTF-8 too, so nothing could tell.
    lines = ["kernel void k() {}", *(line.replace("ß", "ß ").replace("é", "é ") for line in lines), ""]
    assert normalize(decode(newline.join(lines).encode(encoding))) == "\n".join(lines)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("// é\n".encode() + "// ü\n".encode("latin-1"), "// é\n// ü\n"),
        (codecs.BOM_UTF8 + b"a\n" + codecs.BOM_UTF8 + b"b", "a\nb\n"),
        (b"a\r\n\x1a", "a\n"),
        ('int\xa0a; "\xa0"'.encode(), 'int a; "\xa0"\n'),
        (b"int\0a; // a stray NUL\n\0\0", "int a; // a stray NUL\n"),
        (b"", "\n"),
    ],
)
def test_what_editors_leave_behind(data, text):
    assert normalize(decode(data)) == text


@quick
@given(st.text(st.sampled_from("a #/*\\\n\"'"), max_size=60))
def test_blanking_keeps_every_offset_and_adds_nothing(text):
    code = without_comments(text)
    assert len(code) == len(text)
    assert all(after in (before, " ") for before, after in zip(text, code, strict=True))


# Pieces of source, each with the headers that it really includes.
PIECES = st.one_of(
    st.sampled_from(
        [
            ('#include "a.h"\n', ['"a.h"']),
            (" # /* why */ include <b.h> // c\n", ["<b.h>"]),
            ('#include \\\n  "c.h"\n', ['"c.h"']),
            ('/* two\nlines */ #include "d.h"\n', ['"d.h"']),
            ('// spliced \\\n#include "no.h"\n', []),
            ('#define LONG \\\n#include "no.h"\n', []),
            ('char *s = "/*";\n', []),
            ("char c = '\"';\n", []),
            ('int a; /*\n*/ #include "no.h"\n', []),
            ("#error don't\n", []),
        ]
    ),
    PROSE.map(lambda prose: (f'/* {prose} \n#include "no.h"\n*/\n', [])),
    PROSE.map(lambda prose: (f"// {prose}\n", [])),
)


@quick
@given(st.lists(PIECES, max_size=8))
def test_only_real_directives_are_found(pieces):
    code = without_comments("".join(text for text, _ in pieces))
    found = [directive.argument for directive in directives(code) if directive.name == "include"]
    assert found == [header for _, headers in pieces for header in headers]
