from unbury.core.buffers cimport ByteView, CodeView, Flag, Int, IntBuffer, IntView
from unbury.core.labels.attachments cimport Attachments
from unbury.core.labels.casing cimport Casing
from unbury.core.labels.roles cimport Roles
from unbury.core.labels.spans cimport Spans

cimport cython


@cython.final
cdef class Part:
    cdef readonly str text
    cdef readonly Int first  # token, in a hit that spells it so
    cdef readonly Int size  # in tokens
    cdef readonly list terms  # its content terms
    cdef readonly list numbers  # as the year in "Office 2007"
    cdef readonly frozenset meaning  # its terms but the query's, and one for a denial
    cdef readonly Flag is_denied, names_a_thing


@cython.final
cdef class _Spelling:
    cdef str text
    cdef Int first, last, votes
    cdef Flag is_shared


@cython.final
cdef class Speller:
    cdef object _shared
    cdef Casing _casing
    cdef Attachments _attachments
    cdef Roles _roles
    cdef Spans _spans
    cdef list _banned
    cdef double _part_noun, _completion_share
    cdef str _text
    cdef CodeView _codes
    cdef Flag _is_paired, _has_cuts, _is_hebrew
    cdef IntView _term, _class, _hit, _start, _end
    cdef ByteView _content, _is_number, _in_query, _script

    cpdef Part spell(self, IntView occurrences, Int size, Flag any_spelling)
    cpdef Flag is_banned(self, Int first, Int size) except -1
    cdef Part _part(self, str text, Int first, Int last, Flag is_denied)
    cdef Part _loosely_denied(self, list[_Spelling] spellings)
    cdef Flag _is_noun_phrase(self, Int first, Int last) except -1
    cdef list _commonest_first(self, Int size)
    cdef Flag _is_spelt_so(self, Int first, Int last, _Spelling spelling) except -1
    cdef str _if_shared(self, _Spelling spelling, list[_Spelling] spellings)
    cdef str _tidied(self, str shown, Int first, Int last)
    cdef void _complete(self, IntBuffer ends, Int step)
    cdef Int _overlapping(self, Int token, Int step) except -2
