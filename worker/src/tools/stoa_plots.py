"""A Matplotlib backend that saves each figure into $PLOTS, from where it goes into the chat.

A figure is saved once: when it is shown, when the code itself saves it, or at exit.
"""

import atexit
import itertools
import os
import weakref
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

_numbers = itertools.count(1)
_paths: weakref.WeakKeyDictionary[FigureCanvasAgg, str] = weakref.WeakKeyDictionary()


def _keep(canvas: FigureCanvasAgg) -> None:
    if canvas not in _paths:
        _paths[canvas] = os.path.join(os.environ["PLOTS"], f"figure-{next(_numbers):03}.png")
    FigureCanvasAgg.print_figure(canvas, _paths[canvas], format="png", dpi=120, bbox_inches="tight")


@atexit.register
def _keep_open_figures() -> None:
    for manager in Gcf.get_all_fig_managers():
        if isinstance(manager.canvas, FigureCanvasAgg) and manager.canvas.figure.get_axes():
            _keep(manager.canvas)


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        _keep_open_figures()

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        _keep_open_figures()
        Gcf.destroy_all()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager

    def print_figure(self, *arguments: Any, **options: Any) -> None:
        super().print_figure(*arguments, **options)
        _keep(self)
