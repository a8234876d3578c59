from unbury.core.buffers cimport ByteView, Int, IntBuffer, IntView, KeyBuffer, KeyView
from unbury.core.leaders cimport Leaders

cimport cython


@cython.final
cdef class Context:
    cdef IntView bounds, form, term_of, list_df
    cdef ByteView content, is_name
    cdef KeyView keys
    cdef object texts
    cdef double least_share, least_lift

    cdef readonly Int read  # members
    cdef readonly double lead  # of all the words
    cdef Leaders best  # the words, as terms, with their leads
    cdef Int held
    cdef IntBuffer held_forms
    cdef IntBuffer uses  # for each form
    cdef IntBuffer usual_form  # for each term
    cdef KeyBuffer holders  # for each term, a bit for each member read

    cdef void _forget(self)
    cdef void _count(self, Int hit, Int place)
    cdef void _choose(self, Int size)
    cdef double _share(self, Int term) except -1
