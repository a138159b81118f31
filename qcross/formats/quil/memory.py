"""Lays out declared memory, aliases included, as the bits and symbols of a Program."""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from qcross.formats.errors import InvalidText, locate_errors
from qcross.formats.quil import syntax
from qcross.formats.quil.expressions import Value, make_constant
from qcross.limits import check_wire_count

Bit = tuple[str, int]
_Declarations = Mapping[str, syntax.Declaration]
RegionValues = Mapping[str, Sequence[float]]
_CONSTANTS = {"pi": make_constant(math.pi), "i": make_constant(1j)}
"""Matched case-insensitively, unless a declared region has the name."""


class Cell(NamedTuple):
    """One element of a region."""

    root: str
    """The region that owns the storage: the end of the SHARING chain."""
    offset: int
    """The bit offset from the start of `root`, least significant bit first."""
    type_name: str

    @property
    def width(self) -> int:
        return syntax.TYPE_WIDTHS[self.type_name]


class MemoryLayout:
    """Maps cells to bits. BIT regions form the outcome, and other storage is a variable named after its root."""

    def __init__(self, declarations: _Declarations, values: RegionValues, *, is_user_input: bool) -> None:
        self.declarations = dict(sorted(declarations.items()))
        self._values, self._is_user_input = values, is_user_input
        self._first_cells: dict[str, Cell] = {}
        self._inputs: dict[Cell, Value] = {}
        self._outcome_bits: dict[Bit, Bit] = {}
        """Maps each (root, offset) under a BIT alias to the outcome bit that stores it. BIT roots are omitted."""
        for name, declaration in self.declarations.items():
            with locate_errors(declaration.line):
                check_wire_count(declaration.length)
                self._first_cells[name] = self._find_first_cell(declaration)
        self._bit_regions = [region for region in self.declarations.values() if region.type_name == "BIT"]
        check_wire_count(sum(region.length for region in self._bit_regions))
        for region in self._bit_regions:
            root, offset, _ = self._first_cells[region.name]
            for index in range(region.length if self.declarations[root].type_name != "BIT" else 0):
                self._outcome_bits.setdefault((root, offset + index), (region.name, index))

    def _find_first_cell(self, declaration: syntax.Declaration) -> Cell:
        region, offset, visited_names = declaration, 0, {declaration.name}
        while region.parent is not None:
            parent = self.declarations.get(region.parent)
            if parent is None or parent.name in visited_names:
                message = f"{region.name} shares {region.parent}, which is undeclared or shares it back."
                raise InvalidText(message)
            if region.offset + _get_size(region) > _get_size(parent):
                raise InvalidText(f"{region.name} extends past the end of {parent.name}.")
            visited_names.add(parent.name)
            region, offset = parent, offset + region.offset
        return Cell(region.name, offset, declaration.type_name)

    def is_declared(self, reference: syntax.Reference) -> bool:
        region = self.declarations.get(reference.name)
        return region is not None and 0 <= (reference.subscript or 0) < region.length

    def get_cell(self, reference: syntax.Operand) -> Cell:
        if not isinstance(reference, syntax.Reference):
            raise InvalidText(f"The operand {reference} must be a memory reference.")
        if not self.is_declared(reference):
            raise InvalidText(f"{reference} is used but not declared.")
        first_cell = self._first_cells[reference.name]
        return first_cell._replace(offset=first_cell.offset + (reference.subscript or 0) * first_cell.width)

    def get_bits(self, cell: Cell) -> list[Bit]:
        addresses = ((cell.root, cell.offset + index) for index in range(cell.width))
        return [self._outcome_bits.get(address, address) for address in addresses]

    def is_outcome(self, bit: Bit) -> bool:
        region = self.declarations.get(bit[0])
        return region is not None and region.type_name == "BIT"

    def read_input(self, reference: syntax.Reference) -> Value:
        """Return the symbol for a cell that the program has not written. Aliases of a cell share one."""
        if not self.is_declared(reference):
            if reference.subscript is None and reference.name.lower() in _CONSTANTS:
                return _CONSTANTS[reference.name.lower()]
            raise InvalidText(f"An expression uses {reference}, which nothing defines.")
        cell = self.get_cell(reference)
        if cell not in self._inputs:
            name, index, number = self._find_value(cell) or (reference.name, reference.subscript or 0, None)
            if number is None and not self._is_user_input:
                raise InvalidText(f"An expression uses {reference}, which nothing defines.")
            symbol = {"name": get_symbol_name(self.declarations[name], index), "value": number or 0.0}
            self._inputs[cell] = Value(None if self._is_user_input else complex(number or 0.0), symbol)
        return self._inputs[cell]

    def _find_value(self, cell: Cell) -> tuple[str, int, float] | None:
        for name, numbers in self._values.items():
            first_cell = self._first_cells.get(name)
            if first_cell and first_cell._replace(offset=cell.offset) == cell:
                index, remainder = divmod(cell.offset - first_cell.offset, cell.width)
                if not remainder and 0 <= index < min(len(numbers), self.declarations[name].length):
                    return name, index, numbers[index]
        return None

    def check_real_aliases(self, used_names: Collection[str]) -> None:
        """Reject aliases that reinterpret the bits of a REAL, whose format is implementation-defined."""
        regions_by_root: dict[str, list[syntax.Declaration]] = {}
        for name, region in self.declarations.items():
            if name in used_names or region.type_name == "BIT":
                regions_by_root.setdefault(self._first_cells[name].root, []).append(region)
        for left, right in (pair for group in regions_by_root.values() for pair in combinations(group, 2)):
            distance = self._first_cells[right.name].offset - self._first_cells[left.name].offset
            is_aligned = left.type_name == right.type_name and distance % syntax.TYPE_WIDTHS["REAL"] == 0
            overlaps = -_get_size(right) < distance < _get_size(left)
            if overlaps and "REAL" in (left.type_name, right.type_name) and not is_aligned:
                feature = f"SHARING the bits of a REAL between {left.name} and {right.name}"
                raise syntax.make_unsupported_error(feature, (right if right.parent else left).line)

    def copy_aliases(self) -> list[syntax.Node]:
        """Return the final stores that copy shared bits into each BIT region that aliases them."""
        stores = []
        for region in self._bit_regions:
            for index in range(region.length if region.parent else 0):
                bits = [(region.name, index)]
                if (source := self.get_bits(self.get_cell(syntax.Reference(region.name, index)))) != bits:
                    stores.append({"kind": "store", "bits": bits, "value": {"bits": source}})
        return stores

    def get_registers(self, used_names: Collection[str]) -> list[syntax.Node]:
        return [
            {"name": name, "size": _get_size(region)}
            | ({} if region.type_name == "BIT" else {"kind": "variable"})
            for name, region in self.declarations.items()
            if region.type_name == "BIT" or name in used_names
        ]


def get_symbol_name(region: syntax.Declaration, index: int) -> str:
    return f"{region.name}[{index}]" if region.length > 1 else region.name


def _get_size(region: syntax.Declaration) -> int:
    return region.length * syntax.TYPE_WIDTHS[region.type_name]
