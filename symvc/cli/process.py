"""Process-wide settings of the `symvc` command. The Python API changes none of them."""

import os
import sys
from types import FrameType


def disable_blas_threads() -> None:
    """Keep NumPy from starting threads at import, so that workers can be forked. An existing value has priority."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def install_interrupt_hook() -> None:
    """Python discards an exception in a weak-reference callback or a finalizer, even a KeyboardInterrupt.

    The hook raises it again at the next call or return outside the callback. Sending SIGINT again would not work: its
    handler would run inside the hook, where exceptions are discarded too.
    """
    previous_hook = sys.unraisablehook

    def handle_unraisable(unraisable: sys.UnraisableHookArgs) -> None:
        if issubclass(unraisable.exc_type, KeyboardInterrupt):
            sys.setprofile(raise_interrupt)
        else:
            previous_hook(unraisable)

    def raise_interrupt(frame: FrameType, event: str, argument: object) -> None:
        if frame.f_code is not handle_unraisable.__code__:
            raise KeyboardInterrupt  # this also unsets the profile function

    sys.unraisablehook = handle_unraisable
