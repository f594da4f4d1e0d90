"""LTI 1.3 Advantage: the tool's side of launches, registration, grades and rosters."""
