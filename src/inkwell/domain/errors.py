"""Every failure that a user can meet. A message names the cause and the remedy; `code` is public."""

from typing import Any, ClassVar

from inkwell.domain import wording


class InkwellError(Exception):
    code: ClassVar[str] = "internal_error"
    http_status: ClassVar[int] = 500

    def __init__(self, message: str, *, for_people: str = "", **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.for_people = for_people or wording.for_people(message)
        self.details = details

    def reply(self) -> dict[str, Any]:
        return {"error": self.message, "code": self.code, **self.details}


class UnexpectedFailure(InkwellError):
    """What a caller is told of a crash, whose own message might quote an entry."""

    def __init__(self) -> None:
        super().__init__("The server failed unexpectedly. Try again; the operator's log has more.")


class InvalidArgument(InkwellError):
    code = "invalid_argument"
    http_status = 400


class LimitExceeded(InvalidArgument):
    code = "limit_exceeded"


class SchemaViolation(InvalidArgument):
    code = "schema_violation"


class InvalidSchema(InvalidArgument):
    code = "invalid_schema"


class SecretDetected(InvalidArgument):
    code = "secret_detected"


class Unauthorized(InkwellError):
    code = "unauthorized"
    http_status = 401


class Forbidden(InkwellError):
    code = "forbidden"
    http_status = 403


class QuotaExceeded(Forbidden):
    code = "quota_exceeded"


class NotFound(InkwellError):
    code = "not_found"
    http_status = 404


class Conflict(InkwellError):
    code = "conflict"
    http_status = 409


class Duplicate(Conflict):
    code = "duplicate"


class UnreadableFile(Conflict):
    code = "unreadable_file"


class AmbiguousSupersede(Conflict):
    code = "ambiguous_supersede"


class RateLimited(InkwellError):
    """Carries `retry_after`, in whole seconds."""

    code = "rate_limited"
    http_status = 429


class Unavailable(InkwellError):
    """The same call may work later."""

    code = "unavailable"
    http_status = 503


class SyncFailed(InkwellError):
    code = "sync_failed"
    http_status = 502


class StorageError(InkwellError):
    code = "storage_error"
    http_status = 507


class ConfigurationError(InkwellError):
    code = "configuration_error"
