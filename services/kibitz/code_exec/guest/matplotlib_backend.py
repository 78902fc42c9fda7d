"""Named by `MPLBACKEND`, so that only code which plots pays for importing matplotlib."""

from matplotlib.backends.backend_agg import FigureCanvasAgg as FigureCanvas

from .plots import show

__all__ = ["FigureCanvas", "show"]
