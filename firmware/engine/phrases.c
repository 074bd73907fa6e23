#include "phrases.h"

#include <stdbool.h>
#include <string.h>

/* What is known of a node while its graph grows. */
typedef struct {
    uint16_t first_child, next_sibling;
    uint16_t shortest, longest; /* phonemes on a path to it */
} note;

typedef struct {
    wl_model *model;
    size_t capacity;
    const uint8_t *list;
    size_t list_bytes;
    const wl_selection *only;
    int status; /* the first failure, after which nothing is added */
    uint32_t
        texts[WL_MAX_PHRASES]; /* where the words of each phrase's graph start in the model's */

    /* The graph in hand. Each array has `room` places. */
    wl_node *nodes;
    wl_ending *endings;
    note *notes;
    uint16_t *item_nodes; /* the node at which each item ends */
    size_t room, node_count, ending_count;
    size_t phrase; /* the first of the name in hand */
} compiler;

static bool require(compiler *state, bool holds, int failure)
{
    if (!holds && state->status == WL_PHRASES_OK) {
        state->status = failure;
    }
    return state->status == WL_PHRASES_OK;
}

/* Returns text or sounds, which the list's last zeros end if nothing does before. */
static const void *string_at(compiler *state, size_t offset)
{
    const size_t last = state->list_bytes - 4;
    return state->list + (require(state, offset <= last, WL_PHRASES_INVALID) ? offset : last);
}

static const void *table_at(compiler *state, size_t offset, size_t bytes)
{
    const bool fits = offset % 4 == 0 && offset + bytes <= state->list_bytes;
    return require(state, fits, WL_PHRASES_INVALID) ? state->list + offset : NULL;
}

static const wl_listed_phrase *listed(const compiler *state, size_t index)
{
    const wl_phrase_list *list = (const wl_phrase_list *)state->list;
    return (const wl_listed_phrase *)(state->list + list->phrases_at) + index;
}

static size_t texts_offset(const compiler *state, const wl_listed_phrase *phrase)
{
    const wl_listed_graph *graph = (const wl_listed_graph *)(state->list + phrase->graph_at);
    return phrase->graph_at + sizeof *graph + graph->item_count * sizeof(wl_item);
}

/* Returns NULL unless the graph, its items and its texts lie within the list. */
static const wl_listed_graph *graph_of(compiler *state, const wl_listed_phrase *phrase)
{
    const wl_listed_graph *graph = table_at(state, phrase->graph_at, sizeof *graph);
    return graph && table_at(state, texts_offset(state, phrase), graph->text_bytes) ? graph : NULL;
}

static bool is_renamed(const compiler *state, const wl_listed_phrase *phrase)
{
    return state->only && state->only->name && state->only->position == phrase->position;
}

static const uint8_t *name_sounds(compiler *state, const wl_listed_phrase *phrase)
{
    return is_renamed(state, phrase) ? state->only->sounds : string_at(state, phrase->sounds_at);
}

/* Words that begin alike share their nodes, but no two end at the same one. */
static bool can_share(const wl_node *node, const wl_node *wanted)
{
    if (node->label != wanted->label || node->kind != wanted->kind ||
        node->begins_word != wanted->begins_word) {
        return false;
    }
    const bool is_same = node->other == wanted->other && node->value == wanted->value;
    return is_same || (node->label != 0 && (node->other == 0 || wanted->other == 0));
}

/* Returns the node, which is made if the graph lacks it. */
static uint16_t add(compiler *state, wl_node wanted)
{
    note *above = &state->notes[wanted.parent];
    for (uint16_t at = above->first_child; at != 0; at = state->notes[at].next_sibling) {
        if (can_share(&state->nodes[at], &wanted)) {
            state->nodes[at] = wanted.other != 0 ? wanted : state->nodes[at];
            return at;
        }
    }
    const bool is_phoneme = wanted.label != 0;
    const note *beside = is_phoneme ? above : &state->notes[wanted.other];
    const note made = {
        .next_sibling = above->first_child,
        .shortest = (uint16_t)(wl_smaller(above->shortest, beside->shortest) + is_phoneme),
        .longest = (uint16_t)(wl_larger(above->longest, beside->longest) + is_phoneme),
    };
    if (!require(state, wanted.label < state->model->label_count, WL_PHRASES_INVALID) ||
        !require(state, state->node_count < state->room, WL_PHRASES_TOO_LARGE) ||
        !require(state, made.shortest <= WL_MAX_PHONEMES && made.longest <= WL_MAX_PATH_NODES,
                 WL_PHRASES_TOO_LONG + (int)state->phrase)) {
        return 0;
    }
    const uint16_t at = (uint16_t)state->node_count++;
    state->nodes[at] = wanted;
    state->notes[at] = made;
    above->first_child = at;
    return at;
}

static uint16_t join(compiler *state, uint16_t first, uint16_t second)
{
    return first == second ? first : add(state, (wl_node){.parent = first, .other = second});
}

/* Adds a word after `last.parent`, and returns the node at which any of its pronunciations has
 * ended. `last` gives the rest of each one's last node. A doubled phoneme is spoken once. */
static uint16_t add_word(compiler *state, const uint8_t *sounds, wl_node last)
{
    uint16_t joined = last.parent;
    for (; *sounds != 0 && state->status == WL_PHRASES_OK; sounds++) {
        uint16_t at = last.parent;
        for (; *sounds != 0; sounds++) {
            if (sounds[1] != *sounds) {
                wl_node node =
                    sounds[1] ? (wl_node){.kind = last.kind, .value = WL_NO_PHRASE} : last;
                node.parent = at;
                node.label = *sounds;
                node.begins_word = at == last.parent;
                at = add(state, node);
            }
        }
        joined = joined == last.parent ? at : join(state, joined, at);
    }
    return joined;
}

/* Returns the index of one of the commands of the name in hand, or WL_NO_PHRASE. */
static uint8_t phrase_numbered(const compiler *state, uint8_t number)
{
    const wl_listed_phrase *first = listed(state, state->phrase);
    for (size_t index = 0; index < state->model->phrase_count; index++) {
        const wl_listed_phrase *one = listed(state, index);
        if (one->number == number && one->position == first->position &&
            one->sounds_at == first->sounds_at && one->graph_at == first->graph_at) {
            return (uint8_t)index;
        }
    }
    return WL_NO_PHRASE;
}

static uint16_t add_second_names(compiler *state, wl_node last)
{
    const wl_listed_phrase *own = listed(state, state->phrase);
    uint16_t joined = add_word(state, name_sounds(state, own), last);
    for (size_t index = 0; index < state->model->phrase_count; index++) {
        const wl_listed_phrase *other = listed(state, index);
        if (other->number == 0 && other->position != own->position) {
            joined = join(state, joined, add_word(state, name_sounds(state, other), last));
        }
    }
    return joined;
}

/* Returns the node at which the item ends. `count` items have gone before it, with the start. */
static uint16_t add_item(compiler *state, const wl_item *item, size_t count)
{
    const bool is_junction = item->kind >= WL_ITEM_JOIN && item->kind <= WL_ITEM_FILLER;
    if (!require(state, item->parent < count && (!is_junction || item->other < count),
                 WL_PHRASES_INVALID)) {
        return 0;
    }
    const wl_listed_phrase *phrase = listed(state, state->phrase);
    const size_t sounds_at = texts_offset(state, phrase) + item->other;
    wl_node node = {state->item_nodes[item->parent], 0, 0, WL_PART_EXTRA, WL_NO_PHRASE, false};
    if (is_junction) {
        node.other = state->item_nodes[item->other];
        node.kind = (uint8_t)(item->kind - WL_ITEM_JOIN);
        node.value = item->value;
        return add(state, node);
    }
    switch (item->kind) {
    case WL_ITEM_NAME:
        node.kind = WL_PART_NAME;
        return add_word(state, name_sounds(state, phrase), node);
    case WL_ITEM_WORD:
        node.kind = WL_PART_WORDING;
        node.other = (uint16_t)(state->texts[state->phrase] + item->text);
        node.value = phrase_numbered(state, item->value);
        return add_word(state, string_at(state, sounds_at), node);
    case WL_ITEM_EXTRA:
        return add_word(state, string_at(state, sounds_at), node);
    case WL_ITEM_SECOND_NAME:
        return add_second_names(state, node);
    default:
        if (require(state, state->ending_count < state->room, WL_PHRASES_TOO_LARGE)) {
            state->endings[state->ending_count++] = (wl_ending){
                node.parent, (uint8_t)state->phrase, item->value, item->other != 0, {0}};
        }
        return node.parent;
    }
}

_Static_assert(WL_ITEM_RIVALS - WL_ITEM_JOIN == WL_JUNCTION_RIVALS &&
                   WL_ITEM_FILLER - WL_ITEM_JOIN == WL_JUNCTION_FILLER,
               "items and junctions are in one order");

static void add_sentences(compiler *state, size_t phrase)
{
    const wl_listed_graph *graph = graph_of(state, listed(state, phrase));
    if (!graph || !require(state, graph->item_count < state->room, WL_PHRASES_TOO_LARGE)) {
        return;
    }
    state->phrase = phrase;
    state->item_nodes[0] = 0;
    for (size_t i = 0; i < graph->item_count && state->status == WL_PHRASES_OK; i++) {
        state->item_nodes[i + 1] = add_item(state, (const wl_item *)(graph + 1) + i, i + 1);
    }
}

static void *free_space(const compiler *state)
{
    return (uint8_t *)state->model + state->model->size_bytes;
}

/* Makes the next bytes part of the model, and returns whether they fit. */
static bool claim(compiler *state, size_t bytes)
{
    if (!require(state, bytes <= state->capacity - state->model->size_bytes,
                 WL_PHRASES_TOO_LARGE)) {
        return false;
    }
    state->model->size_bytes += (uint32_t)bytes;
    return true;
}

/* Divides the free space, with the nodes first, and puts the start node there. */
static bool begin_graph(compiler *state)
{
    enum { PLACE_BYTES = sizeof(wl_node) + sizeof(wl_ending) + sizeof(note) + sizeof(uint16_t) };
    const size_t spare = state->capacity - state->model->size_bytes;
    if (!require(state, spare >= PLACE_BYTES, WL_PHRASES_TOO_LARGE)) {
        return false;
    }
    state->room = spare / PLACE_BYTES < UINT16_MAX ? spare / PLACE_BYTES : UINT16_MAX;
    state->nodes = free_space(state);
    state->endings = (wl_ending *)(state->nodes + state->room);
    state->notes = (note *)(state->endings + state->room);
    state->item_nodes = (uint16_t *)(state->notes + state->room);
    state->nodes[0] = (wl_node){0};
    state->notes[0] = (note){0};
    state->node_count = 1;
    state->ending_count = 0;
    return true;
}

/* A graph that is not wanted is made all the same, so that a fault in it shows at once. */
static void add_graph(compiler *state, size_t position)
{
    wl_grammar *grammar = &state->model->grammars[position];
    *grammar = (wl_grammar){0};
    if (!begin_graph(state)) {
        return;
    }
    for (size_t i = 0; i < state->model->phrase_count; i++) {
        if (listed(state, i)->position == position && listed(state, i)->number == 0) {
            add_sentences(state, i);
        }
    }
    if (!state->only || state->only->position == position) {
        const size_t ending_bytes = state->ending_count * sizeof(wl_ending);
        grammar->node_count = (uint32_t)state->node_count;
        grammar->nodes_at = state->model->size_bytes;
        claim(state, state->node_count * sizeof(wl_node));
        memmove(free_space(state), state->endings, ending_bytes);
        grammar->ending_count = (uint32_t)state->ending_count;
        grammar->endings_at = state->model->size_bytes;
        claim(state, ending_bytes);
    }
}

static wl_phrase phrase_of(compiler *state, const wl_listed_phrase *own)
{
    const bool renamed = is_renamed(state, own);
    wl_phrase phrase = {
        .threshold = own->threshold,
        .name_offset = renamed ? state->only->name_offset : own->name_offset,
        .position = own->position,
        .action = own->action,
        .head = renamed ? WL_NO_HEAD : own->head,
        .head_may_lower = own->head_may_lower,
    };
    wl_append(phrase.text, WL_TEXT_BYTES,
              renamed ? state->only->name : string_at(state, own->name_at));
    phrase.name_bytes = (uint8_t)strlen(phrase.text);
    wl_append(phrase.text, WL_TEXT_BYTES, string_at(state, own->wording_at));
    wl_append(phrase.command, WL_COMMAND_BYTES, string_at(state, own->command_at));
    return phrase;
}

/* Copies the words of a phrase's graph, unless an earlier phrase has the same graph. */
static void add_texts(compiler *state, size_t index)
{
    const wl_listed_phrase *own = listed(state, index);
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (listed(state, earlier)->graph_at == own->graph_at) {
            state->texts[index] = state->texts[earlier];
            return;
        }
    }
    const wl_listed_graph *graph = graph_of(state, own);
    void *texts = free_space(state);
    state->texts[index] = state->model->size_bytes - state->model->texts_at;
    if (graph && require(state, graph->text_bytes % 4 == 0, WL_PHRASES_INVALID) &&
        claim(state, graph->text_bytes)) {
        memcpy(texts, state->list + texts_offset(state, own), graph->text_bytes);
    }
}

static void add_phrases(compiler *state)
{
    wl_model *model = state->model;
    wl_phrase *phrases = free_space(state);
    model->phrases_at = model->size_bytes;
    if (!claim(state, model->phrase_count * sizeof(wl_phrase) + 4)) {
        return;
    }
    model->texts_at = model->size_bytes - 4; /* an empty one comes first */
    memset(phrases + model->phrase_count, 0, 4);
    for (size_t i = 0; i < model->phrase_count; i++) {
        phrases[i] = phrase_of(state, listed(state, i));
        add_texts(state, i);
    }
    model->text_bytes = model->size_bytes - model->texts_at;
    require(state, model->text_bytes <= UINT16_MAX, WL_PHRASES_TOO_LARGE);
}

static bool has_valid_header(compiler *state)
{
    const size_t size = state->list_bytes;
    const wl_phrase_list *list = (const wl_phrase_list *)state->list;
    return size >= sizeof *list && size % 4 == 0 &&
           memcmp(state->list + size - 4, "\0\0\0", 4) == 0 &&
           list->phrase_count <= WL_MAX_PHRASES &&
           table_at(state, list->phrases_at, list->phrase_count * sizeof(wl_listed_phrase));
}

int wl_phrases_compile(wl_model *model, size_t capacity, const void *list, size_t list_bytes,
                       const wl_selection *only)
{
    compiler state = {
        .model = model, .capacity = capacity, .list = list, .list_bytes = list_bytes, .only = only};
    if (!has_valid_header(&state)) {
        return WL_PHRASES_INVALID;
    }
    if (capacity < model->size_bytes) {
        return WL_PHRASES_TOO_LARGE;
    }
    model->phrase_count = ((const wl_phrase_list *)list)->phrase_count;
    add_phrases(&state);
    for (size_t position = 0; position < WL_MAX_POSITIONS; position++) {
        add_graph(&state, position);
    }
    require(&state, state.status != WL_PHRASES_OK || wl_model_has_valid_phrases(model),
            WL_PHRASES_INVALID);
    return state.status;
}
