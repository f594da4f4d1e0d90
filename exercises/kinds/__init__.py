"""One module for each kind of exercise, named after it, with a `KIND` in it. Nothing else belongs here."""
