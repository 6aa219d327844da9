"""Users' text stays text in a message, as Python's own parser reads it back."""

import re
from email import message_from_bytes
from email.header import decode_header, make_header
from email.utils import getaddresses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.mail import ANN, letter, parse

from reportgen.config.address import parse_mailbox

HEADERS = ["From", "To", "Subject", "Date", "Message-ID", "Auto-Submitted", "MIME-Version", "Content-Type"]


def assert_split(content):
    """RFC 2047: an encoded word holds whole characters, on a line of at most 76."""
    for line in content.partition(b"\r\n\r\n")[0].decode().split("\r\n"):
        for word in re.findall(r"=\?utf-8\?[bq]\?\S*?\?=", line):
            assert len(word) <= 75 and len(line) <= 76
            assert decode_header(word)[0][0].decode()
    assert all(len(line) <= 78 for line in re.findall(rb"(?m)^.*filename\*[^\r]*", content))


def read(message):
    content = message.as_bytes(international=False)
    assert content.isascii()
    assert all(len(line) <= 998 and not {10, 13} & set(line) for line in content.split(b"\r\n"))
    assert_split(content)
    parsed = parse(content)
    assert parsed.keys() == HEADERS
    assert not any(part.defects for part in parsed.walk())
    return parsed


@pytest.mark.parametrize(
    "subject",
    [
        "Échec : justesse de 91\u202f% — 腫瘍分類器 " * 5 + "fin",
        "=?utf-8?q?a=0D=0ABcc:_eve@example.org?=",
        "plain " * 40 + "end",
    ],
)
def test_a_subject_reads_back_as_written(subject):
    assert read(letter(subject=subject))["Subject"] == subject


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\r\n\r\n", "\x85", "\u2028", "\x0b"])
def test_a_line_break_in_a_title_does_not_become_a_header(line_break):
    message = read(letter(subject=f"Audit{line_break}Bcc: eve@example.org"))
    assert message["Subject"] == "Audit Bcc: eve@example.org"


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(max_size=600))
def test_any_text_leaves_the_structure_alone(text):
    message = read(letter(subject=f"a{text}", text=text, html=text, attachments={f"{text}.pdf": b"%PDF"}))
    [attachment] = message.iter_attachments()
    assert attachment.get_content() == b"%PDF" and attachment.get_filename().endswith(".pdf")


@pytest.mark.parametrize("name", ["Risk, Europe", "Qualité, Lyon", "品質部", 'a "b"'])
def test_names_read_back_and_add_no_recipient(name):
    message = read(letter([f"{name} <bob@bücher.example>", ANN], sender=parse_mailbox(f"{name} <{ANN}>")))
    assert [(to.display_name, to.addr_spec) for to in message["To"].addresses] == [
        (name, "bob@xn--bcher-kva.example"),
        ("", ANN),
    ]
    assert message["From"].addresses[0].display_name == name


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Équipe qualité, sécurité et conformité ", "品質部", "é (a), b"])
def test_a_long_name_is_split_and_reads_back_whole(text):
    for length in range(1, 70):
        name = (text * 30)[:length].strip()
        boxes = [parse_mailbox(f"{name} <{ANN}>")] * 2
        content = letter(sender=boxes[0], cc=boxes, reply_to=boxes).as_bytes(international=False)
        assert_split(content)
        # The older parser, since the newer one keeps the space between two encoded words of a name.
        message = message_from_bytes(content)
        found = getaddresses([message[key].replace("\r\n", "") for key in ("From", "Cc", "Reply-To")])
        assert [(str(make_header(decode_header(shown))), at) for shown, at in found] == [(name, ANN)] * 5


@pytest.mark.parametrize(
    ("name", "saved"),
    [("évaluation 腫瘍" * 6 + ".pdf", "évaluation 腫瘍" * 6 + ".pdf"), ('../a\n"b".pdf', ".._a__b_.pdf")],
)
def test_file_names(name, saved):
    [attachment] = read(letter(attachments={name: bytes(range(256))})).iter_attachments()
    assert (attachment.get_filename(), attachment.get_content_type()) == (saved, "application/pdf")
    assert attachment.get_content() == bytes(range(256))


def test_a_letter_with_only_blind_copies_names_nobody():
    assert read(letter(to=()))["To"] == "undisclosed-recipients:;"
