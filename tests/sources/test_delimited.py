import csv
import gzip
import io
import random

import pytest
import zstandard
from support.files import cells, opened, refusal, where_is, write

from reportgen.sources.files.text import MAX_LINE_BYTES

ROWS = [("a", "b"), ("c", "d")]
FILLER = "a,b\n" * 100_000  # past the sample, and past the first block


@pytest.fixture
def file(tmp_path):
    return lambda content, name="d.csv": write(tmp_path / name, content)


SAME_TABLE = {
    "clean": "y,p\na,b\nc,d\n",
    "no last line end": "y,p\na,b\nc,d",
    "semicolons": "y;p;s\na;b;0,5\nc;d;0,7\n",
    "tabs": "y\tp\na\tb\nc\td\n",
    "pipes": "y|p\na|b\nc|d\n",
    "spaces": "y p\na b\nc d\n",
    "byte order mark": "\ufeffy,p\na,b\nc,d\n",
    "byte order mark and quotes": '\ufeff"n,\nm","y","p"\n1,"a","b"\n2,"c","d"\n',
    "CRLF": "y,p\r\na,b\r\nc,d\r\n",
    "CR": "y,p\ra,b\rc,d\r",
    "CR CR LF": "y,p\r\r\na,b\r\r\nc,d\r\r\n",
    "mixed line ends": "y,p\na,b\r\nc,d\r",
    "LF in the header of a CRLF file": '"n\nm",y,p\r\n1,a,b\r\n2,c,d\r\n',
    "title": "Results of y and p, March\n\ny,p\na,b\nc,d\n",
    "padded title": "Export;;\r\n;;\r\nn;y;p\r\n1;a;b\r\n2;c;d\r\n",
    "title with an open quote": '"Results\n5" disks\ny,p\na,b\nc,d\n',
    "title with a quote that closes in the header": 'y,"p\n"y","p"\na,b\nc,d\n',
    "comments above": "# made today\n# y: truth\ny,p\na,b\nc,d\n",
    "sep=": "sep=!\ny!p\na!b\nc!d\n",
    "empty lines": "\n\ny,p\n\na,b\n\n\nc,d\n\n",
    "lines of spaces": "  \ny,p\n \na,b\n\t \nc,d\n  ",
    "padded and recased names": " Y ,P\u00a0\na,b\nc,d\n",
    "unnamed and repeated columns": ",n,n,y,,p\n1,2,3,a,4,b\n1,2,3,c,4,d\n",
    "line breaks in quotes": 'n,y,p\n"one\ntwo, ""three""\r\n",a,b\nx,c,d\n',
    "header repeated": "y,p\na,b\ny,p\nc,d\n",
    "header repeated with its mark": "\ufeffy,p\r\na,b\r\n\ufeffy,p\r\nc,d\r\n",
    "separator after every row": "y,p\na,b,\nc,d,\n",
    "separator after every line": "y,p,\na,b,\nc,d,\n",
    "R write.csv": '"","y","p"\n"1","a","b"\n"2","c","d"\n',
    "R write.table": '"y" "p"\n"1" "a" "b"\n"2" "c" "d"\n',
    "R write.table unquoted": "y\tp\n1\ta\tb\n2\tc\td\n",
    "backslash before a quote": 'n,y,p\n"5\\" disk",a,b\n"x",c,d\n',
    "tabs and line breaks in quotes": 'y\tp\tn\na\tb\t"1\nx\tx\t2"\nc\td\t3\n',
    "tabs with bare quotes": 'n\ty\tp\n"So" he said\ta\tb\n"x\tc\td\n',
}


@pytest.mark.slow
@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(file, content):
    assert cells(file(content)) == ROWS


@pytest.mark.slow
@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_compressed_files_are_read_whole_or_not_at_all(file, compress):
    assert cells(file(compress(b"y;p\na;b\n") + compress(b"c;d\n"), "d.csv.x")) == ROWS
    whole = compress(("y,p\n" + "".join(f"{n},b\n" for n in range(50_000))).encode())
    for cut in (1, 2000):
        assert "d.csv.x is truncated" in refusal(file(whole[:-cut], "d.csv.x"))


@pytest.mark.slow
@pytest.mark.parametrize("late", ["c,d\r\n", "  \nc,d\n", "y,p\nc,d\n"])
def test_an_oddity_far_down_the_file_is_handled_like_one_at_the_top(file, late):
    assert cells(file("y,p\n" + FILLER + late)) == [("a", "b")] * 100_000 + [("c", "d")]


def test_cells_stay_as_they_were_written(file):
    content = "y,p\n#1,None\nNA,null\n 01 ,1.0\n,\n"
    assert cells(file(content)) == [("#1", "None"), ("NA", "null"), (" 01 ", "1.0"), (None, None)]


def test_a_row_like_the_header_is_data_when_the_names_are_labels(file):
    assert cells(file("A,B\nA,A\nA,B\nB,B\n"), ("A", "B")) == [("A", "A"), ("A", "B"), ("B", "B")]


def test_a_row_like_the_header_is_data_even_beside_its_mirror_image(file):
    assert cells(file("A,B\nB,A\nA,B\n"), ("A", "B")) == [("B", "A"), ("A", "B")]


def test_spaces_in_a_name_match_underscores_unless_both_are_there(file):
    assert cells(file("True Label,p\na,b\nc,d\n"), ("true_label", "p")) == ROWS
    assert cells(file("y p,y_p\na,b\nc,d\n"), ("y p", "y_p")) == ROWS


def test_names_match_in_any_unicode_form(file):
    assert cells(file("re\u0301alite\u0301;p\na;b\nc;d\n"), ("Réalité", "p")) == ROWS


def test_names_that_differ_only_by_case_are_told_apart(file):
    assert cells(file("y,Y\na,b\nc,d\n"), ("y", "Y")) == ROWS


def test_a_wanted_name_that_is_repeated_is_ambiguous(file):
    assert "2 columns called 'y', at positions 1, 3" in refusal(file("y,p,y\na,b,c\n"))


def test_an_unknown_column_gets_the_nearest_name(file):
    message = refusal(file("Title\n\ntruth;prediction\na;b\n"), ("truht", "predicton"))
    assert "no column 'truht'. Did you mean 'truth'?" in message


def test_columns_by_position_need_a_header(file):
    assert cells(file("Title;;\nn;y;p\n1;a;b\n2;c;d\n"), (2, 3)) == ROWS
    assert "line 1 looks like data" in refusal(file("a,b\nb,b\na,a\n"), (1, 2))
    assert "has no column 3, only 2" in refusal(file("y,p\na,b\n"), (1, 3))


def test_one_side_of_a_join_is_found_by_the_names_it_has(file):
    with opened(file("id\nid;y\n1;a\n"), ("id", "y", "p"), partial=True) as (_, table):
        assert [column.name for column in table.columns] == ["id", "y"]


FAULTS = {
    "a field more": ("y,p\na,b\nc,d,e\na,b\n", "line 3 has 3 fields where the header has 2"),
    "an empty field more": ("y,p\na,b\nc,d,\na,b\n", "line 3 has 3 fields"),
    "a field more in the first row": ("y,p\nc,d,e\na,b\n", "line 2 has 3 fields"),
    "a field fewer": ("Title\r\n\r\ny,p\r\na,b\r\n\r\nc\r\n", "line 6 has 1 field where"),
    "below line breaks in quotes": ('y,p\n"a\n\nb",b\n \nc\n', "line 6 has 1 field"),
    "far down": ("y,p\n" + FILLER + "c,d,e\n", "line 100002 has 3 fields"),
    "decimal commas between commas": ("id,y,p,s\n1,1,0,0,75\n2,0,0,0,25\n", "line 2 has 5 fields"),
    "a last column with no name": ("id\ty\tp\n1\t1\t0\t1\n2\t0\t0\t1\n", "line 2 has 4 fields"),
    "row names or a last separator": ('"y","p"\n"1","a",\n"2","b",\n', "line 2 has 3 fields"),
    "sorted with its header": ("a,b\ny,p\na,b\n", "line 2 is the header, but rows above it look like data"),
    "an open quote": ('y,p\na,b\na,"b\nc,d\nc,d\n', "line 3: a quote is not closed"),
    "text after a quote": ('y,p\na,"b"c\nc,d\n', "line 2: a quote is not closed"),
    "no bytes": ("", "d.csv is empty"),
    "only blanks": ("\ufeff\n  \n", "d.csv is empty"),
    "windows-1252": (
        "y,p\na,b\né,b\n".encode("cp1252"),
        "line 3 is not UTF-8 text. Name the file's encoding",
    ),
    "windows-1252 far down": (f"y,p\n{FILLER}é,b\n".encode("cp1252"), "line 100002 is not UTF-8"),
    "UTF-16": ("y,p\na,b\n".encode("utf-16"), "`encoding: utf-16`"),
    "UTF-16 with no mark": ("y,p\na,b\n".encode("utf-16-le"), "`encoding: utf-16`"),
    "a long first line": ("x" * 3 * MAX_LINE_BYTES, "line 1 is over the limit of 2,000,000 bytes"),
    "a long line far down": (f"y,p\n{FILLER}a,{'x' * 3 * MAX_LINE_BYTES}\n", "line 100002 is over the limit"),
    "a line just too long": (f"y,p\n{FILLER}a,{'x' * MAX_LINE_BYTES}\n", "line 100002 is over the limit"),
}


@pytest.mark.slow
@pytest.mark.parametrize(("content", "says"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_file_is_refused_with_its_name_and_line(file, content, says):
    message = refusal(file(content))
    assert message.startswith("d.csv")
    assert says in message


def test_a_refusal_quotes_no_row(file):
    assert "Smith" not in refusal(file("y,p\na,b\nSmith,John,1970\n"))


def test_a_line_under_the_limit_is_read(file):
    long = "x" * (MAX_LINE_BYTES - 100)
    assert cells(file(f"n,y,p\n{long},a,b\n{long},c,d\n")) == ROWS


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16", "mac-roman"])
def test_a_declared_encoding_is_used(file, encoding):
    assert cells(file("y\tp\r\né\tà\r\n".encode(encoding)), encoding=encoding) == [("é", "à")]


@pytest.mark.slow
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("clutter", ["", "y,p"])
def test_a_row_is_located_on_the_line_that_an_editor_shows(file, end, clutter):
    lines = ["Title", "", "y,p", '"two', 'lines",b', "", clutter, "x,b", "x,b"]
    assert where_is(file(end.join(lines)), "x") == "d.csv, line 8"


@pytest.mark.slow
def test_random_cells_survive_the_standard_library_writer(file):
    chance = random.Random(3)
    for _ in range(60):
        separator = chance.choice(",;\t|")
        rows = [
            tuple("x" + "".join(chance.choices(",;|\"\n#é\\'", k=chance.randrange(4))) for _ in "yp")
            for _ in range(chance.randint(1, 8))
        ]
        text = io.StringIO()
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(text, delimiter=separator, quoting=quoting).writerows([("y", "p"), *rows])
        assert cells(file(text.getvalue())) == rows, text.getvalue()
