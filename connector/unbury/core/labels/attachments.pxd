from unbury.core.buffers cimport ByteView, Flag, Int, IntView
from unbury.core.labels.spans cimport Spans

cimport cython


@cython.final
cdef class Attachments:
    cdef object _terms, _words
    cdef str _text
    cdef Flag _is_english
    cdef IntView _form, _kinds, _start, _end
    cdef ByteView _joined, _is_number

    cdef Flag extend(self, Spans spans) except -1
    cdef Flag negates(self, Int token) except -1
    cdef Flag is_denied(self, Int token) except -1
    cdef str _word(self, Int token)
    cdef Int _kind(self, Int token) except -1
    cdef Int _next_kind(self, Int token) except -1
    cdef Flag _has_particle(self, Int token) except -1
    cdef (Int, Int) _with_negation(self, Int first, Int last)
