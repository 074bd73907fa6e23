#include "template_matcher.h"

#include <string.h>

#include "decision.h"

/* Whitening makes similarities much the same for any encoder. These were chosen on the development
 * speakers of `python -m benchmarks learning`. */
enum {
    LEAST_SIMILARITY = 280, /* below this, nothing can make up for a part */
    LONE_HANDICAP = 100,    /* of a free phrase or a nameless intent, which has only one part */
    /* Where a name's similarity and the verifier's score stand in for each other. */
    SCORE_A_SIMILARITY = 10,
    TAUGHT_NAME_SIMILARITY = 440, /* scores 0 before a typed wording */
    TEMPLATE_SHARES = 3,          /* in a taught name's score, to the verifier's one */
    TYPED_NAME_SIMILARITY = 580,  /* is what a score of 0 is worth before a template */
    USUAL_NAME_LEAD = 40,         /* over its wording's similarity */
    USUAL_DIP = 130,              /* from a similarity to that of its worst stretch */
};

enum {
    STEP_WORK = 180, /* as long as the verifier may take, during speech and in a pause */
    PAUSE_WORK = 320,
    SLOT_WORK = 4,
    WORDING_SHARES = 3,  /* in a proposal's rank: two for its similarity, and one for its weakest */
    MOST_GAP_STEPS = 40, /* between a name and a wording */
    OVERLAP_STEPS = 6,   /* that the two may share, with their lead and tail */
    MOST_WAIT_STEPS = 16, /* for the verifier's opinion */
    MOST_LAG_STEPS = 64,  /* after which speech is skipped */
    OLDEST_STEPS = 1024,  /* after which a match is forgotten, long before a count could wrap */
};

static const wl_phrase *phrase_at(const wl_matcher *matcher, uint32_t index)
{
    return &wl_model_phrases(matcher->model)[index];
}

static bool is_free(const wl_phrase *phrase)
{
    return phrase->text[phrase->name_bytes] == '\0' && phrase->command[0] == '\0';
}

static int32_t steps_between(uint32_t earlier, uint32_t later)
{
    return (int32_t)(later - earlier);
}

static bool overlap(wl_span a, wl_span b)
{
    return a.count > 0 && b.count > 0 &&
           steps_between(a.first, wl_span_end(b)) > OVERLAP_STEPS / 2 &&
           steps_between(b.first, wl_span_end(a)) > OVERLAP_STEPS / 2;
}

static wl_span whole_of(const wl_utterance *utterance)
{
    const wl_span name = utterance->spans[WL_PART_NAME],
                  wording = utterance->spans[WL_PART_WORDING];
    if (name.count == 0 || wording.count == 0) {
        return name.count > 0 ? name : wording;
    }
    const bool is_name_first = steps_between(name.first, wording.first) > 0;
    const uint32_t first = is_name_first ? name.first : wording.first;
    return (wl_span){first, wl_span_end(is_name_first ? wording : name) - first};
}

uint32_t wl_taught_key(const char *command)
{
    return wl_crc32(command, strlen(command));
}

const wl_template *wl_matcher_taught(const wl_matcher *matcher, uint32_t phrase, wl_part part)
{
    if (part == WL_PART_NAME) {
        return matcher->templates[0];
    }
    for (size_t slot = 1; slot < WL_TAUGHT_SLOTS; slot++) {
        if (matcher->phrases[slot] == phrase) {
            return matcher->templates[slot];
        }
    }
    return NULL;
}

uint32_t wl_matcher_key(const wl_matcher *matcher, uint32_t phrase, wl_part part)
{
    const wl_phrase *own = phrase_at(matcher, phrase);
    const wl_template *taught = wl_matcher_taught(matcher, phrase, part);
    const uint32_t key = wl_crc32(own->text, own->name_bytes) +
                         (taught ? wl_crc32(taught->frames, sizeof(wl_frame)) : 0);
    return part == WL_PART_NAME ? key : key + (wl_taught_key(own->command) ^ own->wordings_hash);
}

static bool stands_for(const wl_matcher *matcher, size_t slot, uint32_t phrase)
{
    const wl_template *template = matcher->templates[slot];
    if (slot < WL_TAUGHT_SLOTS) {
        return slot == 0 || template->key == wl_taught_key(phrase_at(matcher, phrase)->command);
    }
    return template->takes >= WL_PROVEN_TAKES &&
           template->key == wl_matcher_key(matcher, phrase, (wl_part) template->part);
}

/* A slot's cells follow those of the slots before it that are listened for. */
static size_t first_cell(const wl_matcher *matcher, size_t slot)
{
    size_t count = slot < WL_TAUGHT_SLOTS ? 0 : WL_TAUGHT_FRAMES;
    for (size_t earlier = slot < WL_TAUGHT_SLOTS ? 0 : WL_TAUGHT_SLOTS; earlier < slot; earlier++) {
        count += matcher->templates[earlier] ? matcher->templates[earlier]->length : 0;
    }
    return count;
}

static size_t end_of_cells(size_t slot)
{
    return WL_TAUGHT_FRAMES + (slot < WL_TAUGHT_SLOTS ? 0 : WL_LEARNT_FRAMES);
}

void wl_matcher_set(wl_matcher *matcher, size_t slot, const wl_template *template)
{
    const size_t first = first_cell(matcher, slot), end = end_of_cells(slot);
    matcher->templates[slot] = template;
    matcher->phrases[slot] = WL_NO_PHRASE;
    wl_cells_clear(matcher->cells + (first < end ? first : end), first < end ? end - first : 0);
    for (uint32_t phrase = 0; template && matcher->model && phrase < matcher->model->phrase_count;
         phrase++) {
        if (phrase_at(matcher, phrase)->position == matcher->position &&
            stands_for(matcher, slot, phrase)) {
            matcher->phrases[slot] = (uint16_t)phrase;
            return;
        }
    }
}

void wl_matcher_reset(wl_matcher *matcher)
{
    memset(&matcher->step, 0, offsetof(wl_matcher, cells) - offsetof(wl_matcher, step));
    matcher->next_slot = WL_SLOTS;
    wl_cells_clear(matcher->cells, WL_TAUGHT_FRAMES + WL_LEARNT_FRAMES);
}

void wl_matcher_start(wl_matcher *matcher, const wl_model *model, uint32_t position)
{
    matcher->model = model;
    matcher->position = position;
    for (size_t slot = 0; slot < WL_SLOTS; slot++) {
        wl_matcher_set(matcher, slot, matcher->templates[slot]);
    }
    wl_matcher_reset(matcher);
}

/* Of matches that overlap, only the best is kept. */
static void note_name(wl_matcher *matcher, wl_name_match name)
{
    wl_name_match *latest = matcher->names;
    if (name.similarity < LEAST_SIMILARITY) {
        return;
    }
    if (!overlap(latest->span, name.span)) {
        memmove(latest + 1, latest, (WL_RECENT_NAMES - 1) * sizeof *latest);
        *latest = name;
    } else if (name.similarity > latest->similarity) {
        *latest = name;
    }
    matcher->name_steps = MOST_GAP_STEPS + 2 * WL_FRAME_STEPS * WL_TEMPLATE_FRAMES;
}

static bool have_one_name(const wl_matcher *matcher, uint32_t first, uint32_t second)
{
    const wl_phrase *a = phrase_at(matcher, first), *b = phrase_at(matcher, second);
    return a->name_bytes == b->name_bytes && memcmp(a->text, b->text, a->name_bytes) == 0;
}

/* Returns the best match of a phrase's name that ends shortly before a step, or all zeros. */
static wl_name_match name_before(const wl_matcher *matcher, uint32_t phrase, uint32_t step)
{
    wl_name_match best = {0};
    for (size_t i = 0; i < WL_RECENT_NAMES; i++) {
        const wl_name_match *name = &matcher->names[i];
        const int32_t gap = steps_between(wl_span_end(name->span), step);
        if (name->span.count > 0 && gap >= -OVERLAP_STEPS && gap <= MOST_GAP_STEPS &&
            name->similarity > best.similarity && have_one_name(matcher, name->phrase, phrase)) {
            best = *name;
        }
    }
    return best;
}

/* A part that stands alone is scored as if it were both parts, less a handicap. */
static void propose(wl_matcher *matcher, size_t slot, wl_match match, wl_span span)
{
    const wl_template *template = matcher->templates[slot];
    const uint32_t phrase = matcher->phrases[slot];
    wl_name_match name = {.span = {span.first, 0}};
    if (template->part == WL_PART_WORDING && phrase_at(matcher, phrase)->name_bytes > 0) {
        name = name_before(matcher, phrase, span.first);
        if (name.is_typed) {
            name.similarity = wl_smaller(name.similarity, match.similarity + USUAL_NAME_LEAD);
            name.weakest = name.similarity - USUAL_DIP;
        }
    } else {
        name.similarity = match.similarity -= LONE_HANDICAP;
        name.weakest = match.weakest -= LONE_HANDICAP;
    }
    const int32_t rank = 2 * (name.similarity + match.similarity) + match.weakest;
    const wl_span whole = {name.span.first, wl_span_end(span) - name.span.first};
    wl_proposal *held = &matcher->proposal;
    const bool competes = held->is_waiting || overlap(whole_of(&held->utterance), whole);
    if (name.similarity < LEAST_SIMILARITY) {
        return;
    }
    if (competes && rank <= held->rank) {
        held->rival_rank = wl_larger(held->rival_rank, phrase == held->phrase ? 0 : rank);
        return;
    }
    const int32_t rival_rank = !competes                ? 0
                               : phrase == held->phrase ? held->rival_rank
                                                        : held->rank;
    *held =
        (wl_proposal){.phrase = phrase, .rank = rank, .rival_rank = rival_rank, .is_waiting = true};
    held->utterance.spans[WL_PART_NAME] = held->evidence.name = name.span;
    held->utterance.spans[template->part] = held->evidence.wording = span;
    held->evidence.name_similarity = name.similarity;
    held->evidence.name_weakest = name.weakest;
    held->evidence.match = match;
    held->evidence.template_frames = template->length;
}

/* Returns the work that it took. A learnt wording rests until its name has been heard. */
static int32_t match_slot(wl_matcher *matcher, size_t slot)
{
    const wl_template *template = matcher->templates[slot];
    if (matcher->phrases[slot] == WL_NO_PHRASE) {
        return 0;
    }
    const wl_phrase *phrase = phrase_at(matcher, matcher->phrases[slot]);
    const bool is_name = template->part == WL_PART_NAME && !is_free(phrase);
    const bool may_rest =
        slot >= WL_TAUGHT_SLOTS && template->part == WL_PART_WORDING && phrase->name_bytes > 0;
    if (may_rest && matcher->name_steps == 0) {
        return 0;
    }
    const size_t first = first_cell(matcher, slot);
    if (first + template->length > end_of_cells(slot)) {
        return 0;
    }
    if (may_rest && matcher->name_steps <= WL_FRAME_STEPS) {
        wl_cells_clear(matcher->cells + first, template->length);
        return SLOT_WORK;
    }
    const wl_match match = wl_template_advance(template, matcher->cells + first, &matcher->query);
    const uint32_t count = match.frames * WL_FRAME_STEPS;
    const wl_span span = {matcher->step + 1 - count, count};
    if (is_name) {
        note_name(matcher, (wl_name_match){span, matcher->phrases[slot], match.similarity,
                                           match.weakest, false});
    } else if (match.similarity >= LEAST_SIMILARITY) {
        propose(matcher, slot, match, span);
    }
    return SLOT_WORK + match.work;
}

static void forget_if_old(wl_span *span, uint32_t now)
{
    span->count = now - span->first < OLDEST_STEPS ? span->count : 0;
}

static bool listens_to_any(const wl_matcher *matcher, size_t slots)
{
    bool has = false;
    for (size_t slot = 0; slot < slots; slot++) {
        has = has || matcher->phrases[slot] != WL_NO_PHRASE;
    }
    return has;
}

/* Returns the work that is left of `work`. */
static int32_t follow(wl_matcher *matcher, const wl_history *history, wl_network *network,
                      int32_t work)
{
    if (history->now - matcher->step > MOST_LAG_STEPS || !listens_to_any(matcher, WL_SLOTS)) {
        matcher->step = history->now;
        matcher->next_slot = WL_SLOTS;
    }
    while (work >= SLOT_WORK + WL_TEMPLATE_FRAMES) {
        if (matcher->next_slot < WL_SLOTS) {
            work -= match_slot(matcher, matcher->next_slot++);
        } else if (history->now - matcher->step >= WL_FRAME_STEPS && work >= WL_HEARING_WORK) {
            matcher->step += WL_FRAME_STEPS;
            matcher->next_slot = 0;
            matcher->name_steps -= matcher->name_steps > 0 ? WL_FRAME_STEPS : 0;
            wl_query_at(&matcher->query, network, history, matcher->step);
            work -= WL_HEARING_WORK;
        } else {
            break;
        }
    }
    return work;
}

static bool has_matched_to(const wl_matcher *matcher, uint32_t step)
{
    const uint32_t done = matcher->step - (matcher->next_slot < WL_SLOTS ? WL_FRAME_STEPS : 0);
    return steps_between(step, done) >= 0;
}

static wl_utterance utterance_of(const wl_alignment *alignment, int32_t score)
{
    wl_utterance utterance = {.verified = score};
    for (size_t i = 0; i < alignment->count; i++) {
        if (wl_part_of(alignment, i) != WL_PART_EXTRA) {
            wl_span *span = &utterance.spans[wl_part_of(alignment, i)];
            span->first = span->count > 0 ? span->first : alignment->steps[i] - WL_LEAD_STEPS;
            span->count = alignment->steps[i] + WL_TAIL_STEPS + 1 - span->first;
        }
    }
    return utterance;
}

static bool has_taught_name(const wl_matcher *matcher, const wl_candidate *candidate)
{
    return matcher->templates[0] && !candidate->sentence.is_group;
}

/* A typed name that the verifier has heard serves a wording as a template's match would. Where
 * anything was taught, any other candidate waits until the matcher has come as far. */
static void take_verdict(wl_matcher *matcher, const wl_alignment *alignment,
                         wl_candidate *candidate)
{
    const wl_utterance utterance = utterance_of(alignment, candidate->score);
    if (candidate->is_name_alone && !has_taught_name(matcher, candidate)) {
        const int32_t similarity = TYPED_NAME_SIMILARITY + candidate->score / SCORE_A_SIMILARITY;
        note_name(matcher, (wl_name_match){utterance.spans[WL_PART_NAME],
                                           candidate->sentence.phrase, similarity, 0, true});
        return;
    }
    const bool is_held_better =
        matcher->holds_verdict && !matcher->verdict.is_name_alone &&
        (candidate->is_name_alone || candidate->score < matcher->verdict.score);
    if (!is_held_better) {
        matcher->verdict = *candidate;
        matcher->verified = matcher->utterance = utterance;
    }
    matcher->holds_verdict = listens_to_any(matcher, WL_TAUGHT_SLOTS);
    candidate->sentence.phrase = matcher->holds_verdict ? WL_NO_PHRASE : candidate->sentence.phrase;
}

/* Gives the verifier's candidate, with a taught name's template as evidence for that name. */
static void release_verdict(wl_matcher *matcher, wl_candidate *candidate)
{
    int32_t similarity = 0;
    for (size_t i = 0; i < WL_RECENT_NAMES; i++) {
        if (overlap(matcher->names[i].span, matcher->verified.spans[WL_PART_NAME])) {
            similarity = wl_larger(similarity, matcher->names[i].similarity);
        }
    }
    wl_candidate *verdict = &matcher->verdict;
    if (has_taught_name(matcher, verdict)) {
        const int32_t matched = (similarity - TAUGHT_NAME_SIMILARITY) * SCORE_A_SIMILARITY;
        verdict->name_score =
            (verdict->name_score + TEMPLATE_SHARES * matched) / (TEMPLATE_SHARES + 1);
        verdict->score = matcher->verified.verified = wl_candidate_score(verdict);
        verdict->alternative =
            verdict->name_score < verdict->other_score ? WL_ALTERNATIVE_NAME : verdict->alternative;
    }
    matcher->holds_verdict = false;
    matcher->utterance = matcher->verified;
    verdict->quiet_steps = candidate->quiet_steps;
    *candidate = *verdict;
}

/* A taught command goes first, since the search may take its foreign words for a typed one. */
static bool may_release_verdict(const wl_matcher *matcher)
{
    const wl_proposal *proposal = &matcher->proposal;
    const wl_span whole = whole_of(&matcher->verified);
    const bool must_wait = proposal->is_waiting && overlap(whole, whole_of(&proposal->utterance)) &&
                           wl_matcher_taught(matcher, proposal->phrase, WL_PART_WORDING);
    return matcher->holds_verdict && !must_wait &&
           has_matched_to(matcher, wl_span_end(whole) + WL_FRAME_STEPS);
}

/* Gives the proposal as a candidate, unless it is not even a near miss. */
static void release_proposal(wl_matcher *matcher, const wl_history *history,
                             wl_candidate *candidate)
{
    wl_proposal *proposal = &matcher->proposal;
    const wl_candidate *verdict = &matcher->verdict;
    const wl_phrase *phrase = phrase_at(matcher, proposal->phrase);
    const wl_span whole = whole_of(&proposal->utterance);
    const bool is_judged = !verdict->is_name_alone && overlap(whole, whole_of(&matcher->verified));
    const bool agrees = is_judged && verdict->sentence.phrase == proposal->phrase &&
                        verdict->sentence.slot_count == 0 && !verdict->sentence.is_unlisted;
    wl_match_evidence *evidence = &proposal->evidence;
    evidence->lead = (proposal->rank - proposal->rival_rank) / WORDING_SHARES;
    evidence->support = agrees ? verdict->score : WL_SCORE_MIN;
    evidence->opposition = is_judged && !agrees ? verdict->score : WL_SCORE_MIN;
    evidence->alternative = is_judged ? verdict->alternative : WL_ALTERNATIVES;
    evidence->is_taught = wl_matcher_taught(matcher, proposal->phrase, WL_PART_WORDING) != NULL;
    uint32_t alternative = WL_ALTERNATIVE_NAME;
    const int32_t score = wl_match_score(evidence, history, &alternative);
    proposal->is_waiting = false;
    if (score < phrase->threshold - WL_NEAR_MISS_RANGE ||
        !wl_span_is_speech(evidence->name, history) ||
        !wl_span_is_speech(evidence->wording, history)) {
        return;
    }
    matcher->utterance = proposal->utterance;
    matcher->utterance.verified = evidence->support;
    *candidate = (wl_candidate){
        .sentence.phrase = proposal->phrase,
        .score = score,
        .start_age = history->now - whole.first - WL_LEAD_STEPS,
        .end_age = history->now + 1 + WL_TAIL_STEPS - wl_span_end(whole),
        .alternative = alternative,
        .quiet_steps = candidate->quiet_steps,
    };
    memcpy(candidate->sentence.text, agrees ? verdict->sentence.text : phrase->text,
           agrees ? WL_SENTENCE_BYTES : WL_TEXT_BYTES);
}

/* No better match has come in a pause, and the search has nothing more for the verifier. */
static bool is_ripe(const wl_matcher *matcher, const wl_search *search, const wl_history *history)
{
    const uint32_t end = wl_span_end(whole_of(&matcher->proposal.utterance));
    const bool is_pending = search->sentence.path.token != 0;
    return matcher->proposal.is_waiting && has_matched_to(matcher, end + WL_PAUSE_STEPS - 1) &&
           steps_between(end, history->now) >= WL_PAUSE_STEPS &&
           (!is_pending || (history->now - end >= MOST_WAIT_STEPS && !search->sentence.may_go_on));
}

int32_t wl_matcher_step(wl_matcher *matcher, const wl_verifier *verifier, const wl_search *search,
                        const wl_history *history, wl_network *network, wl_candidate *candidate)
{
    matcher->verdict.start_age++;
    matcher->verdict.end_age++;
    forget_if_old(&matcher->names[history->now % WL_RECENT_NAMES].span, history->now);
    forget_if_old(&matcher->verified.spans[history->now % WL_SPOKEN_PARTS], history->now);
    forget_if_old(&matcher->proposal.utterance.spans[history->now % WL_SPOKEN_PARTS], history->now);
    int32_t work = 0;
    if (candidate->sentence.phrase != WL_NO_PHRASE) {
        take_verdict(matcher, &verifier->alignment, candidate);
    } else if (!verifier->is_busy) {
        work = follow(matcher, history, network,
                      wl_history_is_paused(history) ? PAUSE_WORK : STEP_WORK);
    }
    if (candidate->sentence.phrase != WL_NO_PHRASE) {
        return 0;
    }
    if (may_release_verdict(matcher)) {
        release_verdict(matcher, candidate);
    } else if (!verifier->is_busy && is_ripe(matcher, search, history)) {
        release_proposal(matcher, history, candidate);
    }
    return work;
}
