#include "paths.h"

#include <string.h>

/* A token's score counts sixteenths of a nat, and its leads eighths. */
enum {
    SCORE_SHIFT = 16,
    RIVAL_SHIFT = 8,
    UNIT_SCORE = WL_SCORE_ONE / 16,
    COST_UNITS = 16 / WL_COST_ONE,
    STEP_UNITS = 1, /* 2 nats a second: of two paths that fit alike, the later start wins */
    MOST_BONUS_UNITS = 2 * 16,
    START_UNITS = 58000,
    FILLER_ZERO = 128, /* a filler's lead may be negative */
};

enum {
    BINS = 40, /* of the histogram that pruning goes by */
    BIN_UNITS = 8,
    RARE_UNITS =
        7 * 16, /* by which the youngest rare paths are pruned sooner. It halves with age. */
    DROPPING_UNITS = 2 * 16,
    MOST_PRUNING_STAY_UNITS = 4 * 16,
    LINKS_A_PATH = 6,
};

_Static_assert(START_UNITS + (WL_MAX_PATH_NODES + 1) * MOST_BONUS_UNITS <= UINT16_MAX,
               "no bonus overflows");
_Static_assert(LINKS_A_PATH *WL_MAX_PATHS + 32 <= UINT16_MAX, "every link has a number");

static wl_token token_of(int32_t units)
{
    return (uint32_t)units << SCORE_SHIFT;
}

static int32_t units_of(wl_token token)
{
    return (int32_t)(token >> SCORE_SHIFT);
}

int32_t wl_token_score(wl_token token)
{
    return (units_of(token) - START_UNITS) * UNIT_SCORE;
}

int32_t wl_token_filler_lead(wl_token token)
{
    return ((int32_t)(token & UINT8_MAX) - FILLER_ZERO) * COST_UNITS * UNIT_SCORE;
}

int32_t wl_token_rival_lead(wl_token token)
{
    return (int32_t)(token >> RIVAL_SHIFT & UINT8_MAX) * COST_UNITS * UNIT_SCORE;
}

/* Keeps the least of the leads that a path has had, in the byte at `shift`. */
static wl_token with_lead(wl_token token, int shift, int32_t lead)
{
    const uint32_t kept = token >> shift & UINT8_MAX;
    return token - ((kept - (uint32_t)wl_clamped(lead, 0, (int32_t)kept)) << shift);
}

wl_token wl_token_ahead_of(wl_token winner, wl_token loser)
{
    return with_lead(winner, RIVAL_SHIFT, (units_of(winner) - units_of(loser)) / COST_UNITS);
}

static size_t words_for(size_t bits)
{
    return (bits + 31) / 32;
}

static uint32_t lowest_bit(uint32_t word)
{
    static const uint8_t DE_BRUIJN[32] = {0,  1,  28, 2,  29, 14, 24, 3,  30, 22, 20,
                                          15, 25, 17, 4,  8,  31, 27, 13, 23, 21, 19,
                                          16, 7,  26, 12, 18, 6,  11, 5,  10, 9};
    return DE_BRUIJN[(word & (0U - word)) * 0x077CB531U >> 27];
}

/* Sets the sizes, and returns the bytes that the arrays take. */
static size_t set_sizes(wl_paths *paths, const wl_model *model, size_t nodes)
{
    const size_t most = model->most_paths;
    paths->node_count = nodes;
    paths->most = most;
    paths->capacity = nodes < 2 * most ? nodes : 2 * most;
    paths->link_count = 32 * words_for(LINKS_A_PATH * most);
    return 2 * paths->capacity * sizeof(wl_path) + paths->link_count * sizeof(wl_link) +
           (words_for(nodes) + words_for(paths->link_count) + (nodes + 1) / 2) * sizeof(uint32_t);
}

size_t wl_paths_bytes(const wl_model *model)
{
    size_t nodes = 0;
    for (size_t i = 0; i < WL_MAX_POSITIONS; i++) {
        nodes = model->grammars[i].node_count > nodes ? model->grammars[i].node_count : nodes;
    }
    return set_sizes(&(wl_paths){0}, model, nodes);
}

static wl_path *path_at(const wl_paths *paths, size_t node)
{
    const size_t place = paths->places[node];
    return place < paths->count && paths->live[place].node == node ? &paths->live[place] : NULL;
}

wl_token wl_paths_token(const wl_paths *paths, size_t node)
{
    const wl_path *path = path_at(paths, node);
    return path ? path->token : 0;
}

/* Returns a node's path, whose token is 0 if it had none. Returns NULL if there is no room. */
static inline wl_path *path_for(wl_paths *paths, uint16_t node)
{
    wl_path *path = path_at(paths, node);
    if (!path && paths->count < paths->capacity) {
        paths->places[node] = (uint16_t)paths->count;
        path = &paths->live[paths->count++];
        *path = (wl_path){.node = node};
    }
    return path;
}

/* Marks the links that a path leads back to, and returns how many were not marked before. */
static size_t mark(wl_paths *paths, size_t link)
{
    size_t count = 0;
    for (; !(paths->used[link / 32] >> link % 32 & 1); link = paths->links[link].earlier) {
        paths->used[link / 32] |= 1U << link % 32;
        count++;
    }
    return count;
}

static void collect_links(wl_paths *paths, const uint16_t *kept, size_t kept_count)
{
    memset(paths->used, 0, paths->link_count / 8);
    paths->used[0] = 1U << WL_NO_LINK | 1U << WL_LOST_LINK;
    paths->next_link = 0;
    paths->free_links = paths->link_count - 2;
    for (size_t i = 0; i < paths->first_junction; i++) {
        paths->free_links -= mark(paths, paths->live[i].link);
    }
    for (size_t i = 0; i < kept_count; i++) {
        paths->free_links -= mark(paths, kept[i]);
    }
}

static uint16_t add_link(wl_paths *paths, wl_link link)
{
    if (paths->free_links == 0) {
        return WL_LOST_LINK;
    }
    size_t at = paths->next_link;
    while (paths->used[at / 32] >> at % 32 & 1) {
        at++;
    }
    paths->links[at] = link;
    paths->next_link = at + 1;
    paths->free_links--;
    return (uint16_t)at;
}

/* What a token pays at this step to come to a phoneme, and to stay at it. */
typedef struct {
    int16_t entering, staying;
    int16_t entering_shortfall; /* that pruning goes by */
} price;

static void set_prices(const wl_paths *paths, const wl_history *history, price *prices)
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
    const uint8_t *dropped = paths->accents, *swapped = paths->accents + heard * labels;
    const int32_t blank = wl_smaller(costs[0], heard_cost + swapped[0]);
    /* A phoneme can be dropped again at the next step, so paths that have waited come first. */
    const int32_t dropping = (wl_history_is_paused(history) ? 2 : 1) * DROPPING_UNITS;
    const int32_t bonus = history->model->phoneme_bonus / UNIT_SCORE;
    for (size_t label = 1; label < labels; label++) {
        const int32_t said = wl_smaller(costs[label], heard_cost + swapped[label]);
        const int32_t own = COST_UNITS * wl_smaller(said, costs[0] + dropped[label]) - bonus;
        /* One sound may serve two words, as the T does in "Robert turn". It gains no second bonus,
         * and pays for a step more, so no path takes this way needlessly. */
        const int32_t shared = COST_UNITS * (costs[0] + before[label]) + 2 * STEP_UNITS;
        const int32_t entering = STEP_UNITS + wl_smaller(own, shared);
        prices[label] = (price){
            (int16_t)entering,
            (int16_t)(STEP_UNITS + COST_UNITS * wl_smaller(said, blank)),
            (int16_t)(entering + (said > costs[0] + dropped[label] ? dropping : 0)),
        };
    }
}

/* A path is pruned by how far it trails the best that began no earlier. Beside the leader alone,
 * the first sounds of a sentence would be crowded out by the one before. */
static inline int32_t shortfall_of(const wl_paths *paths, const wl_path *path)
{
    return paths->marks[path->flags & WL_PATH_RARE][path->age / WL_AGE_STEPS] -
           units_of(path->token);
}

/* One stray sound may cost the best path more than the beam, so it is pruned a step later. */
static inline int32_t staying_shortfall(const price *own)
{
    return wl_smaller(own->staying, MOST_PRUNING_STAY_UNITS);
}

static inline void tally(uint16_t *counts, int32_t shortfall)
{
    counts[wl_clamped(shortfall, 0, BINS * BIN_UNITS - 1) / BIN_UNITS]++;
}

/* Counts every way to go on by its shortfall, and returns a beam that leaves `most` at most. */
static int32_t narrowed_beam(const wl_paths *paths, const price *prices, size_t most)
{
    uint16_t counts[BINS] = {0};
    for (const wl_path *path = paths->live; path < paths->live + paths->count; path++) {
        const wl_node *node = &paths->nodes[path->node];
        const int32_t shortfall = shortfall_of(paths, path);
        if (node->label != 0) {
            tally(counts, shortfall + staying_shortfall(&prices[node->label]));
        }
        const wl_arc *first = paths->arcs + node->first_arc, *arc = paths->arcs + node[1].first_arc;
        while (arc > first && (--arc)->label != 0) {
            tally(counts, shortfall + prices[arc->label].entering_shortfall);
        }
    }
    size_t kept = counts[0];
    for (int32_t bin = 1; bin < BINS; bin++) {
        if ((kept += counts[bin]) > most) {
            return wl_smaller(bin * BIN_UNITS - 1, paths->beam);
        }
    }
    return paths->beam;
}

/* Staying wins a tie. */
static inline void offer(wl_paths *paths, const wl_path *from, uint16_t node, int32_t cost,
                         bool is_new)
{
    const wl_token token = from->token - token_of(cost);
    const uint8_t flags = (uint8_t)((from->flags & ~WL_PATH_NEW) | (is_new ? WL_PATH_NEW : 0));
    wl_path *path = path_for(paths, node);
    if (path && token + !is_new > path->token) {
        *path = (wl_path){token, node, from->link, 0, from->age, flags};
    }
}

static void go_on(wl_paths *paths, const wl_path *path, const price *prices, int32_t beam)
{
    const wl_node *node = &paths->nodes[path->node];
    const int32_t spare = beam - shortfall_of(paths, path);
    if (node->label != 0 && staying_shortfall(&prices[node->label]) <= spare) {
        offer(paths, path, path->node, prices[node->label].staying, false);
    }
    const wl_arc *first = paths->arcs + node->first_arc, *arc = paths->arcs + node[1].first_arc;
    while (arc > first && (--arc)->label != 0) {
        if (prices[arc->label].entering_shortfall <= spare) {
            offer(paths, path, arc->to, prices[arc->label].entering, true);
        }
    }
}

static inline void meet(wl_path *held, const wl_path *from, uint8_t kind, uint8_t handicap)
{
    const wl_token offered = from->token - token_of(COST_UNITS * (handicap & WL_HANDICAP_MASK));
    uint8_t flags = from->flags;
    if (handicap & WL_SECOND_ARC) {
        if (kind == WL_JUNCTION_FILLER) {
            held->filler = (uint16_t)wl_larger(held->filler, units_of(offered));
            return;
        }
        flags |= kind == WL_JUNCTION_UNLISTED ? WL_PATH_UNLISTED : 0;
        flags |= kind == WL_JUNCTION_RARE ? WL_PATH_RARE : 0;
    }
    wl_token loser = offered;
    if (offered > held->token) {
        const uint8_t beaten = held->flags;
        loser = held->token;
        *held = (wl_path){offered, held->node, from->link, held->filler, from->age, flags};
        flags = beaten;
    }
    /* A number that is not listed is no rival. It leads into every command, and would tie. */
    if (kind == WL_JUNCTION_RIVALS && !(flags & WL_PATH_UNLISTED)) {
        held->token = wl_token_ahead_of(held->token, loser);
    }
}

static inline void pass_on(wl_paths *paths, const wl_path *path)
{
    const wl_node *node = &paths->nodes[path->node];
    const wl_arc *arc = paths->arcs + node->first_arc, *end = paths->arcs + node[1].first_arc;
    for (; arc < end && arc->label == 0; arc++) {
        wl_path *held = path_for(paths, arc->to);
        if (held) {
            meet(held, path, paths->nodes[arc->to].kind, arc->handicap);
            paths->due[arc->to / 32] |= 1U << arc->to % 32;
        }
    }
}

static inline bool leads_to_junction(const wl_paths *paths, const wl_path *path)
{
    const wl_node *node = &paths->nodes[path->node];
    return node->first_arc < node[1].first_arc && paths->arcs[node->first_arc].label == 0;
}

/* Junctions take no time, so each passes its path on once all those before it have. */
static void cross_junctions(wl_paths *paths)
{
    paths->first_junction = paths->count;
    for (size_t i = 0; i < paths->first_junction; i++) {
        if (leads_to_junction(paths, &paths->live[i])) {
            pass_on(paths, &paths->live[i]);
        }
    }
    for (size_t word = 0, left = paths->first_junction; left < paths->count; left++) {
        while (paths->due[word] == 0) {
            word++;
        }
        const size_t node = 32 * word + lowest_bit(paths->due[word]);
        paths->due[word] &= paths->due[word] - 1;
        wl_path *path = &paths->live[paths->places[node]];
        if (path->token != 0) {
            const int32_t lead = (units_of(path->token) - path->filler) / COST_UNITS;
            path->token = with_lead(path->token, 0, FILLER_ZERO + lead);
            path->filler = 0;
            pass_on(paths, path);
        }
    }
}

/* Most live paths would otherwise be rare sentences that were imagined just now. */
static void rank(wl_paths *paths)
{
    const wl_path *leader = paths->live;
    uint16_t *bests = memset(paths->marks[0], 0, sizeof paths->marks[0]);
    for (const wl_path *path = paths->live; path < paths->live + paths->first_junction; path++) {
        uint16_t *best = &bests[path->age / WL_AGE_STEPS];
        *best = (uint16_t)wl_larger(*best, units_of(path->token));
        leader = path->token > leader->token ? path : leader;
    }
    paths->leader = *leader;
    for (int32_t age = 0, best = 0; age < WL_AGES; age++) {
        best = wl_larger(best, bests[age]);
        bests[age] = (uint16_t)best;
        paths->marks[WL_PATH_RARE][age] =
            (uint16_t)wl_larger(best, START_UNITS + (RARE_UNITS >> age));
    }
}

static void begin_step(wl_paths *paths)
{
    wl_path *latest = paths->live;
    paths->live = paths->earlier;
    paths->earlier = latest;
    paths->live[0] = (wl_path){.token = token_of(START_UNITS) | 0xFFFFU};
    paths->count = 1;
}

void wl_paths_reset(wl_paths *paths, const wl_model *model, const wl_grammar *grammar,
                    const uint8_t *accents, void *memory)
{
    *paths = (wl_paths){.nodes = wl_model_at(model, grammar->nodes_at),
                        .arcs = wl_model_at(model, grammar->arcs_at),
                        .accents = accents,
                        .beam = model->beam / UNIT_SCORE};
    paths->live = memset(memory, 0, set_sizes(paths, model, grammar->node_count));
    paths->earlier = paths->live + paths->capacity;
    paths->due = (uint32_t *)(paths->earlier + paths->capacity);
    paths->used = paths->due + words_for(paths->node_count);
    paths->links = (wl_link *)(paths->used + words_for(paths->link_count));
    paths->places = (uint16_t *)(paths->links + paths->link_count);
    if (paths->node_count > 0) {
        begin_step(paths);
        cross_junctions(paths);
        rank(paths);
    }
}

void wl_paths_widen(wl_paths *paths)
{
    paths->beam = START_UNITS / 2;
    paths->most = SIZE_MAX;
}

void wl_paths_advance(wl_paths *paths, const wl_history *history, const uint16_t *kept,
                      size_t kept_count)
{
    if (paths->node_count == 0) {
        return;
    }
    if (paths->free_links < paths->capacity / 2) {
        collect_links(paths, kept, kept_count);
    }
    price prices[WL_MAX_LABELS];
    set_prices(paths, history, prices);
    const bool is_paused = wl_history_is_paused(history);
    const int32_t beam = narrowed_beam(paths, prices, paths->most / (is_paused ? 2 : 1));
    const size_t count = paths->count;
    begin_step(paths);
    for (size_t i = 0; i < count; i++) {
        go_on(paths, &paths->earlier[i], prices, beam);
    }
    for (wl_path *path = paths->live + 1; path < paths->live + paths->count; path++) {
        if (path->flags & WL_PATH_NEW) {
            path->link = add_link(paths, (wl_link){path->node, (uint16_t)history->now, path->link});
        }
        path->age = (uint8_t)(path->age + (path->age < UINT8_MAX));
    }
    cross_junctions(paths);
    rank(paths);
}
