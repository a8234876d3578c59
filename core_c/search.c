/* A core is searched under its lowest vertex, the root, so all of its pseudo-clique lies in the
 * root's neighbourhood, and the bitsets need span only that.
 *
 * Only intersections of maximal cliques can be cores, and they hold tau of some maximal clique.
 * So the search walks to each maximal clique, and from there down through its large
 * intersections with the neighbourhoods of other vertices. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "bitset.h"
#include "graph.h"
#include "ranking.h"

typedef struct {
    const double *weights;
    pcq_vertex *vertices;
    double tau;
    int64_t budget, nodes_left, examined, pruned;
    pcq_status status;
    pcq_ranking ranking;

    /* The root's neighbourhood, renumbered from 0 in the same order. */
    int32_t root;
    const int32_t *names; /* local number -> vertex */
    int32_t *places;      /* vertex -> local number + 1, or 0 */
    size_t words, room;
    word *rows;     /* each vertex's neighbours and itself; the sets below share this block */
    word *eligible; /* vertices that may be in a core */
    word *members;  /* the pseudo-clique being gathered */

    word *met; /* a cache of the cores met under this root: each slot a clique's size and a set */
    size_t slots, slots_used;
} search;

static void walk_cliques(search *s, word *frame, int core_size);

static const word *row(const search *s, size_t v) { return s->rows + v * s->words; }

/* Definition 1, as a division: multiplying by 1/tau - 1 misrounds at tau = 0.75. */
static bool overlaps(const search *s, int core_size, int clique_size) {
    return (double)core_size / clique_size >= s->tau;
}

/* Pays for a node that reads this many sets. Returns whether the search goes on. */
static bool spend(search *s, int64_t sets) {
    s->nodes_left -= 1 + sets * (int64_t)s->words / 32;
    if (s->nodes_left < 0 && !s->status) s->status = PCQ_CUT_SHORT;
    return !s->status;
}

static bool allocated(search *s, const void *block) {
    if (!block) s->status = PCQ_NO_MEMORY;
    return block;
}

/* Always summed in ascending order, so that rounding never makes a subset the heavier. */
static double weigh(const search *s, const word *set) {
    double total = 0;
    EACH_MEMBER (v, set, s->words) total += s->weights[s->names[v]];
    return total;
}

/* Observation 2: a pseudo-clique inside `reach` cannot weigh more than `reach`. */
static bool prune(search *s, const word *reach) {
    bool light = s->ranking.least > 0 && pcq_too_light(&s->ranking, s->root, weigh(s, reach));
    s->pruned += light;
    return light;
}

/* Observation 2 for each core of two, the root and one more vertex. */
static void prune_eligible(search *s) {
    if (s->ranking.least == 0) return;
    EACH_MEMBER (v, s->eligible, s->words) {
        if (!spend(s, 16) || !prune(s, row(s, v))) continue;
        drop(s->eligible, v);
        s->examined++;
    }
}

/* Settling has an allowance of its own, so that a search cut short still has a result. */
static void settle(search *s) {
    pcq_status status = pcq_settle(&s->ranking, &s->nodes_left, s->nodes_left - s->budget);
    if (status) s->status = status;
}

static void record(search *s, const word *members, const word *core) {
    double weight = weigh(s, members), least = s->ranking.least;
    if (pcq_too_light(&s->ranking, s->root, weight)) return;
    int size = count(members, s->words), core_size = count(core, s->words);
    pcq_find *find = malloc(sizeof *find + (size_t)(size + core_size) * sizeof(int32_t));
    if (!allocated(s, find)) return;
    *find = (pcq_find){weight, s->root, size, core_size};
    int32_t *next = find->vertices;
    EACH_MEMBER (v, members, s->words) *next++ = s->names[v];
    EACH_MEMBER (v, core, s->words) *next++ = s->names[v];
    s->nodes_left -= size; /* so the budget bounds memory too */
    s->ranking.finds[s->ranking.count++] = find;
    if (s->ranking.count < s->ranking.capacity) return;
    settle(s);
    if (s->ranking.least > least) prune_eligible(s);
}

/* Colours greedily: no clique in `set` has more vertices than there are colours. */
static int count_colours(const search *s, const word *set, word *scratch) {
    word *left = scratch, *fits = left + s->words;
    int colours = 0;
    for (copy(left, set, s->words); count(left, s->words); colours++) {
        copy(fits, left, s->words);
        EACH_MEMBER (v, fits, s->words) {
            if (!has(fits, v)) continue;
            drop(left, v);
            subtract(fits, fits, row(s, v), s->words);
        }
    }
    return colours;
}

/* Records the union of the maximal cliques of which `core` is at least tau.
 * `reach` is the core with its candidates, the vertices adjacent to all of it. */
static void examine(search *s, const word *core, const word *reach, word *frame) {
    size_t words = s->words;
    word *clique = frame, *candidates = clique + words, *done = candidates + words;
    copy(clique, core, words);
    subtract(candidates, reach, core, words);
    clear(done, words);
    int size = count(core, words), spare = count(candidates, words);
    if (!spend(s, 2 * spare) || prune(s, reach)) return;
    EACH_MEMBER (v, candidates, words) /* with v it is a larger core of the same cliques */
        if (count_common(row(s, v), candidates, words) == spare) return;

    if (overlaps(s, size, size + count_colours(s, candidates, done + words))) {
        record(s, reach, core); /* Observation 4: every clique among the candidates is small */
    } else {
        clear(s->members, words);
        walk_cliques(s, frame, size);
        if (!s->status) record(s, s->members, core);
    }
}

/* The core's slot, which holds the size of the smallest clique that led to it before, or 0.
 * A full cache doubles and forgets, which only repeats some work. */
static word *recall(search *s, const word *core) {
    size_t words = s->words;
    if (s->slots_used >= s->slots / 2) {
        free(s->met);
        s->slots = s->slots ? 2 * s->slots : 32;
        s->slots_used = 0;
        if (!allocated(s, s->met = calloc(s->slots * (words + 1), sizeof(word)))) return NULL;
    }
    word hash = 0;
    EACH_WORD (i, words) hash = (hash ^ hash >> 32 ^ core[i]) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    for (hash >>= 32;; hash++) {
        word *slot = s->met + (hash & (s->slots - 1)) * (words + 1);
        if (!*slot) {
            s->slots_used++;
            copy(slot + 1, core, words);
        }
        if (!memcmp(slot + 1, core, words * sizeof(word))) return slot;
    }
}

/* Examines the frame's first set, a part of a maximal clique of `clique_size`, and the cores
 * inside it. Their pseudo-cliques lie within `around`. */
static void walk_cores(search *s, word *frame, const word *around, int clique_size) {
    size_t words = s->words;
    word *core = frame, *reach = core + words, *near = reach + words, *next = near + words;
    intersect(core, core, s->eligible, words);
    int size = count(core, words);
    if (!overlaps(s, size, clique_size) || !spend(s, 1)) return;
    if (size == clique_size && !overlaps(s, size - 1, clique_size)) {
        s->examined++;
        record(s, core, core); /* too small to share a core with another clique */
        return;
    }
    word *met = recall(s, core);
    if (!met || (*met && *met <= (word)clique_size)) return;
    bool is_new = !*met;
    *met = (word)clique_size;
    s->examined++;

    if (!spend(s, count(around, words))) return;
    clear(reach, words);
    clear(near, words); /* near: the reach of all smaller cores too */
    EACH_MEMBER (v, around, words) {
        int shared = count_common(row(s, v), core, words);
        if (shared == size) add(reach, v);
        if (overlaps(s, shared, clique_size)) add(near, v);
    }
    if (prune(s, near)) return;
    if (is_new) examine(s, core, reach, next);
    EACH_MEMBER (v, near, words) {
        if (has(reach, v) || s->status) continue;
        intersect(next, core, row(s, v), words);
        walk_cores(s, next, near, clique_size);
    }
}

/* Whether no maximal clique between `clique` and `clique` + `open` is of use. */
static bool is_dead_end(const search *s, const word *clique, const word *open, int core_size) {
    size_t words = s->words;
    int size = count(clique, words);
    if (!core_size) {
        int gain = count_common(open, s->eligible, words);
        return !overlaps(s, count_common(clique, s->eligible, words) + gain, size + gain);
    }
    word news = 0, grows = 0;
    EACH_WORD (i, words) {
        news |= (clique[i] | open[i]) & ~s->members[i];
        grows |= open[i];
    }
    return !news || !overlaps(s, core_size, size + !!grows); /* Observation 3 */
}

/* Bron and Kerbosch's walk, with a pivot, to the maximal cliques that extend the frame's first set
 * by vertices of its second and by none of its third. With a `core_size` it gathers that core's
 * members; with 0 it looks for cores. */
static void walk_cliques(search *s, word *frame, int core_size) {
    size_t words = s->words, pivot = 0;
    word *clique = frame, *open = clique + words, *done = open + words, *next = done + words;
    int left = count(open, words), fewest = INT32_MAX;
    if (!spend(s, left + count(done, words))) return;
    EACH_MEMBER (v, open, words) {
        int branches = 1 + left - count_common(row(s, v), open, words);
        if (branches == 1) { /* v is in all of these cliques */
            add(clique, v);
            drop(open, v);
            left--;
            intersect(done, done, row(s, v), words);
        } else if (branches < fewest) {
            fewest = branches;
            pivot = v;
        }
    }
    if (is_dead_end(s, clique, open, core_size)) return;
    EACH_MEMBER (v, done, words) {
        int branches = left - count_common(row(s, v), open, words);
        if (!branches) return;
        if (branches < fewest) {
            fewest = branches;
            pivot = v;
        }
    }

    if (!left) { /* the clique is maximal */
        if (core_size) unite(s->members, s->members, clique, words);
        else walk_cores(s, frame, row(s, (size_t)s->places[s->root] - 1), count(clique, words));
        return;
    }
    EACH_MEMBER (v, open, words) {
        if (s->status || (v != pivot && has(row(s, pivot), v))) continue;
        drop(open, v);
        copy(next, clique, words);
        add(next, v);
        intersect(next + words, open, row(s, v), words);
        intersect(next + 2 * words, done, row(s, v), words);
        walk_cliques(s, next, core_size);
        add(done, v);
    }
}

/* A twin, such as a duplicate hit, is in the same cores, so they all belong to the lower one. */
static bool has_lower_twin(const search *s, int32_t root) {
    const pcq_vertex *own = &s->vertices[root];
    for (const int32_t *v = own->neighbours; *v < root; v++)
        if (s->vertices[*v].size == own->size &&
            !memcmp(s->vertices[*v].neighbours, own->neighbours, (size_t)own->size * sizeof *v))
            return true;
    return false;
}

static void search_root(search *s, int32_t root) {
    size_t size = (size_t)s->vertices[root].size, words = s->words = (size + 63) / 64;
    s->root = root;
    s->names = s->vertices[root].neighbours;
    s->ranking.unseen[root] = -1;
    if (!spend(s, 4 * (int64_t)size) || has_lower_twin(s, root)) return;

    /* After the rows comes the stack: three sets a level. On the way down each level adds a vertex
     * to a clique, removes one from it, or adds one again; real graphs touch only its start. */
    size_t room = (size + 2 + 3 * (3 * size + 4)) * words;
    if (room > s->room) {
        free(s->rows);
        if (!allocated(s, s->rows = malloc((s->room = room) * sizeof(word)))) return;
    }
    clear(s->rows, (size + 5) * words);
    s->eligible = s->rows + size * words;
    s->members = s->eligible + words;
    word *frame = s->members + words;

    for (size_t v = 0; v < size; v++) s->places[s->names[v]] = (int32_t)v + 1;
    for (size_t v = 0; v < size; v++) {
        const pcq_vertex *vertex = &s->vertices[s->names[v]];
        for (int32_t i = 0; i < vertex->upward_size; i++) {
            size_t u = (size_t)s->places[vertex->upward[i]];
            if (!u) continue;
            add(s->rows + v * words, u - 1);
            add(s->rows + (u - 1) * words, v);
        }
        s->nodes_left -= vertex->upward_size / 32;
        add(s->rows + v * words, v);
        add(frame + words, v);
        if (s->names[v] >= root) add(s->eligible, v);
    }
    s->slots = 0; /* empties the cache */
    prune_eligible(s);
    walk_cliques(s, frame, 0);
    for (size_t v = 0; v < size; v++) s->places[s->names[v]] = 0;
}

/* A later find can swallow two earlier ones, so the top-th weight can fall, and what was pruned
 * may count after all. Hence sweeps, until nothing unseen is heavy enough. */
static void sweep_roots(search *s, int32_t vertex_count) {
    double *unseen = s->ranking.unseen;
    for (int32_t v = 0; v < vertex_count; v++) {
        const pcq_vertex *vertex = &s->vertices[v];
        for (int32_t i = 0; i < vertex->size; i++) unseen[v] += s->weights[vertex->neighbours[i]];
        if (vertex->size == 1) unseen[v] = -1;
    }
    settle(s);
    for (bool first = true, again = true; again && !s->status; first = false) {
        again = false;
        for (int32_t v = 0; v < vertex_count && !s->status; v++) {
            if (unseen[v] >= s->ranking.least) {
                search_root(s, v);
                again = true;
            } else if (first && unseen[v] >= 0) { /* Observation 2 for the root alone */
                s->examined++;
                s->pruned++;
            }
        }
        if (again && s->status != PCQ_NO_MEMORY) settle(s);
    }
}

pcq_status pcq_search(const int64_t *edges, int64_t edge_count, const double *weights,
                      int32_t vertex_count, double tau, int32_t top, int64_t budget,
                      pcq_result *result) {
    *result = (pcq_result){0};
    double total = 0;
    for (int32_t v = 0; v < vertex_count; v++)
        if (!(weights[v] >= 0 && (total += weights[v]) <= DBL_MAX)) return PCQ_BAD_WEIGHT;

    size_t n = (size_t)vertex_count + 1;
    search s = {.weights = weights, .tau = tau, .budget = budget, .nodes_left = budget};
    s.ranking.top = top;
    s.status = pcq_link(edges, edge_count, vertex_count, &s.vertices);
    if (!s.status && allocated(&s, s.places = calloc(n, sizeof *s.places)) &&
        allocated(&s, s.ranking.unseen = calloc(n, sizeof *s.ranking.unseen)) &&
        allocated(&s, s.ranking.holder = calloc(n, sizeof *s.ranking.holder)))
        sweep_roots(&s, vertex_count);
    if (s.status <= PCQ_CUT_SHORT && !pcq_report(&s.ranking, vertex_count, result))
        s.status = PCQ_NO_MEMORY;
    result->examined = s.examined;
    result->pruned = s.pruned;

    for (size_t i = 0; i < s.ranking.count; i++) free(s.ranking.finds[i]);
    free(s.ranking.finds);
    free(s.ranking.unseen);
    free(s.ranking.holder);
    free(s.vertices);
    free(s.places);
    free(s.rows);
    free(s.met);
    return s.status;
}
