#include "ranking.h"

#include <stdlib.h>

#define DESCENDING(a, b)                                                                           \
    if ((a) != (b)) return (a) > (b) ? -1 : 1

static int by_vertices(const int32_t *a, const int32_t *b, int32_t size) {
    for (int32_t i = 0; i < size; i++) DESCENDING(b[i], a[i]);
    return 0;
}

/* Puts a find after all that contain it, and of equal ones that with the largest core first. */
static int containers_first(const void *left, const void *right) {
    const pcq_find *a = *(pcq_find *const *)left, *b = *(pcq_find *const *)right;
    DESCENDING(a->weight, b->weight);
    DESCENDING(a->size, b->size);
    int order = by_vertices(a->vertices, b->vertices, a->size);
    if (order) return order;
    DESCENDING(a->core_size, b->core_size);
    return by_vertices(a->vertices + a->size, b->vertices + b->size, a->core_size);
}

static int heaviest_first(const void *left, const void *right) {
    const pcq_find *a = *(pcq_find *const *)left, *b = *(pcq_find *const *)right;
    DESCENDING(a->weight, b->weight);
    return by_vertices(a->vertices, b->vertices, a->size < b->size ? a->size : b->size);
}

static bool contains(const pcq_find *outer, const pcq_find *inner) {
    int32_t matched = 0;
    for (int32_t i = 0; matched < inner->size && inner->size - matched <= outer->size - i; i++)
        matched += outer->vertices[i] == inner->vertices[matched];
    return matched == inner->size;
}

pcq_status pcq_settle(pcq_ranking *ranking, int64_t *nodes_left, int64_t floor) {
    pcq_find **finds = ranking->finds;
    size_t kept = 0, listed = 0, link_count = 1; /* link 0 ends a list */
    for (size_t i = 0; i < ranking->count; i++) link_count += (size_t)finds[i]->size;
    struct {
        pcq_find *find;
        size_t next;
    } *links = malloc(link_count * sizeof *links);
    if (!links) return PCQ_NO_MEMORY;
    link_count = 1;

    if (ranking->count) qsort(finds, ranking->count, sizeof *finds, containers_first);
    ranking->least = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        pcq_find *find = finds[i];
        bool out = *nodes_left < floor || pcq_too_light(ranking, find->root, find->weight) ||
                   (kept && contains(finds[kept - 1], find));
        /* Ties of one size cannot contain each other, so they are listed only when they end. */
        for (; listed < kept &&
               (finds[listed]->weight != find->weight || finds[listed]->size != find->size);
             listed++)
            for (int32_t m = 0; m < finds[listed]->size; m++) {
                size_t *first = &ranking->holder[finds[listed]->vertices[m]];
                links[link_count].find = finds[listed];
                links[link_count].next = *first;
                *first = link_count++;
            }
        size_t link = ranking->holder[find->vertices[find->size - 1]];
        for (; link && !out; link = links[link].next, *nodes_left -= 1 + find->size / 64)
            out = contains(links[link].find, find);
        if (out) {
            free(find);
            continue;
        }
        finds[kept++] = find;
        if (kept == (size_t)ranking->top) ranking->least = find->weight;
    }
    for (size_t i = 0; i < listed; i++)
        for (int32_t m = 0; m < finds[i]->size; m++) ranking->holder[finds[i]->vertices[m]] = 0;
    free(links);

    /* Settling again at twice the count keeps its cost in step with the search. */
    ranking->count = kept;
    size_t wanted = ranking->top < 1024 ? (size_t)ranking->top : 1024;
    ranking->capacity = 2 * (kept > wanted ? kept : wanted);
    if (!(finds = realloc(finds, ranking->capacity * sizeof *finds))) return PCQ_NO_MEMORY;
    ranking->finds = finds;
    return *nodes_left < floor ? PCQ_CUT_SHORT : PCQ_FINISHED;
}

bool pcq_report(pcq_ranking *ranking, int32_t vertex_count, pcq_result *result) {
    qsort(ranking->finds, ranking->count, sizeof *ranking->finds, heaviest_first);
    size_t count = ranking->count < (size_t)ranking->top ? ranking->count : (size_t)ranking->top;
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += (size_t)ranking->finds[i]->size;
    result->weights = calloc(count + 1, sizeof *result->weights);
    result->offsets = calloc(count + 1, sizeof *result->offsets);
    result->members = calloc(total + 1, sizeof *result->members);
    result->in_core = calloc(total + 1, sizeof *result->in_core);
    result->groups = calloc((size_t)vertex_count + 1, sizeof *result->groups);
    if (!(result->weights && result->offsets && result->members && result->in_core &&
          result->groups))
        return false;

    for (int32_t v = 0; v < vertex_count; v++) result->groups[v] = -1;
    for (int64_t at = 0, group = 0; result->count < (int64_t)count;) {
        const pcq_find *find = ranking->finds[result->count];
        bool disjoint = true;
        for (int32_t m = 0, c = 0; m < find->size; m++, at++) {
            int32_t v = find->vertices[m];
            result->members[at] = v;
            c += result->in_core[at] = c < find->core_size && find->vertices[find->size + c] == v;
            disjoint &= result->groups[v] < 0;
        }
        for (int32_t m = 0; disjoint && m < find->size; m++)
            result->groups[find->vertices[m]] = group;
        group += disjoint;
        result->weights[result->count] = find->weight;
        result->offsets[++result->count] = at;
    }
    return true;
}

void pcq_free(pcq_result *result) {
    free(result->weights);
    free(result->offsets);
    free(result->members);
    free(result->in_core);
    free(result->groups);
    *result = (pcq_result){0};
}
