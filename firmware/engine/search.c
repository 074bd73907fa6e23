#include "search.h"

#include <string.h>

enum {
    STEP_COST = 12,    /* 1.6 nats a second: of two paths that fit alike, the later start wins */
    LONGEST_WAIT = 48, /* 1.44 s from one phoneme to the next ends a path */
    LONGEST_TAIL_WAIT = 2 * WL_PAUSE_STEPS, /* after a longer one, the command had its pause */
    SLOWEST_PACE = 8,                       /* steps a phoneme in a wording: half speed takes 7 */
    HESITATION = 20,                        /* and so many more in all */
    LONGEST_QUEUE = 4,                      /* steps for which a candidate waits for the verifier */
    /* A later path displaces a candidate if it explains the speech since better. One that fits this
     * much worse never does, since other words may follow a phrase. */
    DISPLACING_RANGE = 6 * WL_SCORE_ONE,
    CONTESTING_RANGE = 6 * WL_SCORE_ONE,
    COST_SCORE = WL_SCORE_ONE / WL_COST_ONE,
};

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
    return nodes * sizeof(wl_path) + model->history_steps * choice_words(nodes) * sizeof(uint32_t);
}

void wl_search_reset(wl_search *search, const wl_model *model, uint32_t position, void *memory)
{
    static const wl_grammar EMPTY = {0};
    memset(search, 0, sizeof *search);
    memset(memory, 0, wl_search_bytes(model));
    search->grammar = position < WL_MAX_POSITIONS ? &model->grammars[position] : &EMPTY;
    search->paths = memory;
    search->choices = (uint32_t *)(search->paths + search->grammar->node_count);
    for (size_t i = 0; i < search->grammar->node_count; i++) {
        search->paths[i] = i == 0 ? (wl_path){-WL_FIT_MIN, -WL_FIT_MIN, 0} : (wl_path){0, 0, 1};
    }
}

static uint32_t *choices_at(const wl_search *search, const wl_model *model, uint32_t step)
{
    const size_t row = step & (model->history_steps - 1);
    return search->choices + row * choice_words(search->grammar->node_count);
}

/* Takes the better of two ways into a node, and returns -1 if that is `other`, or else 0. No branch
 * depends on the choice, which a host's processor could not predict. */
static inline int32_t choose(wl_path *path, int32_t kept, int32_t other)
{
    const int32_t lead = kept - other, chosen = lead >> 31;
    const int32_t fit = wl_larger(kept - (lead & chosen), 0);
    *path = (wl_path){path->now, fit, (path->waited + 1) & ~(uint32_t)chosen};
    return chosen;
}

/* A choice is 1 where a path comes to a phoneme, and where a junction takes its other parent. Each
 * word has its first node's in the top bit. */
static void advance(wl_search *search, const wl_history *history)
{
    const wl_model *model = history->model;
    const uint8_t *costs = wl_history_costs(history, history->now);
    /* A phoneme may come again after a blank, as the shared T does in "Robert ... turn". */
    const int32_t blank = STEP_COST + COST_SCORE * costs[0];
    int32_t prices[WL_MAX_LABELS]; /* of staying in the high half, and of entering in the low */
    for (size_t label = 0; label < model->label_count; label++) {
        const int32_t entering = STEP_COST + COST_SCORE * costs[label];
        prices[label] = wl_smaller(entering, blank) << 16 | entering;
    }
    uint32_t *choices = choices_at(search, model, history->now);
    const size_t count = search->grammar->node_count;
    const wl_node *nodes = wl_model_at(model, search->grammar->nodes_at), *node = nodes + 1;
    wl_path *paths = search->paths, *path = paths + 1;
    for (size_t first = 0; first < count; first += 32) {
        const size_t end = first + 32 < count ? first + 32 : count;
        uint32_t word = 0;
        for (; node < nodes + end; node++, path++) {
            const wl_path *parent = &paths[node->parent];
            int32_t chosen;
            if (node->label == 0) {
                chosen = choose(path, parent->now, paths[node->other_parent].now);
            } else {
                const int32_t price = prices[node->label], stayed = path->now - (price >> 16);
                chosen = choose(path, path->waited < LONGEST_WAIT ? stayed : 0,
                                parent->before - (price & 0xFFFF));
            }
            word = 2 * word - (uint32_t)chosen;
        }
        *choices++ = word << (first + 32 - end);
    }
}

void wl_search_step(wl_search *search, const wl_history *history)
{
    const wl_model *model = history->model;
    advance(search, history);
    for (size_t phrase = 0; phrase < model->phrase_count; phrase++) {
        search->fits[phrase] = WL_FIT_MIN;
        if (history->now - search->pending[phrase].step > WL_PAUSE_STEPS + LONGEST_QUEUE) {
            search->pending[phrase].ending = NULL;
        }
    }
    const wl_ending *endings = wl_model_at(model, search->grammar->endings_at);
    for (size_t i = 0; i < search->grammar->ending_count; i++) {
        const wl_ending *ending = &endings[i];
        const wl_path *path = &search->paths[ending->node];
        if (path->waited != 0) {
            continue;
        }
        wl_pending *pending = &search->pending[ending->phrase];
        const int32_t fit = WL_FIT_MIN + path->now;
        search->fits[ending->phrase] = wl_larger(search->fits[ending->phrase], fit);
        if (fit >= ending->least_fit &&
            (!pending->ending || (path->now >= search->paths[pending->ending->node].now &&
                                  fit > pending->fit - DISPLACING_RANGE))) {
            *pending = (wl_pending){ending, fit, history->now};
        }
    }
}

/* Given seconds, any noise holds a wording's phonemes, and a path reaches the next utterance. */
static bool lingers(const wl_alignment *alignment)
{
    const uint32_t *ends = alignment->slot_ends, *steps = alignment->steps;
    for (size_t i = ends[WL_SLOT_COMMAND]; i < ends[WL_SLOT_TAIL]; i++) {
        if (steps[i] - steps[i - 1] > LONGEST_TAIL_WAIT) {
            return true;
        }
    }
    const uint32_t first = ends[WL_SLOT_NAME], last = ends[WL_SLOT_COMMAND] - 1;
    return last > first && steps[last] - steps[first] > HESITATION + SLOWEST_PACE * (last - first);
}

/* Fails if the path began before the history does, or lingers. */
static bool trace_back(const wl_search *search, const wl_history *history, wl_pending pending,
                       wl_alignment *alignment)
{
    const wl_model *model = history->model;
    const wl_node *nodes = wl_model_at(model, search->grammar->nodes_at);
    size_t first = WL_MAX_PHONEMES; /* the arrays fill from their ends */
    memset(alignment->slot_ends, 0, sizeof alignment->slot_ends);
    alignment->wording = WL_NO_WORDING;
    alignment->peak_level = INT8_MIN;
    for (uint32_t at = pending.ending->node, step = pending.step; at != 0;) {
        if (first == 0 || history->now - step >= model->history_steps) {
            return false;
        }
        const wl_node node = nodes[at];
        const bool chosen = choices_at(search, model, step)[at / 32] << at % 32 >> 31;
        if (node.label == 0) {
            at = chosen ? node.other_parent : node.parent;
            continue;
        }
        if (chosen) {
            alignment->labels[--first] = node.label;
            alignment->steps[first] = step;
            alignment->peak_level =
                wl_larger(alignment->peak_level, wl_history_level(history, step - WL_LAG_STEPS));
            for (size_t slot = node.slot; slot < WL_SLOTS; slot++) {
                alignment->slot_ends[slot]++;
            }
            if (alignment->wording == WL_NO_WORDING) {
                alignment->wording = node.wording;
            }
            at = node.parent;
        }
        step--;
    }
    for (size_t i = 0; first + i < WL_MAX_PHONEMES; i++) {
        alignment->labels[i] = alignment->labels[first + i];
        alignment->steps[i] = alignment->steps[first + i];
    }
    alignment->follower = pending.ending->follower;
    alignment->fit = pending.fit;
    const size_t decoy = pending.ending->decoy_node;
    alignment->lead =
        decoy ? search->paths[pending.ending->node].now - search->paths[decoy].now : -WL_FIT_MIN;
    return alignment->wording != WL_NO_WORDING && alignment->slot_ends[WL_SLOT_NAME] > 0 &&
           !lingers(alignment);
}

/* Compares phrases of different lengths. */
static int32_t margin(const wl_pending *pending)
{
    return pending->fit - pending->ending->least_fit;
}

bool wl_search_take(wl_search *search, const wl_history *history, wl_alignment *alignment)
{
    wl_pending *best = NULL, *end = search->pending + history->model->phrase_count;
    for (wl_pending *one = search->pending; one < end; one++) {
        if (one->ending && history->now - one->step >= WL_PAUSE_STEPS &&
            (!best || margin(one) > margin(best))) {
            best = one;
        }
    }
    if (!best) {
        return false;
    }
    const wl_pending taken = *best;
    best->ending = NULL;
    alignment->is_contested = false;
    for (const wl_pending *one = search->pending; one < end; one++) {
        alignment->is_contested |= one->ending && margin(one) > margin(&taken) - CONTESTING_RANGE;
    }
    return trace_back(search, history, taken, alignment);
}
