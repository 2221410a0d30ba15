"""A table of options as a node's parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import Field, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from fer_ros.settings import Options
from fer_ros.settings_file import applies_to, sections, unknown_parameters

Table = TypeVar("Table", bound=Options)


class Parameters(Generic[Table]):
    """`apply` gets each new set of values, and refuses it by raising ValueError.

    Without `apply` the parameters are read-only.
    """

    def __init__(
        self,
        node: Node,
        table: type[Table],
        arguments: Sequence[str],
        apply: Callable[[Table], None] | None = None,
    ) -> None:
        self._node, self._apply = node, apply
        self._names = [entry.name for entry in fields(table)]
        # rclpy has no public way to see the overrides that nothing declared.
        given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
        for warning in [*unknown_parameters(given, self._names), *self._unused_files(arguments)]:
            node.get_logger().warning(warning)
        # ROS reads `[]` as a parameter without a value.
        self.values = table(**{n: given[n] for n in self._names if given.get(n) is not None})
        for entry in fields(table):
            value = getattr(self.values, entry.name)
            value = list(value) if isinstance(value, tuple) else value
            descriptor = _describe(entry)
            descriptor.read_only = apply is None
            node.declare_parameter(entry.name, value, descriptor, ignore_override=True)
        node.add_on_set_parameters_callback(self._change)

    def _change(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {p.name: p.value for p in parameters if p.name in self._names}
        if not changes or self._apply is None:
            return SetParametersResult(successful=True)
        try:
            values = replace(self.values, **changes)
            self._apply(values)
        except ValueError as error:
            self._node.get_logger().warning(f"Parameter refused: {error}")
            return SetParametersResult(successful=False, reason=str(error))
        self.values = values
        return SetParametersResult(successful=True)

    def _unused_files(self, arguments: Sequence[str]) -> list[str]:
        name = self._node.get_fully_qualified_name()
        files = [Path(value) for flag, value in pairwise(arguments) if flag == "--params-file"]
        warnings = []
        for path in files:
            patterns = sections(path)
            if not any(applies_to(pattern, name) for pattern in patterns):
                meant = ", ".join(patterns)
                warnings.append(f"{path} sets nothing for {name}: it is for {meant}. Key it by /**")
        return warnings


def _describe(entry: Field[Any]) -> ParameterDescriptor:
    # Types are checked by the table, which takes `1` for 1.0 where ROS would not.
    descriptor = ParameterDescriptor(description=entry.metadata["help"], dynamic_typing=True)
    if choices := entry.metadata["choices"]:
        descriptor.additional_constraints = f"One of: {', '.join(map(str, choices))}"
    if limits := entry.metadata["limits"]:
        low, high = limits
        if isinstance(entry.default, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
