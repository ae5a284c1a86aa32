"""How OpenVINO is packaged."""

from gatherdiff.adapters.releases import Releases
from gatherdiff.adapters.torch import converters

RELEASES = Releases(
    module="openvino",
    distribution="openvino",
    pins={"": (converters.TORCH,)},
    # A build number, a commit and a branch follow.
    version='framework.__version__.partition("-")[0]',
    oldest="2026.5.1",
    build_variable="UV_TORCH_BACKEND",
)
