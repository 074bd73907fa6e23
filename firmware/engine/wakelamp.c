#include "wakelamp.h"

#include <string.h>

#include "learning.h"

enum { SCORES = 32 };

struct wl_detector {
    wl_engine engine;
    size_t memory_bytes; /* the engine's, which follow this structure */
    uint64_t time_ms;
    struct {
        uint32_t phrase;
        int32_t score;
    } highest[SCORES];     /* of the phrases that scored best in the latest samples */
    size_t scored;         /* how many */
    wl_learning *learning; /* or NULL */
    bool learns, gives_feedback;
    size_t waiting; /* samples of the next hop */
    int16_t hop[WL_HOP_SAMPLES];
    uint32_t detections; /* so far, which chooses the place for the next one's text */
    char texts[WL_DETECTOR_TEXTS][WL_SENTENCE_BYTES];
};

enum { ALIGNMENT = _Alignof(wl_detector), HOP_MS = 1000 * WL_HOP_SAMPLES / WL_SAMPLE_RATE_HZ };

_Static_assert(sizeof(wl_detector) + ALIGNMENT <= WL_DETECTOR_STATE_BYTES, "the state fits");
_Static_assert(sizeof(wl_learning) + ALIGNMENT <= WL_DETECTOR_LEARNING_BYTES, "so does learning");
_Static_assert(WL_DETECTOR_LEARNED_BYTES == WL_LEARNED_BYTES, "the header has the saved size");
_Static_assert(WL_DETECTOR_RATE_HZ == WL_SAMPLE_RATE_HZ, "the header has the front end's rate");
_Static_assert(WL_DETECTOR_TAIL_MS % HOP_MS == 0, "the tail is whole hops");

size_t wl_detector_bytes(const void *model, size_t model_bytes)
{
    if (!model || (uintptr_t)model % 4 != 0 || wl_model_check(model, model_bytes) != WL_MODEL_OK) {
        return 0;
    }
    return WL_DETECTOR_STATE_BYTES + wl_engine_memory_bytes(model);
}

static size_t to_alignment(const void *memory)
{
    return (ALIGNMENT - (uintptr_t)memory % ALIGNMENT) % ALIGNMENT;
}

static void start(wl_detector *detector, const wl_model *model, uint32_t name)
{
    wl_engine_init(&detector->engine, model, detector + 1, detector->memory_bytes);
    wl_engine_select(&detector->engine, name);
    if (detector->learning) {
        wl_learning_attach(detector->learning, &detector->engine, detector->learns);
    }
    detector->scored = 0;
    detector->time_ms = 0;
    detector->waiting = 0;
}

wl_detector *wl_detector_init(void *memory, size_t memory_bytes, const void *model,
                              size_t model_bytes)
{
    const size_t needed = wl_detector_bytes(model, model_bytes);
    if (!memory || needed == 0 || memory_bytes < needed) {
        return NULL;
    }
    const size_t skipped = to_alignment(memory);
    wl_detector *detector = (void *)((uint8_t *)memory + skipped);
    detector->memory_bytes = memory_bytes - skipped - sizeof *detector;
    detector->detections = 0;
    detector->learning = NULL;
    detector->gives_feedback = false;
    start(detector, model, 0);
    return detector;
}

void wl_detector_reset(wl_detector *detector)
{
    if (detector) {
        start(detector, detector->engine.model, detector->engine.position);
    }
}

void wl_detector_select(wl_detector *detector, uint32_t name)
{
    if (detector) {
        wl_engine_select(&detector->engine, name);
    }
}

bool wl_detector_learn(wl_detector *detector, void *memory, size_t memory_bytes, bool learns)
{
    if (!detector || !memory || memory_bytes < WL_DETECTOR_LEARNING_BYTES) {
        return false;
    }
    detector->learning = memset((uint8_t *)memory + to_alignment(memory), 0, sizeof(wl_learning));
    detector->learns = learns;
    wl_detector_reset(detector);
    return true;
}

void wl_detector_judge(wl_detector *detector, bool was_meant)
{
    if (detector && detector->learning) {
        wl_learner_judge(&detector->learning->learner, was_meant);
    }
}

uint32_t wl_detector_revision(const wl_detector *detector)
{
    return detector && detector->learning
               ? wl_learnt_revision(detector->learning->matcher.templates + WL_TAUGHT_SLOTS)
               : 0;
}

size_t wl_detector_save(const wl_detector *detector, void *bytes, size_t capacity)
{
    return detector && detector->learning && bytes && capacity >= WL_DETECTOR_LEARNED_BYTES
               ? wl_learning_save(detector->learning, bytes)
               : 0;
}

bool wl_detector_load(wl_detector *detector, const void *bytes, size_t size_bytes)
{
    return detector && detector->learning && bytes && (uintptr_t)bytes % 4 == 0 &&
           wl_learning_load(detector->learning, bytes, size_bytes) == WL_MODEL_OK;
}

static float in_nats(int32_t score)
{
    return (float)score / WL_SCORE_ONE;
}

void wl_detector_give_feedback(wl_detector *detector, bool gives)
{
    if (detector) {
        detector->gives_feedback = gives;
    }
}

float wl_detector_score(const wl_detector *detector, uint32_t phrase)
{
    for (size_t i = 0; detector && i < detector->scored; i++) {
        if (detector->highest[i].phrase == phrase) {
            return in_nats(detector->highest[i].score);
        }
    }
    return in_nats(WL_SCORE_MIN);
}

/* With no room left, a phrase takes the place of the one that scored lowest. */
static void keep_highest(wl_detector *detector)
{
    const uint32_t phrase = detector->engine.candidate.sentence.phrase;
    const int32_t score = wl_engine_score(&detector->engine, phrase);
    if (score == WL_SCORE_MIN) {
        return;
    }
    size_t at = 0, lowest = 0;
    for (; at < detector->scored && detector->highest[at].phrase != phrase; at++) {
        lowest = detector->highest[at].score < detector->highest[lowest].score ? at : lowest;
    }
    at = at < SCORES ? at : lowest;
    if (at == detector->scored || score > detector->highest[at].score) {
        detector->scored += at == detector->scored;
        detector->highest[at].phrase = phrase;
        detector->highest[at].score = score;
    }
}

const wl_slot *wl_detection_slot(const wl_detection *heard, const char *name)
{
    for (size_t i = 0; heard && name && i < heard->slot_count; i++) {
        if (strcmp(heard->slots[i].name, name) == 0) {
            return &heard->slots[i];
        }
    }
    return NULL;
}

static void report(wl_detector *detector, wl_event event, wl_detection_handler *handler,
                   void *context)
{
    const wl_model *model = detector->engine.model;
    const wl_sentence *said = &detector->engine.candidate.sentence;
    wl_slot slots[WL_MAX_SLOTS];
    wl_detection heard = {
        .phrase = "",
        .action = "",
        .time_ms = detector->time_ms,
        .score = in_nats(event.score),
        .kind = event.kind == WL_EVENT_NAME ? WL_HEARD_NAME : WL_HEARD_NOT_UNDERSTOOD,
        .is_correction = event.is_correction,
        .slots = slots,
    };
    if (said->phrase != WL_NO_PHRASE) {
        char *text = detector->texts[detector->detections++ % WL_DETECTOR_TEXTS];
        heard.phrase = memcpy(text, said->text, WL_SENTENCE_BYTES);
    }
    if (event.kind == WL_EVENT_DETECTION) {
        heard.kind = WL_HEARD_COMMAND;
        heard.action = wl_model_phrases(model)[event.phrase].command;
        heard.slot_count = said->slot_count;
    }
    for (size_t i = 0; i < heard.slot_count; i++) {
        const wl_slot_value *value = &said->slots[i];
        const char *text = value->text_at ? wl_model_text(model, value->text_at) : NULL;
        slots[i] = (wl_slot){wl_model_text(model, value->name_at), text, value->number};
    }
    handler(context, &heard);
}

bool wl_detector_feed(wl_detector *detector, const int16_t *samples, size_t count,
                      wl_detection_handler *handler, void *context)
{
    if (!detector || (!samples && count > 0)) {
        return false;
    }
    for (size_t steps = 0; count > 0;) {
        const size_t room = WL_HOP_SAMPLES - detector->waiting, taken = count < room ? count : room;
        memcpy(detector->hop + detector->waiting, samples, taken * sizeof *samples);
        samples += taken;
        count -= taken;
        detector->waiting = (detector->waiting + taken) % WL_HOP_SAMPLES;
        if (detector->waiting > 0) {
            break;
        }
        detector->time_ms += HOP_MS;
        const wl_event event = wl_engine_feed(&detector->engine, detector->hop);
        if (detector->engine.frames == 0) {
            detector->scored = steps++ == 0 ? 0 : detector->scored;
            keep_highest(detector);
            if (detector->learning) {
                wl_learning_keep(detector->learning);
            }
        }
        const bool is_feedback =
            event.kind == WL_EVENT_NAME || event.kind == WL_EVENT_NOT_UNDERSTOOD;
        if (handler &&
            (event.kind == WL_EVENT_DETECTION || (is_feedback && detector->gives_feedback))) {
            report(detector, event, handler, context);
        }
    }
    return true;
}

bool wl_detector_finish(wl_detector *detector, wl_detection_handler *handler, void *context)
{
    static const int16_t SILENCE[WL_HOP_SAMPLES] = {0};
    if (!detector) {
        return false;
    }
    for (int time_ms = 0; time_ms < WL_DETECTOR_LONG_TAIL_MS; time_ms += HOP_MS) {
        if (time_ms >= WL_DETECTOR_TAIL_MS && !wl_engine_is_deciding(&detector->engine)) {
            break;
        }
        wl_detector_feed(detector, SILENCE, WL_HOP_SAMPLES, handler, context);
    }
    wl_detector_stop(detector);
    return true;
}

void wl_detector_stop(wl_detector *detector)
{
    if (detector && detector->learning) {
        wl_learning_finish(detector->learning, &detector->engine);
    }
    wl_detector_reset(detector);
}
