"""Students written from the printed statements alone, and a harness that measures the marker against them.

Run `python -m tests.independent --help`. Only `harness.py` imports the product. Do not derive a student from a kind's
walk: the students are useful because they share no code and no assumption with the marker.
"""
