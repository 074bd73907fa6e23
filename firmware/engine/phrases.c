#include "phrases.h"

#include <stdbool.h>
#include <string.h>

#include "graph.h"

typedef struct {
    wl_model *model;
    size_t capacity;
    const uint8_t *list;
    size_t list_bytes;
    const wl_selection *only;
    int status;     /* the first failure, after which nothing is added */
    wl_graph graph; /* in hand, whose spare places hold the node at which each item ends */
    size_t phrase;  /* the first of the name in hand */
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
    const bool fits =
        offset % 4 == 0 && offset <= state->list_bytes && bytes <= state->list_bytes - offset;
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
    const size_t bytes = graph ? graph->item_count * sizeof(wl_item) + graph->text_bytes : 0;
    return table_at(state, phrase->graph_at, sizeof *graph + bytes) ? graph : NULL;
}

static bool is_renamed(const compiler *state, const wl_listed_phrase *phrase)
{
    return state->only && state->only->name && state->only->position == phrase->position;
}

static const uint8_t *name_sounds(compiler *state, const wl_listed_phrase *phrase)
{
    return is_renamed(state, phrase) ? state->only->sounds : string_at(state, phrase->sounds_at);
}

/* Adds a word after `parent`, and returns the node at which any of its pronunciations has ended.
 * `last` gives the rest of each one's last node. A doubled phoneme is spoken once. */
static uint16_t add_word(compiler *state, uint16_t parent, const uint8_t *sounds, wl_node last)
{
    const wl_node inner = {.phrase = WL_NO_PHRASE, .kind = last.kind & WL_KIND_MASK};
    uint16_t joined = parent;
    for (; *sounds != 0; sounds++) {
        uint16_t at = parent;
        for (; *sounds != 0; sounds++) {
            if (require(state, *sounds < state->model->label_count, WL_PHRASES_INVALID) &&
                sounds[1] != *sounds) {
                wl_node node = sounds[1] ? inner : last;
                node.label = *sounds;
                node.kind |= at == parent ? WL_BEGINS_WORD : 0;
                at = wl_graph_add(&state->graph, (wl_draft){.node = node, .parent = at});
            }
        }
        joined = joined == parent ? at : wl_graph_join(&state->graph, joined, at);
    }
    return joined;
}

/* Returns the index of one of the commands of the name in hand, or WL_NO_PHRASE. */
static uint16_t phrase_numbered(const compiler *state, uint16_t number)
{
    const wl_listed_phrase *first = listed(state, state->phrase);
    for (size_t index = 0; number != WL_NO_PHRASE && index < state->model->phrase_count; index++) {
        const wl_listed_phrase *one = listed(state, index);
        if (one->number == number && one->position == first->position &&
            one->sounds_at == first->sounds_at && one->graph_at == first->graph_at) {
            return (uint16_t)index;
        }
    }
    return WL_NO_PHRASE;
}

static uint16_t add_second_names(compiler *state, uint16_t parent, wl_node last)
{
    const wl_listed_phrase *own = listed(state, state->phrase);
    uint16_t joined = add_word(state, parent, name_sounds(state, own), last);
    for (size_t index = 0; index < state->model->phrase_count; index++) {
        const wl_listed_phrase *other = listed(state, index);
        if (other->number == 0 && other->position != own->position) {
            const uint16_t end = add_word(state, parent, name_sounds(state, other), last);
            joined = wl_graph_join(&state->graph, joined, end);
        }
    }
    return joined;
}

/* Adds an item that has a wl_word. */
static uint16_t add_spelt(compiler *state, uint16_t parent, const wl_item *item, wl_part part)
{
    const size_t texts_at = texts_offset(state, listed(state, state->phrase));
    wl_word word;
    if (!require(state, texts_at + item->other + sizeof word <= state->list_bytes,
                 WL_PHRASES_INVALID)) {
        return 0;
    }
    memcpy(&word, state->list + texts_at + item->other, sizeof word);
    const wl_node last = {
        .word = (uint16_t)(wl_model_phrases(state->model)[state->phrase].words_at + item->other),
        .phrase = phrase_numbered(state, word.command),
        .kind = (uint8_t)(part | (item->value & WL_MAY_GO_ON)),
    };
    return add_word(state, parent, string_at(state, texts_at + word.sounds_at), last);
}

_Static_assert(WL_ITEM_RIVALS - WL_ITEM_JOIN == WL_JUNCTION_RIVALS &&
                   WL_ITEM_FILLER - WL_ITEM_JOIN == WL_JUNCTION_FILLER &&
                   WL_ITEM_RARE - WL_ITEM_JOIN == WL_JUNCTION_RARE,
               "items and junctions are in one order");

/* Returns the node at which the item ends. `count` items have gone before it, with the start. */
static uint16_t add_item(compiler *state, const wl_item *item, size_t count)
{
    const bool is_junction = item->kind >= WL_ITEM_JOIN && item->kind < WL_ITEM_ENDING;
    if (!require(state, item->parent < count && (!is_junction || item->other < count),
                 WL_PHRASES_INVALID)) {
        return 0;
    }
    const wl_listed_phrase *phrase = listed(state, state->phrase);
    const size_t sounds_at = texts_offset(state, phrase) + item->other;
    const uint16_t parent = state->graph.spare[item->parent];
    wl_draft junction = {.node.phrase = WL_NO_PHRASE, .parent = parent};
    const wl_node extra = {.phrase = WL_NO_PHRASE, .kind = WL_PART_EXTRA};
    switch (item->kind) {
    case WL_ITEM_NAME:
        return add_word(state, parent, name_sounds(state, phrase),
                        (wl_node){.phrase = WL_NO_PHRASE, .kind = WL_PART_NAME});
    case WL_ITEM_GROUP_NAME:
        return add_spelt(state, parent, item, WL_PART_NAME);
    case WL_ITEM_WORD:
        return add_spelt(state, parent, item, WL_PART_WORDING);
    case WL_ITEM_EXTRA:
        return add_word(state, parent, string_at(state, sounds_at), extra);
    case WL_ITEM_SECOND_NAME:
        return add_second_names(state, parent, extra);
    case WL_ITEM_ENDING:
        junction.node.phrase = (uint16_t)state->phrase;
        junction.node.kind = (uint8_t)(WL_JUNCTION_ENDING + item->value % (WL_ENDING_NAME + 1));
        junction.node.kind |= item->other ? WL_IS_NESTED : 0;
        wl_graph_add(&state->graph, junction);
        return parent;
    default:
        if (!require(state, is_junction, WL_PHRASES_INVALID)) {
            return 0;
        }
        junction.node.kind = (uint8_t)(item->kind - WL_ITEM_JOIN);
        junction.second = state->graph.spare[item->other];
        junction.handicap = item->value;
        return wl_graph_add(&state->graph, junction);
    }
}

static bool has_grown(compiler *state)
{
    const wl_graph_status status = state->graph.status;
    require(state, status != WL_GRAPH_TOO_LONG, WL_PHRASES_TOO_LONG + (int)state->phrase);
    return require(state, status == WL_GRAPH_OK, WL_PHRASES_TOO_LARGE);
}

static void add_sentences(compiler *state, size_t phrase)
{
    const wl_listed_graph *graph = graph_of(state, listed(state, phrase));
    if (!graph || !require(state, graph->item_count < state->graph.room, WL_PHRASES_TOO_LARGE)) {
        return;
    }
    state->phrase = phrase;
    state->graph.spare[0] = 0;
    for (size_t i = 0; i < graph->item_count && has_grown(state); i++) {
        const wl_item *item = (const wl_item *)(graph + 1) + i;
        const bool joins = item->kind < WL_ITEM_JOIN && item->value & WL_JOINS_PREVIOUS;
        const uint16_t end = add_item(state, item, i + 1);
        state->graph.spare[i + 1] =
            joins ? wl_graph_join(&state->graph, state->graph.spare[i], end) : end;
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

/* A graph that is not wanted is made all the same, so that a fault in it shows at once. */
static void add_graph(compiler *state, size_t position)
{
    wl_grammar *grammar = &state->model->grammars[position];
    *grammar = (wl_grammar){0};
    wl_graph_begin(&state->graph, state->model, state->capacity);
    for (size_t i = 0; i < state->model->phrase_count && has_grown(state); i++) {
        if (listed(state, i)->position == position && listed(state, i)->number == 0) {
            add_sentences(state, i);
        }
    }
    if (has_grown(state) && (!state->only || state->only->position == position)) {
        *grammar = wl_graph_end(&state->graph, state->model);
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
        .wordings_hash = own->wordings_hash,
    };
    wl_append(phrase.text, WL_TEXT_BYTES,
              renamed ? state->only->name : string_at(state, own->name_at));
    phrase.name_bytes = (uint8_t)strlen(phrase.text);
    wl_append(phrase.text, WL_TEXT_BYTES, string_at(state, own->wording_at));
    wl_append(phrase.command, WL_COMMAND_BYTES, string_at(state, own->command_at));
    return phrase;
}

/* Copies the words of a phrase's graph, unless an earlier phrase has the same graph. Returns where
 * they start. */
static uint16_t add_texts(compiler *state, size_t index)
{
    const wl_listed_phrase *own = listed(state, index);
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (listed(state, earlier)->graph_at == own->graph_at) {
            return wl_model_phrases(state->model)[earlier].words_at;
        }
    }
    const wl_listed_graph *graph = graph_of(state, own);
    void *texts = free_space(state);
    const uint32_t words_at = state->model->size_bytes - state->model->texts_at;
    if (graph && require(state, graph->text_bytes % 4 == 0, WL_PHRASES_INVALID) &&
        claim(state, graph->text_bytes)) {
        memcpy(texts, state->list + texts_offset(state, own), graph->text_bytes);
    }
    return (uint16_t)words_at;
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
        phrases[i].words_at = add_texts(state, i);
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
    model->history_steps = ((const wl_phrase_list *)list)->history_steps;
    add_phrases(&state);
    for (size_t position = 0; position < WL_MAX_POSITIONS; position++) {
        add_graph(&state, position);
    }
    require(&state, state.status != WL_PHRASES_OK || wl_model_has_valid_phrases(model),
            WL_PHRASES_INVALID);
    return state.status;
}
