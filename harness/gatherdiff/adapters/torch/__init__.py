"""PyTorch."""

from gatherdiff.adapters.adapter import CUDA, Adapter, also_on_cuda
from gatherdiff.adapters.huge import with_huge
from gatherdiff.adapters.torch import cuda, further
from gatherdiff.adapters.torch.compiled import COMPILED_MODES
from gatherdiff.adapters.torch.contract import CONTRACT
from gatherdiff.adapters.torch.derivatives import DERIVING_MODES
from gatherdiff.adapters.torch.models import MODELS
from gatherdiff.adapters.torch.modes import MODES, OF_THE_CPU
from gatherdiff.adapters.torch.releases import RELEASES
from gatherdiff.adapters.torch.sharding import SHARDED, out_of_place
from gatherdiff.adapters.torch.spellings import SPELLINGS

ADAPTER = Adapter(
    name="torch",
    title="PyTorch",
    releases=RELEASES,
    modes={
        **also_on_cuda(MODES | COMPILED_MODES, cuda.device(CUDA)),
        **DERIVING_MODES,
        **OF_THE_CPU,
        "sharded": (SHARDED,),
    },
    spellings=(
        cuda.iota(CUDA, only_in=(CUDA,)),
        *with_huge(out_of_place((*SPELLINGS, *further.SPELLINGS)), "{x}.new_empty({shape})"),
    ),
    contract=CONTRACT,
    models=MODELS,
    dtypes=dict.fromkeys(("uint16", "uint32", "uint64"), ">=2.3")
    | dict.fromkeys(("complex64", "complex128"), ">=1.6"),
)
