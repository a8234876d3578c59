/* Neighbour lists, in memory linear in the edges. */
#ifndef PCQ_GRAPH_H
#define PCQ_GRAPH_H

#include "pseudo_cliques.h"

typedef struct {
    int32_t size;        /* of `neighbours` */
    int32_t upward_size; /* of `upward` */
    int32_t *neighbours; /* ascending, with the vertex itself */
    int32_t *upward;     /* those of higher degree: each edge stands once, and hubs have few */
} pcq_vertex;

/* `*vertices` is one block, which the caller frees. */
pcq_status pcq_link(const int64_t *edges, int64_t edge_count, int32_t vertex_count,
                    pcq_vertex **vertices);

#endif
