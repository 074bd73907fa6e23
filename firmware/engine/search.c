#include "search.h"

void wl_search_reset(wl_search *search, const wl_model *model, uint32_t position,
                     const uint8_t *accents, void *memory)
{
    static const wl_grammar EMPTY = {0};
    const wl_grammar *grammar = position < WL_MAX_POSITIONS ? &model->grammars[position] : &EMPTY;
    *search = (wl_search){0};
    wl_paths_reset(&search->paths, model, grammar, accents, memory);
}

static const wl_node *node_of(const wl_search *search, const wl_path *path)
{
    return &search->paths.nodes[path->node];
}

static uint32_t ending_of(const wl_search *search, const wl_path *path)
{
    return (node_of(search, path)->kind & WL_KIND_MASK) - (uint32_t)WL_JUNCTION_ENDING;
}

bool wl_search_has_arrived(const wl_search *search, const wl_path *path)
{
    return path->flags & WL_PATH_NEW &&
           (node_of(search, path)->kind & WL_KIND_MASK) >= WL_JUNCTION_ENDING;
}

/* A sentence that needs a pause goes on paying for any speech after it, and may be pruned. */
static wl_token standing(const wl_search *search, const wl_pending *pending)
{
    const bool needs_pause = ending_of(search, &pending->path) == WL_ENDING_PAUSE;
    return needs_pause ? wl_paths_token(&search->paths, pending->path.node) : pending->path.token;
}

static bool are_rivals(const wl_node *first, const wl_node *second)
{
    return first->phrase != second->phrase && !(first->kind & second->kind & WL_IS_NESTED);
}

/* Returns a path's last phoneme but for extra words, or NULL if that is not known. */
static const wl_link *last_word_link(const wl_search *search, const wl_path *path)
{
    const wl_link *links = search->paths.links;
    for (size_t link = path->link; link > WL_LOST_LINK; link = links[link].earlier) {
        if ((search->paths.nodes[links[link].node].kind & WL_KIND_MASK) != WL_PART_EXTRA) {
            return &links[link];
        }
    }
    return NULL;
}

/* Words such as "for me" may only be the start of more, misheard, so the last of the others tells.
 */
static bool may_go_on(const wl_search *search, const wl_path *path)
{
    const wl_link *last = last_word_link(search, path);
    return last && search->paths.nodes[last->node].kind & WL_MAY_GO_ON &&
           ending_of(search, path) == WL_ENDING_PAUSE;
}

/* A command that was missed must not get a second, late hearing when its speaker tries again. */
static bool is_chained_late(const wl_search *search, const wl_path *path, uint32_t step)
{
    const bool is_chained = ending_of(search, path) == WL_ENDING_CHAINED;
    const wl_link *last = is_chained ? last_word_link(search, path) : NULL;
    return last && (uint16_t)(step - last->step) > 2 * WL_LONG_PAUSE_STEPS;
}

static void propose(const wl_search *search, wl_pending *pending, const wl_path *arrived,
                    uint32_t step)
{
    const bool is_continued = pending == &search->sentence && search->taken_score > 0 &&
                              arrived->age >= step - search->taken_step;
    wl_token runner_up = 0;
    if (pending->path.token != 0 && is_continued != pending->is_continued) {
        /* A sentence that was taken has spent its score, or its path would outlast a shorter one
         * that follows it. */
        const int32_t lead =
            wl_token_score(arrived->token) - wl_token_score(standing(search, pending));
        if (lead < (is_continued ? search->taken_score : -search->taken_score)) {
            return;
        }
    } else if (pending->path.token != 0) {
        const wl_token held = standing(search, pending);
        const wl_token loser = arrived->token < held ? arrived->token : held;
        if (are_rivals(node_of(search, arrived), node_of(search, &pending->path)) &&
            loser > pending->runner_up) {
            pending->runner_up = loser;
        }
        if (arrived->token < held) {
            return;
        }
        runner_up = pending->runner_up;
    }
    *pending = (wl_pending){*arrived, runner_up, step, 0, may_go_on(search, arrived), is_continued};
}

void wl_search_step(wl_search *search, const wl_history *history)
{
    wl_paths *paths = &search->paths;
    wl_pending *sentence = &search->sentence;
    const wl_token best = paths->leader.token;
    const uint16_t kept[] = {sentence->path.link, search->name.path.link};
    wl_paths_advance(paths, history, kept, sizeof kept / sizeof *kept);
    const bool goes_on = sentence->may_go_on && paths->leader.token > best &&
                         paths->leader.age >= sentence->path.age;
    sentence->waited = goes_on ? 0 : sentence->waited + 1;
    search->name.waited++;
    for (size_t i = paths->first_junction; i < paths->count; i++) {
        const wl_path *path = &paths->live[i];
        if (wl_search_has_arrived(search, path) && !is_chained_late(search, path, history->now)) {
            const bool is_name = ending_of(search, path) == WL_ENDING_NAME;
            propose(search, is_name ? &search->name : sentence, path, history->now);
        }
    }
}

/* Writes a path's phoneme nodes and their steps at the ends of the arrays, and returns the index of
 * the first. That is WL_MAX_PHONEMES if they are too many, or began before the history does. */
static size_t trace_back(const wl_paths *paths, const wl_history *history, uint16_t link,
                         uint16_t *nodes, uint32_t *steps)
{
    size_t first = WL_MAX_PHONEMES;
    for (; link != WL_NO_LINK; link = paths->links[link].earlier) {
        const uint16_t age = (uint16_t)(history->now - paths->links[link].step);
        if (link == WL_LOST_LINK || first == 0 || age >= history->length) {
            return WL_MAX_PHONEMES;
        }
        nodes[--first] = paths->links[link].node;
        steps[first] = history->now - age;
    }
    return first;
}

static bool align(const wl_search *search, const wl_history *history, const wl_pending *pending,
                  wl_alignment *alignment)
{
    const wl_path *path = &pending->path;
    const wl_node *nodes = search->paths.nodes;
    uint16_t passed[WL_MAX_PHONEMES];
    const size_t first = trace_back(&search->paths, history, path->link, passed, alignment->steps);
    const wl_token held = standing(search, pending);
    const wl_token token = wl_token_ahead_of(held ? held : path->token, pending->runner_up);
    alignment->ending = ending_of(search, path);
    alignment->count = (uint32_t)(WL_MAX_PHONEMES - first);
    alignment->path_score = wl_token_score(path->token);
    alignment->filler_lead = wl_token_filler_lead(token);
    alignment->rival_lead = wl_token_rival_lead(token);
    alignment->peak_level = INT8_MIN;
    for (size_t i = 0; i < alignment->count; i++) {
        const wl_node *node = &nodes[passed[first + i]];
        const uint32_t step = alignment->steps[i] = alignment->steps[first + i];
        alignment->labels[i] = node->label;
        alignment->parts[i] = node->kind & (WL_KIND_MASK | WL_BEGINS_WORD);
        alignment->peak_level =
            wl_larger(alignment->peak_level, wl_history_level(history, step - WL_LOOKBACK_STEPS));
    }
    alignment->sentence = (wl_sentence){.phrase = node_of(search, path)->phrase,
                                        .is_unlisted = (path->flags & WL_PATH_UNLISTED) != 0};
    wl_sentence_read(&alignment->sentence, history->model, nodes, passed + first, alignment->count);
    return alignment->count > 0;
}

static bool is_ripe(const wl_pending *pending)
{
    const uint32_t pause = pending->may_go_on ? WL_LONG_PAUSE_STEPS : WL_PAUSE_STEPS;
    return pending->path.token != 0 && pending->waited >= pause;
}

bool wl_search_take(wl_search *search, const wl_history *history, wl_alignment *alignment)
{
    wl_pending *pending = is_ripe(&search->sentence) ? &search->sentence : &search->name;
    if (!is_ripe(pending)) {
        return false;
    }
    const wl_pending taken = *pending;
    *pending = (wl_pending){0};
    if (!align(search, history, &taken, alignment)) {
        return false;
    }
    if (pending == &search->sentence) {
        search->taken_score = alignment->path_score;
        search->taken_step = wl_last_word_step(alignment);
    }
    return true;
}
