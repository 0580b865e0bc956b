"""Settings, read once at start from flags and INKWELL_* variables. docs/configuration.md describes each."""

import re
import sys
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from inkwell.domain.errors import ConfigurationError
from inkwell.domain.group_rules import EVERYONE, group_rules, listed

DEFAULT_MODELS = (
    "ibm-granite/granite-embedding-107m-multilingual,"
    "minishlab/potion-multilingual-128M,Xenova/all-MiniLM-L6-v2"
)
# Windows cannot delete a file that is mapped, as a purge must with a pack.
EXACT_SEARCH_UP_TO = sys.maxsize if sys.platform == "win32" else 10_000
MAKE_A_KEY = "Make one with: python3 -c 'import secrets; print(secrets.token_urlsafe(32))'"
_GOOGLE = "https://accounts.google.com"
_ANY_ENTRA_TENANT = re.compile(r"https://login\.microsoftonline\.\w+/(common|organizations|consumers)(/.*)?")

Trimmed = Annotated[str, AfterValidator(str.strip)]
Switch = Annotated[bool, BeforeValidator(lambda value: str(value).strip().lower() in ("1", "true", "yes"))]
Port = Annotated[int, Field(ge=0, le=65535)]
Days = Annotated[int, Field(ge=0, le=36500)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="INKWELL_", env_ignore_empty=True, frozen=True)

    data_path: Path = Path("~/.inkwell/knowledge")
    index_path: Path | None = None
    database_url: str = Field(default="", repr=False)
    embedding_model: str = DEFAULT_MODELS
    exact_search_up_to: int = Field(default=EXACT_SEARCH_UP_TO, ge=0)

    transport: Literal["stdio", "sse", "streamable-http"] = "stdio"
    host: str = "127.0.0.1"
    port: Port = 8192
    workers: int = Field(default=1, ge=1, le=128)
    public_url: str = ""
    multi_tenant: Switch = False
    admin_api_key: str = Field(default="", repr=False)
    api_key: str = Field(default="", repr=False)
    metrics_key: str = Field(default="", repr=False)

    trusted_proxies: str = ""
    enable_oauth: Switch = True
    enable_client_documents: Switch = True
    login_idle_hours: float = Field(default=12, gt=0, le=8760)
    login_max_hours: float = Field(default=168, gt=0, le=8760)
    team_max_entries: int = Field(default=500_000, ge=0)
    team_max_bytes: int = Field(default=2 * 1024**3, ge=0)
    team_max_rate: int = Field(default=60_000, ge=0)
    person_max_entries: int = Field(default=50_000, ge=0)
    person_max_bytes: int = Field(default=200 * 1024**2, ge=0)
    audit_retention_days: Days = 365
    usage_retention_days: Days = 90

    oidc_issuer: Trimmed = ""
    oidc_client_id: Trimmed = ""
    oidc_client_secret: Trimmed = Field(default="", repr=False)
    oidc_name: Trimmed = "your company account"
    oidc_scopes: str = "openid email profile"
    oidc_allowed_domains: str = ""
    oidc_allowed_groups: str = ""
    oidc_groups: str = ""
    oidc_groups_claim: Trimmed = "groups"
    oidc_lapse_days: Days = 30
    enable_passwords: Switch = True

    enable_dashboard: Switch = False
    dashboard_host: str = ""
    dashboard_port: Port | None = None

    log_format: Literal["text", "json"] = "text"
    query_log: Path | None = None
    allow_secrets: Switch = False
    history_retention_days: Days = 0
    sync_minutes: float = Field(default=0, ge=0, le=525_600)
    watch: Literal["auto", "poll"] = "auto"
    max_open_bases: int = Field(default=64, ge=1)

    @field_validator("data_path", "index_path", "query_log")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("public_url")
    @classmethod
    def _an_origin(cls, url: str) -> str:
        if not url:
            return url
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.port == 0:
            raise ValueError("it must be the address that clients use, such as https://kb.example.com")
        if parts.path.rstrip("/") not in ("", "/mcp") or parts.query or parts.fragment:
            raise ValueError("Inkwell is served at the root of its host, so leave out the path")
        default_port = ":443" if parts.scheme == "https" else ":80"
        return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"

    @field_validator("metrics_key")
    @classmethod
    def _a_key_of_its_own(cls, key: str, info: ValidationInfo) -> str:
        if key and (is_weak_key(key) or key in (info.data.get("admin_api_key"), info.data.get("api_key"))):
            raise ValueError(
                "it needs at least 16 characters, 8 of them different, and must differ from the other keys"
            )
        return key

    @field_validator("trusted_proxies")
    @classmethod
    def _networks(cls, text: str) -> str:
        try:
            return ",".join(str(ip_network(item, strict=False)) for item in text.replace(",", " ").split())
        except ValueError:
            raise ValueError(
                "list the proxies' addresses or networks, such as 127.0.0.1,10.0.0.0/8"
            ) from None

    @field_validator("oidc_issuer")
    @classmethod
    def _an_issuer(cls, url: str) -> str:
        if url and (not is_private_in_transit(url) or any(mark in url for mark in "?#@")):
            raise ValueError("it must be the provider's https address, such as https://accounts.google.com")
        if _ANY_ENTRA_TENANT.fullmatch(url):
            raise ValueError("name your own tenant, as in https://login.microsoftonline.com/TENANT_ID/v2.0")
        return url.removesuffix("/.well-known/openid-configuration").rstrip("/")

    @field_validator("oidc_scopes")
    @classmethod
    def _with_openid(cls, scopes: str) -> str:
        return " ".join(dict.fromkeys(["openid", *scopes.replace(",", " ").split()]))

    @field_validator("oidc_allowed_domains", "oidc_allowed_groups")
    @classmethod
    def _not_an_empty_list(cls, text: str) -> str:
        if text and not listed(text):  # which would let everyone in
            raise ValueError("it lists nothing")
        return text

    @field_validator("oidc_allowed_domains")
    @classmethod
    def _domains(cls, text: str) -> str:
        if not all(re.fullmatch(r"[\w-]+(\.[\w-]+)*", domain, re.ASCII) for domain in listed(text)):
            raise ValueError("list whole domains with commas between them, such as example.com,example.org")
        return text

    @field_validator("oidc_groups")
    @classmethod
    def _group_rules(cls, text: str) -> str:
        group_rules(text)
        return text

    @property
    def oidc_is_google(self) -> bool:
        return self.oidc_issuer == _GOOGLE

    @property
    def oidc_reads_groups(self) -> bool:
        named = any(rule.group != EVERYONE for rule in group_rules(self.oidc_groups))
        return named or bool(self.oidc_allowed_groups)

    @property
    def dashboard_on_mcp_port(self) -> bool:
        """A proxy or a container often passes one port alone. A dashboard with its own host stays on that."""
        return self.enable_dashboard and self.transport != "stdio" and self.dashboard_host in ("", self.host)

    @property
    def dashboard_on_own_port(self) -> bool:
        return self.enable_dashboard and not (self.dashboard_on_mcp_port and self.dashboard_port == self.port)

    def check_multi_tenant(self) -> None:
        """Refuse to serve teams without what keeps them safe."""
        if not self.public_url:
            raise ConfigurationError(
                "Multi-tenant mode needs the address that clients use. Set --public-url or INKWELL_PUBLIC_URL, "
                "such as https://kb.example.com, or run `inkwell up` for a local server."
            )
        if not self.admin_api_key:
            raise ConfigurationError(
                f"Multi-tenant mode needs an admin key. Set INKWELL_ADMIN_API_KEY or --admin-api-key. {MAKE_A_KEY}"
            )
        if is_weak_key(self.admin_api_key):
            raise ConfigurationError(
                "The admin key is too weak: INKWELL_ADMIN_API_KEY needs at least 16 characters, "
                f"8 of them different. {MAKE_A_KEY}"
            )
        if self.transport == "stdio":
            raise ConfigurationError(
                "Multi-tenant mode needs a network transport. Set --transport streamable-http or INKWELL_TRANSPORT."
            )

    def check_sign_on(self) -> None:
        """Refuse settings that would shut everyone out, or let the whole world in."""
        needed = {name: getattr(self, f"oidc_{name}") for name in ("issuer", "client_id", "client_secret")}
        missing = " and ".join(f"INKWELL_OIDC_{name.upper()}" for name, value in needed.items() if not value)
        if not any(needed.values()):
            if self.multi_tenant and not self.enable_passwords:
                raise ConfigurationError(
                    "With INKWELL_ENABLE_PASSWORDS off, people need single sign-on. Set INKWELL_OIDC_ISSUER."
                )
            return
        if missing:
            raise ConfigurationError(f"Single sign-on also needs {missing}.")
        if not self.multi_tenant:
            raise ConfigurationError(
                "Single sign-on needs multi-tenant mode. Set INKWELL_MULTI_TENANT, or unset INKWELL_OIDC_*."
            )
        if not is_private_in_transit(self.public_url):
            raise ConfigurationError("Single sign-on needs an INKWELL_PUBLIC_URL with https, or on loopback.")
        if self.oidc_is_google and not self.oidc_allowed_domains:
            raise ConfigurationError(
                "Any Google account in the world could sign in. "
                "Set INKWELL_OIDC_ALLOWED_DOMAINS to your Google Workspace's domain."
            )
        if self.oidc_is_google and self.oidc_reads_groups:
            raise ConfigurationError(
                "Google sends no groups. Unset INKWELL_OIDC_ALLOWED_GROUPS, "
                "and keep only the rules for * in INKWELL_OIDC_GROUPS."
            )


def is_private_in_transit(url: str) -> bool:
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0 or " " in url or not url.isprintable():
            return False
    except ValueError:
        return False
    on_loopback = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return parts.scheme == "https" or (parts.scheme == "http" and on_loopback)


def is_weak_key(key: str) -> bool:
    return len(key) < 16 or len(set(key)) < 8


def load_settings(**flags: Any) -> Settings:
    """Flags beat variables; a flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        source = f"--{name.replace('_', '-')}" if flags.get(name) is not None else f"INKWELL_{name.upper()}"
        raise ConfigurationError(
            f"{source} is not valid: {first['msg'].removeprefix('Value error, ')}."
        ) from None
