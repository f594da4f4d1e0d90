"""Reading and writing tables: data sets, rosters, marks and typed answers."""
