/* The Top-N weighted maximal tau-pseudo-clique search of Okubo, Haraguchi and Shi (2005).
 * cffi reads this file too, without its preprocessor lines. */
#ifndef PSEUDO_CLIQUES_H
#define PSEUDO_CLIQUES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PCQ_FINISHED,
    PCQ_CUT_SHORT,  /* the budget ran out: the result holds the best found until then */
    PCQ_BAD_EDGE,   /* names a vertex that has no weight */
    PCQ_BAD_WEIGHT, /* negative, or not finite, alone or summed */
    PCQ_NO_MEMORY
} pcq_status;

typedef struct {
    int64_t count;    /* pseudo-cliques: heaviest first, ties by their members */
    double *weights;  /* one for each */
    int64_t *offsets; /* count + 1; number i lies from offsets[i] up to offsets[i + 1] in: */
    int64_t *members; /* ascending within a pseudo-clique */
    bool *in_core;    /* parallel to members */
    int64_t *groups;  /* per vertex: its place among the disjoint ones, heaviest first, or -1 */
    int64_t examined, pruned; /* cores */
} pcq_result;

/* edges:  2 * edge_count vertex numbers, in any order. Repeats and self-loops are ignored.
 * tau:    above 0 and at most 1.
 * top:    1 or more.
 * budget: the most search nodes to visit, below 2^61. A node over large sets counts as several.
 * The caller passes `result` to pcq_free, whatever the status.
 * Keeps no pointer and no state between calls, so threads may call it at once. */
pcq_status pcq_search(const int64_t *edges, int64_t edge_count, const double *weights,
                      int32_t vertex_count, double tau, int32_t top, int64_t budget,
                      pcq_result *result);

void pcq_free(pcq_result *result);

#endif
