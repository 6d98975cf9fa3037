"""Signs records with the installation's key, and checks signatures: Ed25519 over RFC 8785 JSON."""

import logging
import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import rfc8785
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from langgraph_app.article.record import PUBLIC_KEY, Signature
from langgraph_app.core.errors import BadInput, BadSettings
from langgraph_app.storage.location import home

KEY_VARIABLE = "COPYDESK_SIGNING_KEY"
_PREFIX = "ed25519:"


class SigningKey:
    def __init__(self, private: Ed25519PrivateKey) -> None:
        self._private = private
        self.public = _PREFIX + private.public_key().public_bytes_raw().hex()

    def sign(self, record: Mapping[str, Any]) -> Signature:
        return Signature(key=self.public, value=self._private.sign(_signed_bytes(record)).hex())


def sign_record(record: Mapping[str, Any]) -> Signature | None:
    key = installation_key()
    return key.sign(record) if key else None


def is_signed(record: Mapping[str, Any], signature: Signature) -> bool:
    """`record` is the JSON as it was read, so fields that this version lacks are covered too."""
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signature.key.removeprefix(_PREFIX)))
    try:
        key.verify(bytes.fromhex(signature.value), _signed_bytes(record))
    except (InvalidSignature, rfc8785.CanonicalizationError):
        return False
    return True


def _signed_bytes(record: Mapping[str, Any]) -> bytes:
    return rfc8785.dumps({name: value for name, value in record.items() if name != "signature"})


def public_key(text: str) -> str:
    """A key as a user gave it."""
    if not re.fullmatch(PUBLIC_KEY, key := text.strip().lower()):
        # It is not repeated, in case it is the private one.
        raise BadInput(
            "A key is ed25519: followed by 64 hexadecimal digits.",
            remedy="Ask the publisher for what `copydesk verify --show-key` prints.",
        )
    return key


def key_file() -> Path:
    named = os.environ.get(KEY_VARIABLE, "").strip()
    return Path(named).expanduser() if named else home() / "signing-key.pem"


def existing_key() -> SigningKey | None:
    path, named = key_file(), os.environ.get(KEY_VARIABLE, "").strip()
    if not named and not os.path.lexists(path):
        return None
    # The variable's value is not repeated, in case someone put the key itself there.
    which = f"The file that {KEY_VARIABLE} names" if named else f"The signing key {path}"
    remedy = "Restore it, or make a new one: openssl genpkey -algorithm ed25519 -out FILE"
    try:
        private = serialization.load_pem_private_key(path.read_bytes(), password=None)
    except OSError as error:
        raise BadSettings(f"{which} cannot be read: {error.strerror}.", remedy=remedy) from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        private = None
    if not isinstance(private, Ed25519PrivateKey):
        message = f"{which} is not an Ed25519 key in PEM without a password."
        raise BadSettings(message, remedy=remedy)
    return SigningKey(private)


def installation_key() -> SigningKey | None:
    """Made on first use. None where it cannot be kept, as on a read-only disk."""
    if key := existing_key():
        return key
    try:
        _create(key_file())
    except OSError as error:
        logging.getLogger(__name__).warning(
            "Records will be unsigned, since %s cannot be written: %s. Set %s to a key's file.",
            *(key_file(), error.strerror, KEY_VARIABLE),
        )
        return None
    return existing_key()


def _create(path: Path) -> None:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    # A temporary file is its owner's alone. Of workers that start together, one link succeeds.
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".signing-key-") as file:
        file.write(pem)
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileExistsError):
            os.link(file.name, path)
