/* The heaviest pseudo-cliques found so far, and what may still be missing among them. */
#ifndef PCQ_RANKING_H
#define PCQ_RANKING_H

#include <stddef.h>

#include "pseudo_cliques.h"

typedef struct {
    double weight;
    int32_t root, size, core_size;
    int32_t vertices[]; /* the members, then the core, both ascending */
} pcq_find;

typedef struct {
    int32_t top;
    double least;   /* the top-th weight at the last settling; 0 while there are fewer */
    double *unseen; /* per root: the most that a find passed over there can weigh, or -1 */
    pcq_find **finds;
    size_t count, capacity; /* settle when full */
    size_t *holder;         /* per vertex, while settling: the start of its list of finds */
} pcq_ranking;

/* Whether finds of at most this weight can be passed over for now. Remembers that they were. */
static inline bool pcq_too_light(pcq_ranking *ranking, int32_t root, double weight) {
    if (weight >= ranking->least) return false;
    if (weight > ranking->unseen[root]) ranking->unseen[root] = weight;
    return true;
}

/* Drops the finds that lie inside another or below the top, moves `least`, and makes room.
 * Draws on `*nodes_left`, and drops the lightest finds unchecked once that is below `floor`. */
pcq_status pcq_settle(pcq_ranking *ranking, int64_t *nodes_left, int64_t floor);

/* Writes out a settled ranking. Returns false if memory ran out. */
bool pcq_report(pcq_ranking *ranking, int32_t vertex_count, pcq_result *result);

#endif
