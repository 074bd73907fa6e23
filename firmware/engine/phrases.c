#include "phrases.h"

#include <stdbool.h>
#include <string.h>

enum {
    MAX_ENDS = 512,
    MAX_BEAM = 1 << 20,
    SHORT_SENTENCE =
        26, /* half the history is 3.8 s, which holds so many phonemes of slow speech */
};

/* The nodes at which some words may have ended, in rising order. */
typedef struct {
    uint32_t count;
    uint16_t nodes[MAX_ENDS];
} ends;

/* What is known of a node while its graph grows. */
typedef struct {
    uint32_t ahead; /* a bit for each phrase that ends here or later */
    uint16_t first_child, next_sibling;
    uint16_t shortest, longest; /* phonemes on a path to it */
} note;

typedef struct {
    ends name, said, more, polite, decoys, decoy, path;
} workspace;

typedef struct {
    wl_model *model;
    size_t capacity;
    const uint8_t *list;
    size_t list_bytes;
    const wl_selection *only;
    int status; /* the first failure, after which nothing is added */
    uint32_t longest;

    /* The graph in hand. Each array has `room` places. */
    workspace *work;
    wl_node *nodes;
    wl_ending *endings;
    note *notes;
    size_t room, node_count, ending_count;
    const uint8_t *decoys_name; /* the sounds and the decoys that decoy_node was made from */
    uint16_t decoys_at, decoy_node;
} compiler;

static bool require(compiler *state, bool holds, int failure)
{
    if (!holds && state->status == WL_PHRASES_OK) {
        state->status = failure;
    }
    return state->status == WL_PHRASES_OK;
}

/* Returns text, sounds or decoys, which the list's last zeros end if nothing does before. */
static const void *item(compiler *state, size_t offset)
{
    const size_t last = state->list_bytes - 4;
    return state->list + (require(state, offset <= last, WL_PHRASES_INVALID) ? offset : last);
}

static const void *table(compiler *state, size_t offset, size_t bytes)
{
    const bool fits = offset % 4 == 0 && offset + bytes <= state->list_bytes;
    return require(state, fits, WL_PHRASES_INVALID) ? state->list + offset : NULL;
}

static const wl_phrase_list *header(const compiler *state)
{
    return (const wl_phrase_list *)state->list;
}

static const wl_listed_phrase *listed_phrase(const compiler *state, size_t index)
{
    return (const wl_listed_phrase *)(state->list + header(state)->phrases_at) + index;
}

static const wl_listed_wording *listed_wording(const compiler *state,
                                               const wl_listed_phrase *phrase, size_t index)
{
    return (const wl_listed_wording *)(state->list + phrase->wordings_at) + index;
}

static bool is_renamed(const compiler *state, const wl_listed_phrase *phrase)
{
    return state->only && state->only->name && state->only->position == phrase->position;
}

static bool has(const ends *set, uint16_t node)
{
    for (size_t i = set->count; i > 0 && set->nodes[i - 1] >= node; i--) {
        if (set->nodes[i - 1] == node) {
            return true;
        }
    }
    return false;
}

static void insert(compiler *state, ends *set, uint16_t node)
{
    if (!has(set, node) && require(state, set->count < MAX_ENDS, WL_PHRASES_TOO_LARGE)) {
        size_t at = set->count++;
        for (; at > 0 && set->nodes[at - 1] > node; at--) {
            set->nodes[at] = set->nodes[at - 1];
        }
        set->nodes[at] = node;
    }
}

static void copy(ends *to, const ends *from)
{
    to->count = from->count;
    memcpy(to->nodes, from->nodes, from->count * sizeof *from->nodes);
}

static void start_at(ends *set, uint16_t node)
{
    set->count = 1;
    set->nodes[0] = node;
}

/* Returns the node, which is made if the graph lacks it. */
static uint16_t add(compiler *state, uint16_t parent, uint16_t other, uint8_t label, uint8_t slot)
{
    note *above = &state->notes[parent];
    for (uint16_t at = above->first_child; at != 0; at = state->notes[at].next_sibling) {
        const wl_node *node = &state->nodes[at];
        if (node->other_parent == other && node->label == label && node->slot == slot) {
            return at;
        }
    }
    if (!require(state, label < state->model->label_count, WL_PHRASES_INVALID) ||
        !require(state, state->node_count < state->room, WL_PHRASES_TOO_LARGE)) {
        return 0;
    }
    const uint16_t at = (uint16_t)state->node_count++;
    const note *beside = label ? above : &state->notes[other];
    state->nodes[at] = (wl_node){parent, other, label, slot, WL_NO_WORDING, 0};
    state->notes[at] = (note){
        .next_sibling = above->first_child,
        .shortest = (uint16_t)(wl_smaller(above->shortest, beside->shortest) + (label != 0)),
        .longest = (uint16_t)(wl_larger(above->longest, beside->longest) + (label != 0)),
    };
    above->first_child = at;
    return at;
}

static uint16_t join(compiler *state, const ends *set)
{
    uint16_t joined = set->count > 0 ? set->nodes[0] : 0;
    for (size_t i = 1; i < set->count; i++) {
        joined = add(state, joined, set->nodes[i], 0, 0);
    }
    return joined;
}

/* A doubled phoneme, as in "Robert turn", is spoken once. */
static void step(compiler *state, ends *path, uint8_t label, uint8_t slot)
{
    uint32_t doubled = 0, others = 0;
    uint16_t joined = 0;
    for (size_t i = 0; i < path->count; i++) {
        const uint16_t at = path->nodes[i];
        if (state->nodes[at].label == label) {
            path->nodes[doubled++] = at;
        } else {
            joined = others++ > 0 ? add(state, joined, at, 0, 0) : at;
        }
    }
    path->count = doubled;
    if (others > 0) {
        insert(state, path, add(state, joined, 0, label, slot));
    }
}

/* Adds a word after `from`, and sets `to`, which is another set, to where it ends. */
static void follow(compiler *state, const ends *from, const uint8_t *sounds, uint8_t slot, ends *to)
{
    ends *path = &state->work->path;
    to->count = 0;
    for (; *sounds != 0 && state->status == WL_PHRASES_OK; sounds++) {
        copy(path, from);
        for (; *sounds != 0; sounds++) {
            step(state, path, *sounds, slot);
        }
        for (size_t i = 0; i < path->count; i++) {
            insert(state, to, path->nodes[i]);
        }
    }
}

static void unite(compiler *state, ends *set, const ends *more)
{
    for (size_t i = 0; i < more->count; i++) {
        insert(state, set, more->nodes[i]);
    }
}

/* Returns the node at which the name in hand and any decoy have ended, or 0 if there are none. */
static uint16_t add_decoys(compiler *state, uint16_t decoys_at)
{
    workspace *work = state->work;
    ends *so_far = &work->decoy;
    require(state, decoys_at % 2 == 0, WL_PHRASES_INVALID);
    work->decoys.count = 0;
    for (const uint16_t *word = item(state, decoys_at); *word != 0; word++) {
        copy(so_far, &work->name);
        for (; *word != 0; word++) {
            follow(state, so_far, item(state, *word), WL_SLOT_COMMAND, &work->more);
            copy(so_far, &work->more);
        }
        unite(state, &work->decoys, so_far);
    }
    if (work->decoys.count == 0) {
        return 0;
    }
    start_at(so_far, join(state, &work->decoys));
    follow(state, so_far, item(state, header(state)->please_at), WL_SLOT_COMMAND, &work->more);
    unite(state, so_far, &work->more);
    return join(state, so_far);
}

static void end(compiler *state, const ends *set, wl_ending ending)
{
    for (size_t i = 0; i < set->count; i++) {
        const note *last = &state->notes[set->nodes[i]];
        if (require(state, state->ending_count < state->room, WL_PHRASES_TOO_LARGE) &&
            require(state, last->longest <= WL_MAX_PHONEMES, WL_PHRASES_TOO_LONG + ending.phrase)) {
            ending.node = set->nodes[i];
            ending.least_fit =
                -header(state)->beam - header(state)->beam_a_phoneme * last->shortest;
            state->endings[state->ending_count++] = ending;
            state->longest = (uint32_t)wl_larger((int32_t)state->longest, last->longest);
        }
    }
}

/* Where two wordings of a phrase sound the same, the first is the one that was said. */
static void add_wording(compiler *state, const ends *set, size_t wording)
{
    for (size_t i = 0; i < set->count; i++) {
        if (!has(&state->work->said, set->nodes[i])) {
            state->nodes[set->nodes[i]].wording = (uint8_t)wording;
            insert(state, &state->work->said, set->nodes[i]);
        }
    }
}

static void add_phrase(compiler *state, size_t index, size_t first_wording)
{
    workspace *work = state->work;
    const wl_listed_phrase *phrase = listed_phrase(state, index);
    const uint8_t *name =
        is_renamed(state, phrase) ? state->only->sounds : item(state, phrase->sounds_at);
    wl_ending ending = {.phrase = (uint8_t)index, .follower = WL_FOLLOWER_ANY};
    start_at(&work->more, 0);
    follow(state, &work->more, name, WL_SLOT_NAME, &work->name);
    work->said.count = 0;
    if (listed_wording(state, phrase, 0)->sounds_at == 0) {
        add_wording(state, &work->name, first_wording);
        end(state, &work->name, ending);
        return;
    }
    for (size_t i = 0; i < phrase->wording_count; i++) {
        const uint8_t *sounds = item(state, listed_wording(state, phrase, i)->sounds_at);
        follow(state, &work->name, sounds, WL_SLOT_COMMAND, &work->more);
        add_wording(state, &work->more, first_wording + i);
    }
    ends *polite = &work->polite;
    follow(state, &work->said, item(state, header(state)->please_at), WL_SLOT_TAIL, polite);
    unite(state, polite, &work->said);
    if (name != state->decoys_name || phrase->decoys_at != state->decoys_at) {
        state->decoys_name = name;
        state->decoys_at = phrase->decoys_at;
        state->decoy_node = add_decoys(state, phrase->decoys_at);
    }
    ending.decoy_node = state->decoy_node;
    ending.follower = WL_FOLLOWER_PAUSE;
    end(state, polite, ending);
    follow(state, &work->said, name, WL_SLOT_TAIL, &work->more);
    ending.follower = WL_FOLLOWER_COMMAND;
    end(state, &work->more, ending);
}

/* A free phrase that begins another counts only if a pause follows it. */
static void wait_for_longer_phrases(compiler *state)
{
    note *notes = state->notes;
    for (size_t i = 0; i < state->ending_count; i++) {
        notes[state->endings[i].node].ahead |= 1U << state->endings[i].phrase;
    }
    for (size_t at = state->node_count; at-- > 1;) {
        notes[state->nodes[at].parent].ahead |= notes[at].ahead;
        notes[state->nodes[at].other_parent].ahead |= notes[at].ahead;
    }
    for (size_t i = 0; i < state->ending_count; i++) {
        wl_ending *ending = &state->endings[i];
        if (ending->follower == WL_FOLLOWER_ANY &&
            notes[ending->node].ahead != 1U << ending->phrase) {
            ending->follower = WL_FOLLOWER_PAUSE;
        }
    }
}

static void *free_space(const compiler *state)
{
    return (uint8_t *)state->model + state->model->size_bytes;
}

/* Makes the next bytes part of the model, and returns their offset. */
static uint32_t claim(compiler *state, size_t bytes)
{
    const uint32_t offset = state->model->size_bytes;
    if (require(state, bytes <= state->capacity - offset, WL_PHRASES_TOO_LARGE)) {
        state->model->size_bytes += (uint32_t)bytes;
    }
    return offset;
}

/* Divides the free space, with the nodes first, and puts the start node there. */
static bool begin_graph(compiler *state)
{
    enum { PLACE_BYTES = sizeof(wl_node) + sizeof(wl_ending) + sizeof(note) };
    const size_t spare = state->capacity - state->model->size_bytes;
    if (!require(state, spare >= PLACE_BYTES, WL_PHRASES_TOO_LARGE)) {
        return false;
    }
    state->room = spare / PLACE_BYTES < UINT16_MAX ? spare / PLACE_BYTES : UINT16_MAX;
    state->nodes = free_space(state);
    state->endings = (wl_ending *)(state->nodes + state->room);
    state->notes = (note *)(state->endings + state->room);
    state->nodes[0] = (wl_node){.wording = WL_NO_WORDING};
    state->notes[0] = (note){0};
    state->node_count = 1;
    state->ending_count = 0;
    state->decoys_name = NULL;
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
    for (size_t i = 0, first_wording = 0; i < header(state)->phrase_count; i++) {
        if (listed_phrase(state, i)->position == position) {
            add_phrase(state, i, first_wording);
        }
        first_wording += listed_phrase(state, i)->wording_count;
    }
    wait_for_longer_phrases(state);
    if (!state->only || state->only->position == position) {
        const size_t ending_bytes = state->ending_count * sizeof(wl_ending);
        grammar->node_count = (uint32_t)state->node_count;
        grammar->nodes_at = claim(state, state->node_count * sizeof(wl_node));
        memmove(free_space(state), state->endings, ending_bytes);
        grammar->ending_count = (uint32_t)state->ending_count;
        grammar->endings_at = claim(state, ending_bytes);
    }
}

/* Adds what fits of `more` to a text in `size` bytes that were zeros. */
static void append(char *text, size_t size, const char *more)
{
    for (size_t at = strlen(text); at + 1 < size && *more != '\0'; at++) {
        text[at] = *more++;
    }
}

static wl_wording wording_of(compiler *state, size_t index, size_t number)
{
    const wl_listed_phrase *phrase = listed_phrase(state, index);
    const wl_listed_wording *listed = listed_wording(state, phrase, number);
    const bool renamed = is_renamed(state, phrase);
    wl_wording wording = {
        .name_offset = renamed ? state->only->name_offset : listed->name_offset,
        .command_offset = listed->command_offset,
        .phrase = (uint8_t)index,
        .head = renamed ? WL_NO_HEAD : listed->head,
        .head_slot = listed->head_slot,
    };
    append(wording.text, WL_TEXT_BYTES, renamed ? state->only->name : item(state, phrase->name_at));
    if (listed->sounds_at != 0) {
        append(wording.text, WL_TEXT_BYTES, " ");
        append(wording.text, WL_TEXT_BYTES, item(state, listed->text_at));
    }
    return wording;
}

static void add_texts(compiler *state)
{
    wl_model *model = state->model;
    wl_phrase *phrases = free_space(state);
    model->phrase_count = header(state)->phrase_count;
    model->phrases_at = claim(state, model->phrase_count * sizeof(wl_phrase));
    model->wording_count = 0;
    model->wordings_at = model->size_bytes;
    for (size_t i = 0; i < model->phrase_count; i++) {
        const wl_listed_phrase *listed = listed_phrase(state, i);
        const size_t count = listed->wording_count;
        wl_wording *wordings = free_space(state);
        model->wording_count += listed->wording_count;
        claim(state, count * sizeof(wl_wording));
        table(state, listed->wordings_at, count * sizeof(wl_listed_wording));
        if (!require(state, count > 0 && model->wording_count <= WL_NO_WORDING,
                     WL_PHRASES_INVALID)) {
            return;
        }
        for (size_t number = 0; number < count; number++) {
            wordings[number] = wording_of(state, i, number);
        }
        phrases[i] = (wl_phrase){
            .threshold = listed->threshold, .position = listed->position, .action = listed->action};
        append(phrases[i].text, WL_TEXT_BYTES, wordings[0].text);
        append(phrases[i].command, WL_COMMAND_BYTES, item(state, listed->command_at));
    }
}

static bool has_valid_header(compiler *state)
{
    const size_t size = state->list_bytes;
    const wl_phrase_list *list = header(state);
    return size >= sizeof *list && size % 4 == 0 &&
           memcmp(state->list + size - 4, "\0\0\0", 4) == 0 && (uint32_t)list->beam <= MAX_BEAM &&
           (uint32_t)list->beam_a_phoneme <= MAX_BEAM && list->phrase_count <= WL_MAX_PHRASES &&
           table(state, list->phrases_at, list->phrase_count * sizeof(wl_listed_phrase));
}

int wl_phrases_compile(wl_model *model, size_t capacity, const void *list, size_t list_bytes,
                       const wl_selection *only)
{
    compiler state = {.model = model, .list = list, .list_bytes = list_bytes, .only = only};
    if (!has_valid_header(&state)) {
        return WL_PHRASES_INVALID;
    }
    if (capacity < model->size_bytes + sizeof(workspace) + 4) {
        return WL_PHRASES_TOO_LARGE;
    }
    state.capacity = (capacity - sizeof(workspace)) / 4 * 4;
    state.work = (workspace *)((uint8_t *)model + state.capacity);
    add_texts(&state);
    for (size_t position = 0; position < WL_MAX_POSITIONS; position++) {
        add_graph(&state, position);
    }
    model->history_steps = WL_MAX_HISTORY_STEPS / (state.longest <= SHORT_SENTENCE ? 2U : 1U);
    require(&state, state.status != WL_PHRASES_OK || wl_model_has_valid_phrases(model),
            WL_PHRASES_INVALID);
    return state.status;
}
