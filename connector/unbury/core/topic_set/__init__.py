"""Topics of a whole collection, which last while documents arrive. `api` is the entry point.

A *leaf* is the finest group of documents, and has a *prototype*: their mean direction. A *node* is
a subject, topic or sub-topic, and *owns* leaves. A *layer* is leaves that were learnt together.
Later layers lie on top, and their *gate* lets only their own documents in. A document is *free* if
no category, move or log template has taken it.
"""
