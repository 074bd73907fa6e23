#include "graph.h"

enum {
    MOST_NODES = UINT16_MAX / 2, /* each is led to by two arcs at most */
    BUILT_BYTES = sizeof(wl_node) + 2 * sizeof(wl_arc),
    PLACE_BYTES = BUILT_BYTES + sizeof(wl_draft) + sizeof(uint16_t),
};

_Static_assert(WL_MAX_PATH_NODES < UINT8_MAX, "a draft can count its path");

static uint8_t *free_space(wl_model *model)
{
    return (uint8_t *)model + model->size_bytes;
}

void wl_graph_begin(wl_graph *graph, wl_model *model, size_t capacity)
{
    const size_t places = (capacity - model->size_bytes) / PLACE_BYTES;
    *graph = (wl_graph){.room = places < MOST_NODES ? places : MOST_NODES, .count = 1};
    if (places == 0) {
        graph->status = WL_GRAPH_TOO_LARGE;
        return;
    }
    graph->drafts = (wl_draft *)(free_space(model) + graph->room * BUILT_BYTES);
    graph->spare = (uint16_t *)(graph->drafts + graph->room);
    graph->drafts[0] = (wl_draft){.node.phrase = WL_NO_PHRASE};
}

static bool has_second(const wl_draft *draft)
{
    return draft->node.label == 0 && (draft->node.kind & WL_KIND_MASK) < WL_JUNCTION_ENDING;
}

static bool lacks_first(const wl_draft *draft)
{
    return draft->node.label == 0 && draft->node.kind == WL_JUNCTION_RARE;
}

/* Words that begin alike share their nodes, but no two end at the same one. */
static bool can_share(const wl_draft *draft, const wl_draft *wanted)
{
    const wl_node *node = &draft->node, *own = &wanted->node;
    if (node->label != own->label || (node->kind | WL_MAY_GO_ON) != (own->kind | WL_MAY_GO_ON)) {
        return false;
    }
    if (node->label != 0 && (node->word == 0 || own->word == 0)) {
        return true;
    }
    return node->word == own->word && node->phrase == own->phrase && node->kind == own->kind &&
           draft->second == wanted->second && draft->handicap == wanted->handicap;
}

uint16_t wl_graph_add(wl_graph *graph, wl_draft wanted)
{
    if (graph->status != WL_GRAPH_OK) {
        return 0;
    }
    wl_draft *parent = &graph->drafts[wanted.parent];
    for (uint16_t at = parent->first_child; at != 0; at = graph->drafts[at].next_sibling) {
        wl_draft *child = &graph->drafts[at];
        if (can_share(child, &wanted)) {
            child->node = wanted.node.word != 0 ? wanted.node : child->node;
            return at;
        }
    }
    const bool is_phoneme = wanted.node.label != 0;
    const wl_draft *second = has_second(&wanted) ? &graph->drafts[wanted.second] : parent;
    wanted.shortest = (uint8_t)(wl_smaller(parent->shortest, second->shortest) + is_phoneme);
    wanted.longest = (uint8_t)(wl_larger(parent->longest, second->longest) + is_phoneme);
    if (wanted.shortest > WL_MAX_PHONEMES || wanted.longest > WL_MAX_PATH_NODES) {
        graph->status = WL_GRAPH_TOO_LONG;
    } else if (graph->count == graph->room) {
        graph->status = WL_GRAPH_TOO_LARGE;
    } else {
        wanted.next_sibling = parent->first_child;
        graph->drafts[graph->count] = wanted;
        return parent->first_child = (uint16_t)graph->count++;
    }
    return 0;
}

uint16_t wl_graph_join(wl_graph *graph, uint16_t first, uint16_t second)
{
    const wl_draft junction = {.node.phrase = WL_NO_PHRASE, .parent = first, .second = second};
    return first == second ? first : wl_graph_add(graph, junction);
}

/* The arc from one of a draft's parents to it, or to what it is bypassed for. */
static wl_arc arc_into(const wl_graph *graph, size_t at, bool is_second)
{
    const wl_draft *draft = &graph->drafts[at];
    const int32_t own = is_second ? draft->handicap & WL_HANDICAP_MASK : 0;
    if (!draft->is_bypassed) {
        return (wl_arc){(uint16_t)at, draft->node.label,
                        (uint8_t)(own | (is_second ? WL_SECOND_ARC : 0))};
    }
    wl_arc arc = draft->arc;
    const int32_t sum = wl_smaller(own + (arc.handicap & WL_HANDICAP_MASK), WL_HANDICAP_MASK);
    arc.handicap = (uint8_t)(sum | (arc.handicap & WL_SECOND_ARC));
    return arc;
}

/* A plain junction that leads only to another is left out, which saves the search a path. Two ways
 * to say one command must still meet before they reach its rivals. */
static void count_arcs(wl_graph *graph)
{
    for (size_t at = graph->count - 1; at > 0; at--) {
        wl_draft *draft = &graph->drafts[at];
        draft->is_bypassed = draft->node.label == 0 && draft->node.kind == WL_JUNCTION_PLAIN &&
                             draft->arc_count == 1 && draft->arc.label == 0 &&
                             graph->drafts[draft->arc.to].node.kind != WL_JUNCTION_RIVALS;
        for (int is_second = lacks_first(draft); is_second <= has_second(draft); is_second++) {
            wl_draft *parent = &graph->drafts[is_second ? draft->second : draft->parent];
            parent->arc = arc_into(graph, at, is_second);
            parent->arc_count++;
        }
    }
}

/* From here on, first_child and next_sibling are the two ends of a draft's unwritten arcs. */
static wl_grammar write_nodes(wl_graph *graph, wl_node *nodes)
{
    wl_grammar grammar = {0};
    for (wl_draft *draft = graph->drafts; draft < graph->drafts + graph->count; draft++) {
        if (!draft->is_bypassed) {
            draft->number = (uint16_t)grammar.node_count++;
            draft->node.first_arc = draft->first_child = (uint16_t)grammar.arc_count;
            grammar.arc_count += draft->arc_count;
            draft->next_sibling = (uint16_t)grammar.arc_count;
            nodes[draft->number] = draft->node;
        }
    }
    nodes[grammar.node_count] = (wl_node){.first_arc = (uint16_t)grammar.arc_count};
    return grammar;
}

static void write_arcs(wl_graph *graph, wl_arc *arcs)
{
    for (size_t at = 1; at < graph->count; at++) {
        const wl_draft *draft = &graph->drafts[at];
        for (int is_second = lacks_first(draft); is_second <= has_second(draft); is_second++) {
            wl_draft *parent = &graph->drafts[is_second ? draft->second : draft->parent];
            wl_arc arc = arc_into(graph, at, is_second);
            arc.to = graph->drafts[arc.to].number;
            if (!parent->is_bypassed) {
                arcs[arc.label == 0 ? parent->first_child++ : --parent->next_sibling] = arc;
            }
        }
    }
}

wl_grammar wl_graph_end(wl_graph *graph, wl_model *model)
{
    count_arcs(graph);
    wl_grammar grammar = write_nodes(graph, (wl_node *)free_space(model));
    grammar.nodes_at = model->size_bytes;
    model->size_bytes += (grammar.node_count + 1) * (uint32_t)sizeof(wl_node);
    write_arcs(graph, (wl_arc *)free_space(model));
    grammar.arcs_at = model->size_bytes;
    model->size_bytes += grammar.arc_count * (uint32_t)sizeof(wl_arc);
    return grammar;
}
