"""`run --all`: keeps a topic set for a job, and gives every matching document its topic.

`plan.py` tells a run in order. A document is selected by `scope.py`, may be sampled by
`learning.py`, and is read by `assignment.py`, which asks `taxonomy.py` for its topic and tags it.
"""
