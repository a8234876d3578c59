from unbury.core.buffers cimport ByteBuffer, ByteView, DoubleView, Flag, Int, IntBuffer, IntView
from unbury.core.buffers cimport MatrixBuffer

cimport cython


@cython.final
cdef class Roles:
    cdef readonly Flag is_weak, is_empty
    cdef readonly double senses, noun, verb

    cdef object _words, _usage
    cdef list _foreign
    cdef frozenset _never_foreign
    cdef MatrixBuffer _usages
    cdef ByteBuffer _has_usage
    cdef IntView _entry, _term, _form
    cdef IntBuffer _example
    cdef ByteView _is_name, _is_bound
    cdef DoubleView _capitals

    cpdef void of_token(self, Int token)
    cpdef void of_term(self, Int term)
    cdef void _of_form(self, Int form)
    cdef void _look_up(self, Int form)
