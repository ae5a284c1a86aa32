"""How Paddle is packaged."""

from gatherdiff.adapters.releases import Releases

RELEASES = Releases(
    module="paddle",
    distribution="paddlepaddle",
    oldest="1.8.5",
    nightly_index="https://www.paddlepaddle.org.cn/packages/nightly/cpu/",
    pins={
        # Paddle imports setuptools without declaring it.
        ">=2": ("setuptools",),
        "<2.5": ("protobuf<3.21", "numpy<1.24"),
        "<3": ("numpy<2",),
    },
)
