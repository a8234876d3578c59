# The C types of the compiled loops. A view is read-only, and a buffer is written to.
# typings/cython/cimports/unbury/core/buffers.pyi says the same to mypy.

from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t

ctypedef Py_ssize_t Int
ctypedef uint64_t Key  # a hash, or a set of bits
ctypedef bint Flag
ctypedef float Single  # as in a matrix; a plain `float` is a double

ctypedef const Py_ssize_t[::1] IntView
ctypedef Py_ssize_t[::1] IntBuffer
ctypedef const int32_t[::1] IndexView  # of a sparse matrix
ctypedef int32_t[::1] IndexBuffer
ctypedef const uint32_t[::1] CodeView  # code points
ctypedef uint32_t[::1] CodeBuffer
ctypedef const uint64_t[::1] KeyView
ctypedef uint64_t[::1] KeyBuffer
ctypedef const uint8_t[::1] ByteView  # also of numpy's bool
ctypedef uint8_t[::1] ByteBuffer
ctypedef const float[::1] FloatView
ctypedef float[::1] FloatBuffer
ctypedef const double[::1] DoubleView
ctypedef double[::1] DoubleBuffer
ctypedef const float[:, ::1] MatrixView
ctypedef float[:, ::1] MatrixBuffer
ctypedef const int8_t[:, ::1] StepsView  # of a quantised matrix

cdef extern from *:
    int bit_count "__builtin_popcountll"(uint64_t bits) noexcept nogil
    void prefetch "__builtin_prefetch"(const void *address) noexcept nogil
