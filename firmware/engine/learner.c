#include "learner.h"

#include <string.h>

/* The similarities were chosen as those in template_matcher.c were. */
enum {
    SAME_SIMILARITY = 520,   /* from which a take is blended into a template */
    VOICE_SIMILARITY = 660,  /* or into a proven one, which another person's takes would blur */
    TAUGHT_SIMILARITY = 450, /* from which a taught template vouches for a take */
    VOUCHING_RANGE =
        1536, /* under the threshold, within which the verifier vouches for a detection */
    REVISIONS_A_TAKE = 16, /* for which each take keeps a template that is no longer used */
    MOST_TAKES = 8,
    UNPACKING_WORK = 10,
};

static const wl_template *const *learnt_of(const wl_matcher *matcher)
{
    return matcher->templates + WL_TAUGHT_SLOTS;
}

uint32_t wl_learnt_count(const wl_template *const *learnt)
{
    uint32_t count = 0;
    for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
        count += learnt[slot] != NULL;
    }
    return count;
}

uint32_t wl_learnt_revision(const wl_template *const *learnt)
{
    uint32_t revision = 0;
    for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
        revision = learnt[slot] && learnt[slot]->stamp > revision ? learnt[slot]->stamp : revision;
    }
    return revision;
}

bool wl_learnt_apply(const wl_template **learnt, const void *list, size_t bytes)
{
    size_t at = sizeof(uint32_t), frames = 0;
    if (bytes < at) {
        return false;
    }
    for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
        learnt[slot] = *(const uint32_t *)list >> slot & 1 ? NULL : learnt[slot];
    }
    while (at < bytes) {
        const wl_template *template = (const void *)((const uint8_t *)list + at);
        if (!wl_template_is_valid(template, bytes - at) || template->slot >= WL_LEARNT_SLOTS) {
            return false;
        }
        learnt[template->slot] = template;
        at += wl_template_bytes(template);
    }
    for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
        frames += learnt[slot] ? learnt[slot]->length : 0;
    }
    return frames <= WL_LEARNT_FRAMES;
}

static void begin_part(wl_learner *learner, uint32_t part)
{
    learner->part = part;
    learner->slot = learner->closest = learner->blended = 0;
    learner->closest_similarity = SAME_SIMILARITY - 1;
    learner->warp.done = 0;
}

static void take_in_hand(wl_learner *learner, wl_take take)
{
    learner->take = take;
    learner->next.state = WL_TAKE_NONE;
    learner->parts[WL_PART_NAME].length = learner->parts[WL_PART_WORDING].length = 0;
    begin_part(learner, WL_PART_NAME);
}

void wl_learner_reset(wl_learner *learner)
{
    take_in_hand(learner, (wl_take){0});
}

static uint32_t frames_of(const wl_take *take, size_t part)
{
    return (take->utterance.spans[part].count + WL_FRAME_STEPS - 1) / WL_FRAME_STEPS;
}

static wl_take *latest_take(wl_learner *learner)
{
    return learner->next.state != WL_TAKE_NONE ? &learner->next : &learner->take;
}

static bool is_waiting(const wl_take *take)
{
    return take->state == WL_TAKE_MISSED || take->state == WL_TAKE_OBEYED;
}

const wl_take *wl_learner_waiting(wl_learner *learner)
{
    return is_waiting(latest_take(learner)) ? latest_take(learner) : NULL;
}

static void settle(wl_take *take, bool is_right)
{
    if (is_waiting(take)) {
        take->is_vouched = take->is_vouched || take->state == WL_TAKE_MISSED;
        take->state = is_right ? WL_TAKE_ACCEPTED : WL_TAKE_NONE;
    }
}

void wl_learner_judge(wl_learner *learner, bool is_right)
{
    settle(latest_take(learner), is_right);
}

/* A template could not tell one value of a slot from another, and the group's name has none. */
static wl_take take_of(const wl_matcher *matcher, wl_event event, const wl_candidate *candidate)
{
    const wl_sentence *sentence = &candidate->sentence;
    const int32_t threshold = wl_model_phrases(matcher->model)[event.phrase].threshold;
    wl_take take = {
        .state = event.kind == WL_EVENT_DETECTION ? WL_TAKE_OBEYED : WL_TAKE_MISSED,
        .phrase = event.phrase,
        .age = candidate->end_age,
        .utterance = matcher->utterance,
        .is_vouched = matcher->utterance.verified >= threshold - VOUCHING_RANGE,
    };
    const bool is_plain = sentence->slot_count == 0 && !sentence->is_group && !event.is_correction;
    const bool fits = frames_of(&take, WL_PART_NAME) <= WL_TEMPLATE_FRAMES &&
                      frames_of(&take, WL_PART_WORDING) <= WL_TEMPLATE_FRAMES;
    const bool may_be_vouched = take.is_vouched || take.state == WL_TAKE_MISSED ||
                                wl_matcher_taught(matcher, take.phrase, WL_PART_WORDING);
    take.state = is_plain && fits && may_be_vouched ? take.state : WL_TAKE_NONE;
    return take;
}

/* Returns whether the event's own take is still wanted. A second try is not learnt beside the
 * first, or one false switch that took two tries would prove its own template. */
static bool judge_by(wl_take *earlier, wl_event event, const wl_candidate *candidate)
{
    const bool is_later = candidate->start_age < earlier->age;
    const bool is_soon = !is_later || earlier->age - candidate->start_age <= WL_UNDO_STEPS;
    const bool is_same = event.phrase == earlier->phrase;
    if (earlier->state == WL_TAKE_OBEYED) {
        if (event.kind == WL_EVENT_NEAR_MISS && is_soon && is_same) {
            return false;
        }
        settle(earlier, !event.is_correction && (is_same || !is_soon));
    } else if (earlier->state == WL_TAKE_MISSED) {
        if (event.kind == WL_EVENT_DETECTION && is_same && is_later &&
            earlier->age - candidate->start_age <= WL_SECOND_TRY_STEPS) {
            earlier->state = WL_TAKE_OBEYED; /* so that undoing the second try drops it */
            earlier->age = candidate->end_age;
            earlier->is_vouched = true;
            return false;
        }
        settle(earlier, false);
    }
    return true;
}

static void grow_older(wl_take *take)
{
    take->age += take->state != WL_TAKE_NONE;
    if (take->age > WL_VERDICT_STEPS) {
        settle(take, take->state == WL_TAKE_OBEYED);
    }
}

void wl_learner_step(wl_learner *learner, const wl_matcher *matcher, wl_event event,
                     const wl_candidate *candidate)
{
    grow_older(&learner->take);
    grow_older(&learner->next);
    if ((event.kind == WL_EVENT_DETECTION || event.kind == WL_EVENT_NEAR_MISS) &&
        judge_by(latest_take(learner), event, candidate)) {
        learner->next = take_of(matcher, event, candidate);
    }
}

/* Makes one more of the take's frames, unless it has them all. The history may have lost them. */
static bool copy_frame(wl_learner *learner, const wl_history *history, wl_network *network)
{
    for (size_t part = 0; part < WL_SPOKEN_PARTS; part++) {
        wl_template *made = &learner->parts[part];
        if (made->length < frames_of(&learner->take, part)) {
            const wl_span span = learner->take.utterance.spans[part];
            const uint32_t first = span.first + made->length * (uint32_t)WL_FRAME_STEPS;
            wl_query query;
            wl_query_at(&query, network, history, first + 1);
            wl_frame_pack(&made->frames[made->length++], &query);
            if (history->now - first >= history->length ||
                (made->length == 1 && !wl_span_is_clear(span, history))) {
                learner->take.state = WL_TAKE_NONE;
            }
            return true;
        }
    }
    return false;
}

/* Takes keep a template, and time without use wears that away. */
static size_t least_useful(const wl_template *const *learnt, uint32_t dropped)
{
    size_t found = 0;
    uint64_t least = UINT64_MAX;
    for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
        if (learnt[slot] && !(dropped >> slot & 1)) {
            const uint64_t use =
                (uint64_t)learnt[slot]->stamp + learnt[slot]->takes * (uint64_t)REVISIONS_A_TAKE;
            found = use < least ? slot : found;
            least = use < least ? use : least;
        }
    }
    return found;
}

/* Gives a new template a slot, and drops others until its frames fit. */
static void make_room(wl_change *change, const wl_template *const *learnt)
{
    size_t frames = change->template.length, slot = WL_LEARNT_SLOTS;
    for (size_t other = 0; other < WL_LEARNT_SLOTS; other++) {
        frames += learnt[other] ? learnt[other]->length : 0;
        slot = learnt[other] || slot < WL_LEARNT_SLOTS ? slot : other;
    }
    while (slot == WL_LEARNT_SLOTS || frames > WL_LEARNT_FRAMES) {
        slot = least_useful(learnt, change->dropped);
        change->dropped |= 1U << slot;
        frames -= learnt[slot]->length;
    }
    change->template.slot = (uint8_t)slot;
}

static void end_part(wl_learner *learner)
{
    if (learner->part == WL_PART_NAME) {
        begin_part(learner, WL_PART_WORDING);
    } else {
        learner->take.state = WL_TAKE_NONE;
    }
}

static void give_change(wl_learner *learner, const wl_matcher *matcher)
{
    const wl_template *closest = learner->closest ? matcher->templates[learner->closest] : NULL;
    wl_template *made = &learner->change.template;
    learner->change.dropped = 0;
    if (closest) {
        memcpy(made, closest, offsetof(wl_template, frames));
        made->takes = (uint8_t)wl_smaller(closest->takes + 1, MOST_TAKES);
    } else {
        *made = learner->parts[learner->part];
        made->key = wl_matcher_key(matcher, learner->take.phrase, (wl_part)learner->part);
        made->part = (uint8_t)learner->part;
        made->takes = 1;
        make_room(&learner->change, learnt_of(matcher));
    }
    made->stamp = wl_learnt_revision(learnt_of(matcher)) + 1;
    learner->has_change = true;
    end_part(learner);
}

/* Compares the part with one more frame of one template: first with a taught one if that has to
 * vouch for it, and then with each learnt one that has its key. The matcher lets a taught command's
 * templates overrule the verifier, so only the taught words may become one. */
static void compare(wl_learner *learner, const wl_matcher *matcher)
{
    const wl_part part = (wl_part)learner->part;
    const wl_template *take = &learner->parts[part];
    const bool is_check = learner->slot == 0;
    const wl_template *template = matcher->templates[learner->slot];
    if (is_check) {
        template = learner->take.is_vouched &&part == WL_PART_NAME
                       ? NULL
                       : wl_matcher_taught(matcher, learner->take.phrase, part);
    }
    if (template && !wl_warp_step(&learner->warp, template, take)) {
        return;
    }
    const wl_match match = learner->warp.best;
    if (is_check && template && match.similarity < TAUGHT_SIMILARITY) {
        learner->take.state = WL_TAKE_NONE;
    }
    /* "Turn on" matches a part of "turn on the light", and is another template all the same. */
    if (!is_check && template && match.similarity > learner->closest_similarity &&
        (template->takes < WL_PROVEN_TAKES || match.similarity >= VOICE_SIMILARITY) &&
        3 * match.frames >= 2U * take->length) {
        learner->closest = learner->slot;
        learner->closest_similarity = match.similarity;
    }
    const uint32_t key = wl_matcher_key(matcher, learner->take.phrase, part);
    learner->warp.done = 0;
    learner->slot = is_check ? WL_TAUGHT_SLOTS : learner->slot + 1;
    while (learner->slot < WL_SLOTS &&
           !(matcher->templates[learner->slot] && matcher->templates[learner->slot]->key == key)) {
        learner->slot++;
    }
}

/* The take's own frames draw the lot. A count would be lost with the power, and would keep in step
 * with a household that says on and off in turn. */
static bool is_rationed(const wl_learner *learner, const wl_matcher *matcher)
{
    const wl_template *take = &learner->parts[learner->parts[WL_PART_NAME].length == 0];
    return wl_learnt_revision(learnt_of(matcher)) >= WL_FREE_REVISIONS &&
           wl_crc32(&take->frames[take->length / 2], sizeof(wl_frame)) % WL_RATIONED_COMMANDS != 0;
}

/* Does the next small piece of learning a take that has been accepted. */
static void learn(wl_learner *learner, const wl_matcher *matcher)
{
    const wl_template *take = &learner->parts[learner->part];
    const wl_template *closest = learner->closest ? matcher->templates[learner->closest] : NULL;
    if (learner->part == WL_PART_NAME && learner->slot == 0 && is_rationed(learner, matcher)) {
        learner->take.state = WL_TAKE_NONE;
    } else if (take->length == 0) {
        end_part(learner);
    } else if (learner->slot < WL_SLOTS) {
        compare(learner, matcher);
    } else if (closest && learner->warp.done < take->length) {
        wl_warp_step(&learner->warp, closest, take);
    } else if (closest && learner->blended < closest->length) {
        wl_warp_blend(&learner->warp, closest, take, learner->blended,
                      &learner->change.template.frames[learner->blended]);
        learner->blended++;
    } else {
        give_change(learner, matcher);
    }
}

void wl_learner_work(wl_learner *learner, const wl_matcher *matcher, const wl_history *history,
                     wl_network *network, int32_t work)
{
    while (work >= WL_HEARING_WORK + WL_PACKING_WORK) {
        if (learner->take.state == WL_TAKE_NONE) {
            if (learner->next.state == WL_TAKE_NONE) {
                return;
            }
            take_in_hand(learner, learner->next);
        } else if (copy_frame(learner, history, network)) {
            work -= WL_HEARING_WORK + WL_PACKING_WORK;
        } else if (learner->take.state == WL_TAKE_ACCEPTED && !learner->has_change) {
            learn(learner, matcher);
            work -= WL_PACKING_WORK + UNPACKING_WORK;
        } else {
            return;
        }
    }
}
