from math import sqrt

FACTOR: int = 3


def scale_value(value: float) -> float:
    product = value * FACTOR
    return sqrt(product)


def make_options(is_reversed: bool) -> dict[str, bool]:
    return {"reverse": True} if is_reversed else {}
