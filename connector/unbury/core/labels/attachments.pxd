from unbury.core.buffers cimport ByteView, Flag, Int, IntView
from unbury.core.labels.spans cimport Spans

cimport cython


@cython.final
cdef class Attachments:
    cdef object _terms, _words
    cdef str _text
    cdef readonly object negating_hits
    cdef dict cores
    cdef set _unspaced
    cdef Flag _is_english
    cdef IntView _form, _kinds, _start, _end
    cdef ByteView _joined, _is_number, _script

    cdef Flag extend(self, Spans spans) except -1
    cdef Flag negates(self, Int token) except -1
    cdef Flag is_denied(self, Int token) except -1
    cdef object _find_negating_hits(self, IntView bounds)
    cdef str _word(self, Int token)
    cdef str _pair(self, Int token)
    cdef Int _kind(self, Int token) except -1
    cdef Int _next_kind(self, Int token) except -1
    cdef Flag _has_particle(self, Int token) except -1
    cdef (Int, Int) _with_negation(self, Int first, Int last)
    cdef Int _late_negation(self, Int last) except -2
    cdef Int _early_negation(self, Int first, Flag is_closed) except -2
    cdef (Int, Int) _with_unspaced_negation(self, Int first, Int last)
