"""Every error that Copydesk raises on purpose. Each has a kind, a cause and a remedy."""

from pydantic import ValidationError


class CopydeskError(Exception):
    kind = "error"
    remedy = ""

    def __init__(
        self, cause: str, *, remedy: str = "", kind: str = "", stage: str = "", detail: str = ""
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy or self.remedy
        self.kind = kind or self.kind
        self.stage = stage
        self.detail = detail
        """For the operator. It may hold a provider's or a model's own words."""

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class BadInput(CopydeskError):
    """The caller's mistake, in a brief, a file or an argument. The command exits with 2."""

    kind = "bad_input"


class BadSettings(BadInput):
    kind = "bad_settings"


class NotFound(BadInput):
    kind = "not_found"


class Conflict(CopydeskError):
    """The request came too late, or someone else holds the run."""

    kind = "conflict"


class UnreadableCheckpoint(CopydeskError):
    kind = "unreadable_state"
    remedy = "Open the run with the version of Copydesk that wrote it, or a later one."


class RunFailure(CopydeskError):
    """A run cannot go on. Nothing was published."""

    kind = "run_failed"


class ModelFailure(RunFailure):
    """Its kind is that of the first fault, such as `refusal` or `truncated`."""


class NoEvidence(RunFailure):
    kind = "no_evidence"


class GateRefused(RunFailure):
    kind = "quality_gate_failed"


class ContractViolation(RunFailure):
    """A stage broke its contract. It stands even if the stage catches it, and is never retried."""

    kind = "contract_violation"
    remedy = "Mend the stage or its contract."


class MissingInput(ContractViolation):
    kind = "missing_input"


class MissingReceipt(ContractViolation):
    kind = "missing_receipt"


class WrongType(ContractViolation):
    kind = "wrong_type"


class UndeclaredRead(ContractViolation):
    kind = "undeclared_read"


class UndeclaredWrite(ContractViolation):
    kind = "undeclared_write"


class UndeclaredNextStep(ContractViolation):
    kind = "undeclared_next_step"


class StateMutated(ContractViolation):
    kind = "state_mutated"


class StaleText(ContractViolation):
    kind = "stale_text"


class UnauthorizedModel(ContractViolation):
    kind = "unauthorized_model"


class UnauthorizedProvider(ContractViolation):
    kind = "unauthorized_provider"


class UnauthorizedTool(ContractViolation):
    kind = "unauthorized_tool"


class UnauthorizedData(ContractViolation):
    kind = "unauthorized_data"


class VisitCeiling(ContractViolation):
    kind = "visit_ceiling"


class BudgetExceeded(ContractViolation):
    remedy = "Raise it under [budgets] in copydesk.toml and resume the run, or ask for less."


class TimeBudgetExceeded(BudgetExceeded):
    kind = "time_budget"


class CallBudgetExceeded(BudgetExceeded):
    kind = "call_budget"


class TokenBudgetExceeded(BudgetExceeded):
    kind = "token_budget"


class DollarBudgetExceeded(BudgetExceeded):
    kind = "dollar_budget"


class InvalidGraph(CopydeskError):
    """The contracts of a graph do not fit together. Raised when it is built."""

    kind = "invalid_graph"


def kind_of(error: BaseException) -> str:
    """A name for any failure. Its message is left out, since that may hold a secret."""
    if isinstance(error, CopydeskError):
        return error.kind
    return type(error).__name__ if isinstance(error, Exception) else "cancelled"


def explain(error: ValidationError) -> str:
    """One line that names each field at fault, and never repeats its value, which may be secret."""
    return "; ".join(
        f"{'.'.join(map(str, item['loc']))}: {item['msg']}" if item["loc"] else item["msg"]
        for item in error.errors()
    )
