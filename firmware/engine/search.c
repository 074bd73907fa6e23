#include "search.h"

#include <string.h>

/* A token's score counts sixteenths of a nat, and its leads eighths. */
enum {
    SCORE_SHIFT = 16,
    RIVAL_SHIFT = 8,
    UNIT_SCORE = WL_SCORE_ONE / 16,
    COST_UNITS = 16 / WL_COST_ONE,
    STEP_UNITS = 1, /* 2 nats a second: of two paths that fit alike, the later start wins */
    START_UNITS = 60000,
    UNREACHED_UNITS = 51000,
    FILLER_ZERO = 128, /* a filler's lead may be negative */
};

_Static_assert(START_UNITS + WL_MAX_PATH_NODES * 2 * 16 <= UINT16_MAX, "no bonus overflows");
_Static_assert(UNREACHED_UNITS > (WL_MAX_PHONEMES + 2) * (UINT8_MAX * COST_UNITS + STEP_UNITS),
               "no cost underflows");

static wl_token token_of(int32_t units)
{
    return (uint32_t)units << SCORE_SHIFT;
}

static int32_t units_of(wl_token token)
{
    return (int32_t)(token >> SCORE_SHIFT);
}

static int32_t path_score(wl_token token)
{
    return (units_of(token) - START_UNITS) * UNIT_SCORE;
}

/* Keeps the least of the leads that a path has had, in the byte at `shift`. */
static wl_token with_lead(wl_token token, int shift, int32_t lead)
{
    const uint32_t kept = token >> shift & UINT8_MAX;
    return token - ((kept - (uint32_t)wl_clamped(lead, 0, (int32_t)kept)) << shift);
}

static wl_token ahead_of(wl_token winner, wl_token loser)
{
    return with_lead(winner, RIVAL_SHIFT, (units_of(winner) - units_of(loser)) / COST_UNITS);
}

static size_t choice_words(size_t nodes)
{
    return (nodes + 31) / 32;
}

size_t wl_search_bytes(const wl_model *model)
{
    size_t nodes = 0;
    for (size_t i = 0; i < WL_MAX_POSITIONS; i++) {
        nodes = model->grammars[i].node_count > nodes ? model->grammars[i].node_count : nodes;
    }
    return 2 * nodes * sizeof(wl_token) + WL_HISTORY_STEPS * choice_words(nodes) * sizeof(uint32_t);
}

void wl_search_reset(wl_search *search, const wl_model *model, uint32_t position,
                     const uint8_t *accents, void *memory)
{
    static const wl_grammar EMPTY = {0};
    const wl_grammar *grammar = position < WL_MAX_POSITIONS ? &model->grammars[position] : &EMPTY;
    wl_token *tokens = memset(memory, 0, wl_search_bytes(model));
    const size_t count = grammar->node_count;
    *search = (wl_search){.grammar = grammar,
                          .accents = accents,
                          .tokens = tokens,
                          .earlier = tokens + count,
                          .choices = tokens + 2 * count};
    for (size_t i = 0; i < count; i++) {
        tokens[i] = tokens[count + i] = token_of(i == 0 ? START_UNITS : UNREACHED_UNITS) | 0xFFFFU;
    }
}

static uint32_t *choices_at(const wl_search *search, const wl_history *history, uint32_t step)
{
    return search->choices +
           wl_history_row(history, step) * choice_words(search->grammar->node_count);
}

static bool was_chosen(const uint32_t *choices, uint32_t node)
{
    return choices[node / 32] << node % 32 >> 31;
}

/* What a token pays at this step to come to a phoneme, and to stay at it. */
typedef struct {
    wl_token entering, staying;
} price;

static void set_prices(const wl_search *search, const wl_history *history, price *prices)
{
    const size_t labels = history->model->label_count;
    const uint8_t *costs = wl_history_costs(history, history->now);
    const uint8_t *before = wl_history_costs(history, history->now - 1);
    size_t heard = 0;
    int32_t heard_cost = UINT8_MAX;
    for (size_t label = 1; label < labels; label++) {
        heard = costs[label] < heard_cost ? label : heard;
        heard_cost = wl_smaller(heard_cost, costs[label]);
    }
    const uint8_t *dropped = search->accents, *swapped = search->accents + heard * labels;
    const int32_t blank = wl_smaller(costs[0], heard_cost + swapped[0]);
    const int32_t bonus = history->model->phoneme_bonus / UNIT_SCORE;
    for (size_t label = 1; label < labels; label++) {
        const int32_t said = wl_smaller(costs[label], heard_cost + swapped[label]);
        const int32_t own = COST_UNITS * wl_smaller(said, costs[0] + dropped[label]) - bonus;
        /* One sound may serve two words, as the T does in "Robert turn". It gains no second bonus,
         * and pays for a step more, so no path takes this way needlessly. */
        const int32_t shared = COST_UNITS * (costs[0] + before[label]) + 2 * STEP_UNITS;
        prices[label] = (price){
            token_of(STEP_UNITS + wl_smaller(own, shared)),
            token_of(STEP_UNITS + COST_UNITS * wl_smaller(said, blank)),
        };
    }
}

/* Sets the token of a junction that is not plain, and returns whether it takes its second parent.
 */
static uint32_t contest(const wl_node *node, wl_token first, wl_token second, wl_token *token)
{
    if (node->kind == WL_JUNCTION_FILLER) {
        const int32_t lead = (units_of(first) - units_of(second)) / COST_UNITS;
        *token = with_lead(first, 0, FILLER_ZERO + lead);
        return 0;
    }
    second -= token_of(COST_UNITS * node->value);
    const wl_token winner = second > first ? second : first, loser = first ^ second ^ winner;
    *token = node->kind == WL_JUNCTION_RIVALS ? ahead_of(winner, loser) : winner;
    return second > first;
}

/* Takes the better of two ways into a node, and returns `choices` with a bit for that appended. No
 * branch depends on the choice, which a host's processor could not predict. */
static inline uint32_t choose(wl_token *token, wl_token kept, wl_token other, uint32_t choices)
{
    const uint64_t lead = (uint64_t)kept - other;
    const uint32_t takes_other = (uint32_t)(lead >> 32); /* all ones, or 0 */
    *token = kept - ((uint32_t)lead & takes_other);
    return 2 * choices - takes_other;
}

/* A choice is 1 where a path comes to a phoneme, and where a junction takes its second parent.
 * Returns those of the nodes from `first` to `end`, with the last one's in the lowest bit. */
static uint32_t advance_nodes(const wl_search *search, const wl_node *nodes, const price *prices,
                              size_t first, size_t end)
{
    const wl_token *earlier = search->earlier;
    wl_token *tokens = search->tokens;
    uint32_t choices = 0;
    for (size_t at = first; at < end; at++) {
        const wl_node *node = &nodes[at];
        if (node->label != 0) {
            const price *own = &prices[node->label];
            choices = choose(&tokens[at], earlier[at] - own->staying,
                             earlier[node->parent] - own->entering, choices);
        } else if (node->kind == WL_JUNCTION_PLAIN) {
            choices = choose(&tokens[at], tokens[node->parent], tokens[node->other], choices);
        } else {
            choices =
                2 * choices + contest(node, tokens[node->parent], tokens[node->other], &tokens[at]);
        }
    }
    return choices;
}

/* Each word of the choices has its first node's in the top bit. */
static void advance(wl_search *search, const wl_history *history)
{
    price prices[WL_MAX_LABELS];
    set_prices(search, history, prices);
    wl_token *latest = search->tokens;
    search->tokens = search->earlier;
    search->earlier = latest;
    uint32_t *choices = choices_at(search, history, history->now);
    const size_t count = search->grammar->node_count;
    const wl_node *nodes = wl_model_at(history->model, search->grammar->nodes_at);
    for (size_t first = 0; first < count; first += 32) {
        const size_t end = first + 32 < count ? first + 32 : count;
        *choices++ = advance_nodes(search, nodes, prices, first + (first == 0), end)
                     << (first + 32 - end);
    }
}

int32_t wl_search_arrival(const wl_search *search, const wl_history *history,
                          const wl_ending *ending)
{
    const wl_node *nodes = wl_model_at(history->model, search->grammar->nodes_at);
    const uint32_t *choices = choices_at(search, history, history->now);
    uint32_t at = ending->node;
    while (at != 0 && nodes[at].label == 0) {
        at = was_chosen(choices, at) ? nodes[at].other : nodes[at].parent;
    }
    return was_chosen(choices, at) ? path_score(search->tokens[ending->node]) : WL_PATH_SCORE_MIN;
}

/* A sentence that needs a pause goes on paying for any speech after it. */
static wl_token standing(const wl_search *search, const wl_pending *pending)
{
    const bool needs_pause = pending->ending->kind == WL_ENDING_PAUSE;
    return needs_pause ? search->tokens[pending->ending->node] : pending->token;
}

static void propose(const wl_search *search, wl_pending *pending, wl_pending arrived)
{
    if (pending->ending) {
        const wl_token held = standing(search, pending);
        const wl_token loser = arrived.token < held ? arrived.token : held;
        if (arrived.ending->phrase != pending->ending->phrase &&
            !(arrived.ending->is_nested && pending->ending->is_nested) &&
            loser > pending->runner_up) {
            pending->runner_up = loser;
        }
        if (arrived.token < held) {
            return;
        }
        arrived.runner_up = pending->runner_up;
    }
    *pending = arrived;
}

void wl_search_step(wl_search *search, const wl_history *history)
{
    const wl_model *model = history->model;
    advance(search, history);
    const wl_ending *endings = wl_model_at(model, search->grammar->endings_at);
    for (size_t i = 0; i < search->grammar->ending_count; i++) {
        const wl_ending *ending = &endings[i];
        const wl_token token = search->tokens[ending->node];
        if (path_score(token) >= -model->beam &&
            wl_search_arrival(search, history, ending) != WL_PATH_SCORE_MIN) {
            propose(search, ending->kind == WL_ENDING_NAME ? &search->name : &search->sentence,
                    (wl_pending){ending, token, 0, history->now});
        }
    }
}

/* Writes a path's phoneme nodes and their steps at the ends of the arrays, and returns the index of
 * the first. That is WL_MAX_PHONEMES if they are too many, or began before the history does. */
static size_t trace_back(const wl_search *search, const wl_history *history, wl_pending pending,
                         uint16_t *path, uint32_t *steps)
{
    const wl_node *nodes = wl_model_at(history->model, search->grammar->nodes_at);
    size_t first = WL_MAX_PHONEMES;
    for (uint32_t at = pending.ending->node, step = pending.step; at != 0;) {
        if (first == 0 || history->now - step >= WL_HISTORY_STEPS) {
            return WL_MAX_PHONEMES;
        }
        const bool chosen = was_chosen(choices_at(search, history, step), at);
        if (nodes[at].label == 0) {
            at = chosen ? nodes[at].other : nodes[at].parent;
            continue;
        }
        if (chosen) {
            path[--first] = (uint16_t)at;
            steps[first] = step;
            at = nodes[at].parent;
        }
        step--;
    }
    return first;
}

/* The last word of the wording tells which command it is. */
static void read_words(const wl_model *model, const wl_node *nodes, const uint16_t *path,
                       wl_alignment *alignment)
{
    const wl_phrase *named = &wl_model_phrases(model)[alignment->phrase];
    memset(alignment->text, 0, WL_TEXT_BYTES);
    memcpy(alignment->text, named->text, named->name_bytes);
    bool has_room = true;
    for (size_t i = 0; i < alignment->count; i++) {
        const wl_node *node = &nodes[path[i]];
        if (node->other != 0 && (i + 1 == alignment->count || nodes[path[i + 1]].begins_word)) {
            const char *word = wl_model_at(model, model->texts_at + node->other);
            has_room = has_room && wl_append(alignment->text, WL_TEXT_BYTES, word);
            alignment->phrase = node->value != WL_NO_PHRASE ? node->value : alignment->phrase;
        }
    }
}

static bool align(const wl_search *search, const wl_history *history, wl_pending pending,
                  wl_alignment *alignment)
{
    const wl_node *nodes = wl_model_at(history->model, search->grammar->nodes_at);
    uint16_t path[WL_MAX_PHONEMES] = {0};
    const size_t first = trace_back(search, history, pending, path, alignment->steps);
    const wl_token token = ahead_of(standing(search, &pending), pending.runner_up);
    alignment->phrase = pending.ending->phrase;
    alignment->ending = pending.ending->kind;
    alignment->count = (uint32_t)(WL_MAX_PHONEMES - first);
    alignment->path_score = path_score(pending.token);
    alignment->filler_lead = ((int32_t)(token & UINT8_MAX) - FILLER_ZERO) * COST_UNITS * UNIT_SCORE;
    alignment->rival_lead = (int32_t)(token >> RIVAL_SHIFT & UINT8_MAX) * COST_UNITS * UNIT_SCORE;
    alignment->peak_level = INT8_MIN;
    for (size_t i = 0; i < alignment->count; i++) {
        const wl_node *node = &nodes[path[first + i]];
        const uint32_t step = alignment->steps[i] = alignment->steps[first + i];
        alignment->labels[i] = node->label;
        alignment->parts[i] = (uint8_t)(node->kind | (node->begins_word ? WL_BEGINS_WORD : 0));
        alignment->peak_level =
            wl_larger(alignment->peak_level, wl_history_level(history, step - WL_LAG_STEPS));
    }
    read_words(history->model, nodes, path + first, alignment);
    return alignment->count > 0;
}

static bool is_ripe(const wl_pending *pending, const wl_history *history)
{
    return pending->ending && history->now - pending->step >= WL_PAUSE_STEPS;
}

bool wl_search_take(wl_search *search, const wl_history *history, wl_alignment *alignment)
{
    wl_pending *pending = is_ripe(&search->sentence, history) ? &search->sentence : &search->name;
    if (!is_ripe(pending, history)) {
        return false;
    }
    const wl_pending taken = *pending;
    pending->ending = NULL;
    return align(search, history, taken, alignment);
}
