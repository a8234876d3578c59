#include "graph.h"

#include <stdlib.h>

pcq_status pcq_link(const int64_t *edges, int64_t edge_count, int32_t vertex_count,
                    pcq_vertex **vertices) {
    size_t ends = 2 * (size_t)edge_count, n = (size_t)vertex_count;
    size_t bytes = (n + 1) * sizeof(pcq_vertex) + 2 * (ends + n) * sizeof(int32_t);
    pcq_vertex *all = *vertices = calloc(1, bytes);
    if (!all) return PCQ_NO_MEMORY;
    for (size_t i = 0; i < ends; i++) {
        if (edges[i] < 0 || edges[i] >= vertex_count) return PCQ_BAD_EDGE;
        all[edges[i]].size++;
    }

    /* `upward` first holds the neighbours as they come. */
    int32_t *room = (int32_t *)(all + n);
    for (int32_t v = 0; v < vertex_count; v++) {
        int32_t most = all[v].size + 1;
        all[v] = (pcq_vertex){.neighbours = room, .upward = room + most, .upward_size = 1};
        all[v].upward[0] = v;
        room += 2 * (size_t)most;
    }
    for (size_t i = 0; i < ends; i++) {
        pcq_vertex *from = &all[edges[i]];
        from->upward[from->upward_size++] = (int32_t)edges[i ^ 1];
    }

    /* Turning every edge round sorts the lists and brings repeats together. */
    for (int32_t v = 0; v < vertex_count; v++)
        for (int32_t i = 0; i < all[v].upward_size; i++) {
            pcq_vertex *to = &all[all[v].upward[i]];
            if (!to->size || to->neighbours[to->size - 1] != v) to->neighbours[to->size++] = v;
        }

    for (int32_t v = 0; v < vertex_count; v++) {
        int32_t kept = 0;
        for (int32_t i = 0; i < all[v].size; i++) {
            int32_t u = all[v].upward[kept] = all[v].neighbours[i];
            kept += all[u].size + (u > v) > all[v].size;
        }
        all[v].upward_size = kept;
    }
    return PCQ_FINISHED;
}
