"""Where Paddle's rules are written down."""

_DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en"

INDEXING = "https://paddlepaddle.org.cn/documentation/guides/beginner/tensor_index_cn.html"
PROMOTION = (
    "https://paddlepaddle.org.cn/documentation/docs/en/guides/advanced/auto_type_promotion_en.html"
)
# Its author explains that a 0-d tensor is meant to promote as a scalar does.
ZERO_D_PROMOTION = "https://github.com/PaddlePaddle/Paddle/pull/66999"
FLUID_OPERATORS = "https://github.com/PaddlePaddle/Paddle/blob/v1.8.5/python/paddle/fluid/dygraph/math_op_patch.py"
FULL_KERNEL = (
    "https://github.com/PaddlePaddle/Paddle/blob/01e3d7c7b70bd851621f0f50b3169680c815b59f"
    "/paddle/phi/kernels/cpu/full_kernel.cc"
)

_DOCSTRINGS = (
    "https://github.com/PaddlePaddle/Paddle/blob/a73bb001aaeca0491f8dd7d2497597558b6be48e"
    "/python/paddle/tensor/manipulation.py"
)
_IN_CHINESE = "https://paddlepaddle.org.cn/documentation/docs/zh"


def _page_source(name: str, commit: str = "008460322127b3dfc086181ce5f8920225c6be7e") -> str:
    return f"https://github.com/PaddlePaddle/docs/blob/{commit}/docs/api/paddle/{name}_cn.rst"


# The functions whose rules were checked against something other than the English page.
_ELSEWHERE = {
    "gather": _DOCSTRINGS,
    "scatter": _DOCSTRINGS,
    "put_along_axis": f"{_IN_CHINESE}/api/paddle/put_along_axis_cn.html",
    "flip": _page_source("flip", "0ac2b02608e56658c909c47c9bd514282fe93e92"),
    "index_add": _page_source("index_add", "05b1ba582e7d572d706f51a3e2049612112308c4"),
    "less_than": _page_source("less_than", "008ef26135815f65ef78251205d6ae7299a27be8"),
    "shape": _page_source("shape", "1798eaa6d61c9323305ae1d96f5ea3d293019319"),
    **{
        name: _page_source(name)
        for name in ("add", "subtract", "multiply", "masked_select", "reshape", "squeeze")
    },
}


def api(name: str) -> str:
    return _ELSEWHERE.get(name, f"{_DOCS}/api/paddle/{name.replace('.', '/')}_en.html")


def python(module: str) -> str:
    return f"https://github.com/PaddlePaddle/Paddle/blob/v3.3.1/python/paddle/{module}.py"


def layer(name: str) -> str:
    return f"{_IN_CHINESE}/2.4/api/paddle/fluid/layers/{name}_cn.html"
