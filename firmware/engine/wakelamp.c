#include "wakelamp.h"

#include <string.h>

#include "engine.h"

struct wl_detector {
    wl_engine engine;
    size_t memory_bytes; /* the engine's, which follow this structure */
    uint64_t time_ms;
    int32_t highest[WL_MAX_PHRASES];
    size_t waiting; /* samples of the next hop */
    int16_t hop[WL_HOP_SAMPLES];
    uint32_t detections; /* so far, which chooses the place for the next one's text */
    char texts[WL_DETECTOR_TEXTS][WL_TEXT_BYTES];
};

enum { ALIGNMENT = _Alignof(wl_detector), HOP_MS = 1000 * WL_HOP_SAMPLES / WL_SAMPLE_RATE_HZ };

_Static_assert(sizeof(wl_detector) + ALIGNMENT <= WL_DETECTOR_STATE_BYTES, "the state fits");
_Static_assert(WL_DETECTOR_RATE_HZ == WL_SAMPLE_RATE_HZ, "the header has the front end's rate");
_Static_assert(WL_DETECTOR_TAIL_MS % HOP_MS == 0, "the tail is whole hops");

size_t wl_detector_bytes(const void *model, size_t model_bytes)
{
    if (!model || (uintptr_t)model % 4 != 0 || wl_model_check(model, model_bytes) != WL_MODEL_OK) {
        return 0;
    }
    return WL_DETECTOR_STATE_BYTES + wl_engine_memory_bytes(model);
}

static void start(wl_detector *detector, const wl_model *model, uint32_t name)
{
    wl_engine_init(&detector->engine, model, detector + 1, detector->memory_bytes);
    wl_engine_select(&detector->engine, name);
    memcpy(detector->highest, detector->engine.scores, sizeof detector->highest);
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
    const size_t skipped = (ALIGNMENT - (uintptr_t)memory % ALIGNMENT) % ALIGNMENT;
    wl_detector *detector = (void *)((uint8_t *)memory + skipped);
    detector->memory_bytes = memory_bytes - skipped - sizeof *detector;
    detector->detections = 0;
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

static float in_nats(int32_t score)
{
    return (float)score / WL_SCORE_ONE;
}

float wl_detector_score(const wl_detector *detector, uint32_t phrase)
{
    const bool exists = detector && phrase < detector->engine.model->phrase_count;
    return in_nats(exists ? detector->highest[phrase] : WL_SCORE_MIN);
}

static void keep_highest(wl_detector *detector, bool is_first)
{
    for (size_t phrase = 0; phrase < detector->engine.model->phrase_count; phrase++) {
        const int32_t before = is_first ? WL_SCORE_MIN : detector->highest[phrase];
        detector->highest[phrase] = wl_larger(before, detector->engine.scores[phrase]);
    }
}

static wl_detection describe(wl_detector *detector, wl_event event)
{
    char *text = detector->texts[detector->detections++ % WL_DETECTOR_TEXTS];
    const wl_model *model = detector->engine.model;
    return (wl_detection){
        .phrase = memcpy(text, detector->engine.candidate.text, WL_TEXT_BYTES),
        .action = wl_model_phrases(model)[event.phrase].command,
        .time_ms = detector->time_ms,
        .score = in_nats(event.score),
    };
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
            keep_highest(detector, steps++ == 0);
        }
        if (event.kind == WL_EVENT_DETECTION && handler) {
            const wl_detection heard = describe(detector, event);
            handler(context, &heard);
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
    for (int time_ms = 0; time_ms < WL_DETECTOR_TAIL_MS; time_ms += HOP_MS) {
        wl_detector_feed(detector, SILENCE, WL_HOP_SAMPLES, handler, context);
    }
    wl_detector_reset(detector);
    return true;
}
