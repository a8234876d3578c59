from unbury.core.buffers cimport ByteView, CodeView, Flag, Int, IntView, KeyView

cimport cython


@cython.final
cdef class Casing:
    cdef str _text
    cdef CodeView _codes
    cdef KeyView _key
    cdef ByteView _capital
    cdef IntView _hit, _start, _end

    cdef str unshouted(self, str shown, Int first, Int last)
    cdef Flag _is_shouted(self, Int token) except -1
    cdef Flag _is_upper(self, Int token) except -1
    cdef str _in_usual_case(self, Int shouted)
    cdef str _spelling(self, Int token)
