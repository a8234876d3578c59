/* Sets of small numbers, `words` machine words long. */
#ifndef PCQ_BITSET_H
#define PCQ_BITSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t word;

#define EACH_WORD(i, words) for (size_t i = 0; i < (words); i++)

/* Ascending. The body may remove v from the set, but cannot `break`. */
#define EACH_MEMBER(v, set, words)                                                                 \
    EACH_WORD (at_##v, words)                                                                      \
        for (word v, rest_##v = (set)[at_##v];                                                     \
             rest_##v && (v = at_##v * 64 + (word)__builtin_ctzll(rest_##v), true);                \
             rest_##v &= rest_##v - 1)

static inline bool has(const word *set, size_t v) { return set[v / 64] >> v % 64 & 1; }
static inline void add(word *set, size_t v) { set[v / 64] |= (word)1 << v % 64; }
static inline void drop(word *set, size_t v) { set[v / 64] &= ~((word)1 << v % 64); }

/* Spelt out, because the builtin is a function call on a plain x86-64. */
static inline int ones(word w) {
    w -= w >> 1 & 0x5555555555555555;
    w = (w & 0x3333333333333333) + (w >> 2 & 0x3333333333333333);
    return (int)(((w + (w >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56);
}

static inline int count_common(const word *a, const word *b, size_t words) {
    int total = 0;
    EACH_WORD (i, words) total += ones(a[i] & b[i]);
    return total;
}

static inline int count(const word *set, size_t words) { return count_common(set, set, words); }

static inline void clear(word *set, size_t words) {
    EACH_WORD (i, words) set[i] = 0;
}

static inline void copy(word *into, const word *set, size_t words) {
    EACH_WORD (i, words) into[i] = set[i];
}

static inline void unite(word *into, const word *a, const word *b, size_t words) {
    EACH_WORD (i, words) into[i] = a[i] | b[i];
}

static inline void subtract(word *into, const word *a, const word *b, size_t words) {
    EACH_WORD (i, words) into[i] = a[i] & ~b[i];
}

static inline void intersect(word *into, const word *a, const word *b, size_t words) {
    EACH_WORD (i, words) into[i] = a[i] & b[i];
}

#endif
