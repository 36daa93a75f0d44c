"""The members of `opennpu.properties`."""

from typing import Generic, TypeVar, overload

Value = TypeVar("Value")


class Key(str):
    """A property's key. As with `openvino.properties`, calling it gives the key too."""

    def __call__(self) -> str:
        return str(self)


class Option(Key, Generic[Value]):
    """The key of a property that can be set. Called with a value, it gives a pair for `set_property`."""

    @overload
    def __call__(self) -> str: ...

    @overload
    def __call__(self, value: Value | str, /) -> tuple[str, Value | str]: ...

    def __call__(self, *values: Value | str) -> str | tuple[str, Value | str]:
        if len(values) > 1:
            raise TypeError(f"{self} takes one value")
        return (str(self), values[0]) if values else str(self)
