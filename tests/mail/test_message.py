"""Users' text stays text in a message, as Python's own parser reads it back."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.mail import ANN, letter, parse

from reportgen.config.address import parse_mailbox

HEADERS = ["From", "To", "Subject", "Date", "Message-ID", "Auto-Submitted", "MIME-Version", "Content-Type"]


def read(message):
    content = message.as_bytes(international=False)
    assert content.isascii()
    assert all(len(line) <= 998 and not {10, 13} & set(line) for line in content.split(b"\r\n"))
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


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(max_size=600))
def test_any_text_leaves_the_structure_alone(text):
    message = read(letter(subject=f"a{text}", text=text, html=text, pdfs={f"{text}.pdf": b"%PDF"}))
    [attachment] = message.iter_attachments()
    assert attachment.get_content() == b"%PDF" and attachment.get_filename().endswith(".pdf")


@pytest.mark.parametrize(
    "name", ["Risk, Europe", "Équipe qualité, sécurité et conformité " * 3 + "é", "品質部", 'a "b"']
)
def test_names_read_back_and_add_no_recipient(name):
    message = read(letter([f"{name} <bob@bücher.example>", ANN], sender=parse_mailbox(f"{name} <{ANN}>")))
    assert [(to.display_name, to.addr_spec) for to in message["To"].addresses] == [
        (name, "bob@xn--bcher-kva.example"),
        ("", ANN),
    ]
    assert message["From"].addresses[0].display_name == name


@pytest.mark.parametrize(
    ("name", "saved"),
    [("évaluation 腫瘍" * 6 + ".pdf", "évaluation 腫瘍" * 6 + ".pdf"), ('../a\n"b".pdf', ".._a__b_.pdf")],
)
def test_file_names(name, saved):
    [attachment] = read(letter(pdfs={name: bytes(range(256))})).iter_attachments()
    assert (attachment.get_filename(), attachment.get_content_type()) == (saved, "application/pdf")
    assert attachment.get_content() == bytes(range(256))


def test_a_letter_with_only_blind_copies_names_nobody():
    assert read(letter(to=()))["To"] == "undisclosed-recipients:;"
