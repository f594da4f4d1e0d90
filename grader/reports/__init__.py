"""Reports on a class's mistakes and on similar answers."""
