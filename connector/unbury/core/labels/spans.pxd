from unbury.core.buffers cimport Flag, Int, IntBuffer, IntView

cimport cython


@cython.final
cdef class Spans:
    cdef Int size, _proposed
    cdef IntBuffer first, last, _new_first, _new_last

    cdef void start(self, IntView occurrences, Int tokens)
    cdef void propose(self, Int first, Int last)
    cdef Flag vote(self) except -1
