"""The manual. `build` writes the pages that come from the code."""
