import asyncio
import sys
from datetime import datetime, timedelta

import pytest
from support.certificates import PASSPHRASE, make_identity
from support.pdfs import CREATED, page

from reportgen.archive import signing
from reportgen.archive.signing import check_signatures, load_signer
from reportgen.errors import ConfigError, DataError, MachineError
from reportgen.render.pdf import PdfRenderer


@pytest.fixture(scope="module")
def unsigned():
    with PdfRenderer() as renderer:
        return renderer.render(page("<p>91%</p>"), created=CREATED).content


@pytest.fixture(scope="module")
def identity(tmp_path_factory):
    return make_identity(tmp_path_factory.mktemp("identity"))


@pytest.fixture(scope="module")
def signed(unsigned, identity):
    return load_signer(identity.pkcs12, PASSPHRASE, "Monthly audit").sign(unsigned)


@pytest.mark.slow
def test_a_signature_is_pades_and_chains_to_its_root(unsigned, signed, identity):
    (check,) = check_signatures(signed, [identity.root])
    assert (check.intact, check.covers_whole_file, check.trusted, check.expired) == (True, True, True, False)
    assert "Test signer" in check.signer
    assert signed.startswith(unsigned)
    assert b"ETSI.CAdES.detached" in signed


def test_no_root_or_another_root_of_the_same_name_gives_no_trust(signed, tmp_path):
    for roots in ([], [make_identity(tmp_path).root]):
        (check,) = check_signatures(signed, roots)
        assert check.intact and not check.trusted


def test_a_changed_byte_is_found(signed, identity):
    (check,) = check_signatures(signed.replace(b"%PDF-1.7", b"%PDF-1.6", 1), [identity.root])
    assert not check.intact and not check.trusted


def test_appended_bytes_are_found(signed, identity):
    (check,) = check_signatures(signed + b"\n", [identity.root])
    assert check.intact and not check.covers_whole_file


def test_a_damaged_signature_is_a_clear_error(signed):
    start = signed.rindex(b"/Contents <") + len(b"/Contents <")
    with pytest.raises(DataError, match="damaged"):
        check_signatures(signed[:start] + b"FFFFFFFF" + signed[start + 8 :], [])


def test_a_certificate_that_has_since_expired_is_still_checked(signed, identity, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=3650)

    monkeypatch.setattr(signing, "datetime", Later)
    (check,) = check_signatures(signed, [identity.root])
    assert check.trusted and check.expired


def test_it_works_inside_an_event_loop_as_in_a_notebook(unsigned, tmp_path):
    identity = make_identity(tmp_path, passphrase=None)

    async def cell():
        return check_signatures(load_signer(identity.pkcs12, None, None).sign(unsigned), [identity.root])

    assert asyncio.run(cell())[0].trusted


@pytest.mark.parametrize(
    ("made", "passphrase", "cause"),
    [
        ({}, "not-the-secret", "passphrase is wrong"),
        ({}, None, "needs a passphrase"),
        ({"days": -1}, PASSPHRASE, "valid only from"),
        ({"use": "key_agreement"}, PASSPHRASE, "not for signing"),
        ({"purposes": ["SERVER_AUTH", "CLIENT_AUTH"]}, PASSPHRASE, "meant for a server"),
        ({"with_key": False}, PASSPHRASE, "private key"),
    ],
)
def test_an_unusable_key_is_refused_without_showing_the_passphrase(tmp_path, made, passphrase, cause):
    with pytest.raises(ConfigError, match=cause) as raised:
        load_signer(make_identity(tmp_path, **made).pkcs12, passphrase, None)
    assert str(passphrase) not in str(raised.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("purposes", [["CLIENT_AUTH"], ["SERVER_AUTH", "EMAIL_PROTECTION"]])
def test_a_personal_certificate_may_sign(unsigned, tmp_path, purposes):
    identity = make_identity(tmp_path, purposes=purposes)
    (check,) = check_signatures(
        load_signer(identity.pkcs12, PASSPHRASE, None).sign(unsigned), [identity.root]
    )
    assert check.trusted and check.for_documents


def test_missing_or_wrong_files_are_named(signed, identity, tmp_path):
    with pytest.raises(ConfigError, match=r"absent\.p12"):
        load_signer(tmp_path / "absent.p12", None, None)
    (tmp_path / "notes.txt").write_text("no certificate")
    for root in (tmp_path / "notes.txt", identity.pkcs12):
        with pytest.raises(ConfigError, match="holds no certificate"):
            check_signatures(signed, [root])


def test_only_signatures_need_the_extra(unsigned, signed, identity, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyhanko", None)
    assert check_signatures(unsigned, []) == []
    with pytest.raises(MachineError, match="extra 'sign'"):
        check_signatures(signed, [])
    with pytest.raises(MachineError, match="extra 'sign'"):
        load_signer(identity.pkcs12, PASSPHRASE, None)
