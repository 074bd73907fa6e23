/* Builds a wl_grammar node by node, in the free space after a model. */
#ifndef WL_GRAPH_H
#define WL_GRAPH_H

#include "model.h"

/* A node while its graph grows. Node 0 is the start. */
typedef struct {
    wl_node node;
    uint16_t parent;
    uint16_t second;  /* a junction's other parent, but for an ending, which has none */
    uint8_t handicap; /* of that */

    /* The builder's own. */
    uint8_t shortest, longest; /* phonemes on a path to it */
    bool is_bypassed;
    uint16_t first_child, next_sibling;
    uint16_t arc_count, number;
    wl_arc arc; /* one of those that leave it */
} wl_draft;

typedef enum { WL_GRAPH_OK, WL_GRAPH_TOO_LARGE, WL_GRAPH_TOO_LONG } wl_graph_status;

typedef struct {
    wl_draft *drafts;
    uint16_t *spare; /* `room` places, for the caller */
    size_t room, count;
    wl_graph_status status; /* the first failure, after which nothing is added */
} wl_graph;

/* Starts a graph that has only its start. `model` lies in `capacity` bytes. */
void wl_graph_begin(wl_graph *graph, wl_model *model, size_t capacity);

/* Returns the node, which is made if the graph lacks it. */
uint16_t wl_graph_add(wl_graph *graph, wl_draft wanted);

/* Returns a node at which the paths of both meet. */
uint16_t wl_graph_join(wl_graph *graph, uint16_t first, uint16_t second);

/* Appends the nodes and the arcs to the model, which has not grown since wl_graph_begin. */
wl_grammar wl_graph_end(wl_graph *graph, wl_model *model);

#endif
