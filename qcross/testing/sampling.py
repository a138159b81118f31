"""The division of a random check's circuits into stages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

from qcross.program import Program
from qcross.testing.batches import Batch
from qcross.testing.generation import MAX_CORPUS_QUBITS, CorpusBatch, GeneratedBatch
from qcross.testing.inputs import GateSet, RandomBatch

_FLAT_BATCH_SIZE = 100
_GENERATED_BATCH_SIZE = 50


@dataclass(frozen=True)
class SamplingPlan:
    """With `uses_generators`, a quarter of the samples are gate lists, a quarter are general and half are focused."""

    gate_set: GateSet
    lengths: range
    seed: int
    samples: int
    uses_generators: bool
    corpus: tuple[Program, ...]

    @cached_property
    def _whole_programs(self) -> list[Program]:
        return [program for program in self.corpus if program.num_qubits <= MAX_CORPUS_QUBITS]

    @property
    def total_count(self) -> int:
        return self.samples + len(self._whole_programs)

    def iter_stages(
        self, platform_name: str | None, rewritten_gates: Mapping[str, int]
    ) -> Iterator[Iterator[Batch]]:
        """Yield the batches of each stage. The caller updates `rewritten_gates` before it requests the next stage."""
        flat_count = (self.samples + 3) // 4 if self.uses_generators else self.samples
        focused_count = self.samples // 2 if self.uses_generators else 0
        general_count = self.samples - flat_count - focused_count
        gate_set, lengths, seed = self.gate_set, self.lengths, self.seed
        yield (
            RandomBatch(gate_set, lengths, seed, index, size, self.uses_generators)
            for index, size in enumerate(_iter_sizes(flat_count, _FLAT_BATCH_SIZE))
        )
        yield map(CorpusBatch, batched(self._whole_programs, _GENERATED_BATCH_SIZE))
        yield (
            GeneratedBatch(platform_name, gate_set, lengths, seed, 2 * index, size, self.corpus)
            for index, size in enumerate(_iter_sizes(general_count, _GENERATED_BATCH_SIZE))
        )
        target_gates = dict(rewritten_gates) or dict.fromkeys(gate_set.gates, 1)
        yield (
            GeneratedBatch(platform_name, gate_set, lengths, seed, 2 * index + 1, size, (), target_gates)
            for index, size in enumerate(_iter_sizes(focused_count, _GENERATED_BATCH_SIZE))
        )


def _iter_sizes(total_count: int, batch_size: int) -> Iterator[int]:
    return (min(batch_size, total_count - start) for start in range(0, total_count, batch_size))
