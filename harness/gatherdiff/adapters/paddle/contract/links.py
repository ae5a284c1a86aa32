"""Where Paddle's rules are written down."""

_DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/en"

INDEXING = "https://paddlepaddle.org.cn/documentation/guides/beginner/tensor_index_cn.html"
PROMOTION = (
    "https://paddlepaddle.org.cn/documentation/docs/en/guides/advanced/auto_type_promotion_en.html"
)


def api(name: str) -> str:
    return f"{_DOCS}/api/paddle/{name.replace('.', '/')}_en.html"


def layer(name: str) -> str:
    return f"{_DOCS}/1.8/api/layers/{name}.html"
