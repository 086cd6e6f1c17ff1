"""The `[types.NAME]` section."""

from .section import Names, Section


class TypeSpec(Section):
    words: Names = ()
    examples: Names = ()
