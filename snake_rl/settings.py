"""The base of every group of settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator


class Settings(BaseModel):
    """Frozen values with checked types and ranges. Their defaults and meanings are in `conf/`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="wrap")
    @classmethod
    def _no_truth_values_as_numbers(cls, value: Any, handler: Any) -> Any:
        checked = handler(value)
        if isinstance(value, bool) and not isinstance(checked, bool):
            raise ValueError("this is not a true-or-false setting")
        return checked
