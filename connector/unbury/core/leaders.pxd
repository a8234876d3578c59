from unbury.core.buffers cimport DoubleBuffer, Int, IntBuffer

cimport cython


@cython.final
cdef class Leaders:
    cdef IntBuffer numbers
    cdef DoubleBuffer scores
    cdef Int size

    cdef void offer(self, Int number, double score)
