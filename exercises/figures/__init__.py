"""Figures, as self-contained SVG that serves both a web page and a printed paper."""
