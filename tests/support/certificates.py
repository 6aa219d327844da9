"""A throwaway certificate authority and signing keys."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

PASSPHRASE = "clé de test 42"
_USES = (
    "digital_signature content_commitment key_encipherment data_encipherment key_agreement "
    "key_cert_sign crl_sign encipher_only decipher_only"
)


@dataclass
class Identity:
    pkcs12: Path
    root: Path


def _certificate(name, key, issuer, issuer_key, use, days, purposes=()):
    now = datetime.now(UTC)
    builder = (
        x509.CertificateBuilder()
        .subject_name(x509.Name.from_rfc4514_string(f"CN={name}"))
        .issuer_name(x509.Name.from_rfc4514_string(f"CN={issuer}"))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=30))
        .not_valid_after(now + timedelta(days=days))
        .add_extension(x509.BasicConstraints(ca=name == issuer, path_length=None), critical=True)
        .add_extension(x509.KeyUsage(**{each: each == use for each in _USES.split()}), critical=True)
    )
    if purposes:
        stated = [getattr(x509.ExtendedKeyUsageOID, purpose) for purpose in purposes]
        builder = builder.add_extension(x509.ExtendedKeyUsage(stated), critical=False)
    return builder.sign(issuer_key, hashes.SHA256())


def make_identity(
    folder, *, passphrase=PASSPHRASE, use="digital_signature", days=30, with_key=True, purposes=()
):
    folder.mkdir(parents=True, exist_ok=True)
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    root = _certificate("Test root", root_key, "Test root", root_key, "key_cert_sign", 365)
    leaf = _certificate("Test signer", key, "Test root", root_key, use, days, purposes)
    lock = (
        serialization.BestAvailableEncryption(passphrase.encode())
        if passphrase
        else serialization.NoEncryption()
    )
    identity = Identity(folder / "signer.p12", folder / "root.pem")
    identity.pkcs12.write_bytes(
        pkcs12.serialize_key_and_certificates(b"signer", key if with_key else None, leaf, [root], lock)
    )
    identity.root.write_bytes(root.public_bytes(serialization.Encoding.PEM))
    return identity
