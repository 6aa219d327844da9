"""Savings at start-up that change the whole process, so only the command line may make them."""

import gc
import os

_UNUSED = {"f2py", "testing", "ma", "polynomial"}


def tune_interpreter() -> None:
    # Nothing here multiplies large matrices, and idle BLAS threads spin while NumPy and SciPy load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # the search reads every package's metadata
    gc.set_threshold(200_000, 50, 100)  # imports make many objects and no garbage


def keep_numpy_lazy() -> None:
    """SciPy copies every name that NumPy lists, which loads its Fortran parser and test tools.

    Unlisted, they still load when they are used.
    """
    import numpy

    listed = sorted(set(dir(numpy)) - _UNUSED)
    vars(numpy).update(__all__=sorted(set(numpy.__all__) - _UNUSED), __dir__=lambda: listed)
