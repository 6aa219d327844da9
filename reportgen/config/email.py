"""Who gets the report, and through which server."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from reportgen.config.address import Mailbox, parse_mailbox
from reportgen.config.keys import Keys, Text, listed_or_none
from reportgen.formats import FORMATS, format_list

Security = Literal["starttls", "tls", "none"]

_PORTS: dict[Security, int] = {"starttls": 587, "tls": 465, "none": 25}
_ATTACHED = {"both": ("summary", "pdf"), "full": ("pdf",)}
_LOGINS = ("password_env", "password_file", "token_env", "token_command", "microsoft")


def _shaped(pattern: str, complaint: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(complaint)
        return text

    return AfterValidator(check)


def _kept_elsewhere(*keys: str) -> BeforeValidator:
    def refuse(_: Any) -> None:
        raise ValueError(f"is a secret, and configs get shared. Say where it is kept: {' or '.join(keys)}")

    return BeforeValidator(refuse)


def _refusing_text(complaint: str) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError(complaint)
        return value

    return check


def _ascii(mailbox: Mailbox) -> Mailbox:
    if not mailbox.address.isascii():
        raise ValueError("needs an ASCII address before the @, or some servers would refuse every message")
    return mailbox


def _attachable(name: str) -> str:
    if name not in FORMATS | _ATTACHED:
        raise ValueError(f"is not a format; choose from {format_list()}")
    return name


Attachable = Annotated[str, AfterValidator(_attachable), WithJsonSchema({"enum": [*FORMATS, *_ATTACHED]})]
Subject = Annotated[
    Text, _shaped(r"([^{}]|\{(outcome|title|as_of)\})*", "can have {outcome}, {title} and {as_of} in braces")
]
Address = Annotated[Mailbox, PlainValidator(parse_mailbox, str)]
AsciiAddress = Annotated[Address, AfterValidator(_ascii)]
_AS_LIST = BeforeValidator(listed_or_none, str | list[str])
Addresses = Annotated[tuple[Address, ...], _AS_LIST]
Variable = Annotated[str, _shaped(r"[A-Za-z_]\w*", "should be the bare name of a variable, like SMTP_SECRET")]
Host = Annotated[
    str,
    _shaped(
        r"([\w-]{1,63}\.)*[\w-]{1,63}|[0-9a-fA-F.]*(:[0-9a-fA-F.]*){2,7}",
        "should be only the server's name, like mail.example.org; port is a key of its own",
    ),
]
Command = Annotated[
    tuple[str, ...],
    Field(min_length=1),
    BeforeValidator(_refusing_text("is run without a shell, so write it as a list: [program, argument]")),
]


class Microsoft(Keys):
    """An application registered with Microsoft 365, which signs in with client credentials."""

    tenant: Annotated[str, _shaped(r"\w[\w.-]*", "should be the directory's ID or domain name")]
    client_id: Text
    client_secret_env: Variable | None = None
    client_secret_file: Text | None = None
    client_secret: SkipJsonSchema[
        Annotated[None, _kept_elsewhere("client_secret_env", "client_secret_file")]
    ] = None

    @model_validator(mode="after")
    def _one_secret(self) -> Self:
        if (self.client_secret_env is None) == (self.client_secret_file is None):
            raise ValueError("needs either client_secret_env or client_secret_file")
        return self


class Smtp(Keys):
    host: Host
    port: int | None = Field(None, ge=1, le=65535, description="Default: 587, 465 or 25, by security.")
    security: Security | None = Field(None, description="Default: starttls, or tls on port 465.")
    ca_file: Text | None = Field(None, description="PEM certificates to trust instead of the system's.")
    timeout: float = Field(60, gt=0, le=600, description="Seconds to wait for each answer.")
    retries: int = Field(3, ge=0, le=6, description="After a temporary failure.")
    retry_wait: float = Field(5, ge=0, le=300, description="Seconds before the first retry; then doubled.")

    username: Text | None = Field(None, description="Default: the address in from.")
    password_env: Variable | None = Field(None, description="The variable that holds the password.")
    password_file: Text | None = Field(None, description="The file that holds the password.")
    token_env: Variable | None = Field(None, description="The variable that holds an OAuth 2 access token.")
    token_command: Command | None = Field(None, description="A program that prints one, and its arguments.")
    microsoft: Microsoft | None = None
    password: SkipJsonSchema[Annotated[None, _kept_elsewhere("password_env", "password_file")]] = None
    token: SkipJsonSchema[Annotated[None, _kept_elsewhere("token_env", "token_command")]] = None

    @property
    def protection(self) -> Security:
        return self.security or ("tls" if self.port == _PORTS["tls"] else "starttls")

    @property
    def endpoint(self) -> tuple[str, int]:
        return self.host, self.port or _PORTS[self.protection]

    @model_validator(mode="after")
    def _one_safe_login(self) -> Self:
        logins = [key for key in _LOGINS if getattr(self, key)]
        if len(logins) > 1:
            raise ValueError(f"has both {logins[0]} and {logins[1]}; keep one")
        if self.security == "none" and (logins or self.username):
            raise ValueError("would send credentials in plain text; set security to starttls or tls")
        if self.security == "none" and self.ca_file:
            raise ValueError("has a ca_file, which security: none would not use")
        if self.username and not logins:
            raise ValueError(f"has a username, so it needs one of {', '.join(_LOGINS)}")
        return self


class Email(Keys):
    """Used only by `build --send` and `send`."""

    from_: AsciiAddress = Field(alias="from")
    to: Addresses = ()
    cc: Addresses = ()
    bcc: Addresses = ()
    reply_to: Annotated[tuple[AsciiAddress, ...], _AS_LIST] = ()
    on_failure: Addresses = Field((), description="Who is told when a build with --send fails.")
    when: Literal["always", "attention"] = "always"
    subject: Subject | None = Field(None, description="May hold {outcome}, {title} and {as_of}.")
    attach: Annotated[
        tuple[Attachable, ...],
        Field(min_length=1),
        BeforeValidator(listed_or_none, Attachable | list[Attachable]),
    ] = Field(("both",), description="A format or a list of them. Default: summary and pdf.")
    # A URL here could hold a password, and only a ValueError keeps the value out of the message.
    smtp: Annotated[Smtp, BeforeValidator(_refusing_text("should be a mapping: {host: mail.example.org}"))]

    @property
    def attached_formats(self) -> list[str]:
        return list(dict.fromkeys(kind for name in self.attach for kind in _ATTACHED.get(name, (name,))))

    @model_validator(mode="after")
    def _someone(self) -> Self:
        if not (self.to or self.cc or self.bcc):
            raise ValueError("needs an address in to, cc or bcc")
        return self
