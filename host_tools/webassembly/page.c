/* The engine as the page drives it: see wakelamp/web/static/engine.js. An instance of the
 * WebAssembly module is one stream. */
#include <stdlib.h>

#include "learning.h"

/* The page defines these. Scores are in nats, and `label` is 0 for no phoneme. */
void on_start(size_t image_bytes, size_t memory_bytes, uint32_t nodes);
void on_step(uint32_t label);
void on_candidate(const char *text, float score, float threshold);
void on_event(bool counts, const char *text, const char *action, uint32_t action_number,
              bool is_correction, float score, float threshold, wl_alternative alternative);
void on_slot(const char *name, const char *text, int32_t number); /* each, before its event */
void on_name(uint32_t waiting_ms);
void on_not_understood(void);
void on_learned(const void *saved, size_t bytes, uint32_t templates);

static wl_engine engine;
static void *memory;
static wl_learning learning;
static bool learns;

static void attach(void)
{
    if (engine.model) {
        wl_engine_attach(&engine, learns ? &learning.matcher : NULL,
                         learns ? &learning.learner : NULL);
    }
}

static void give_learned(void)
{
    static uint8_t saved[WL_LEARNED_BYTES];
    on_learned(saved, wl_learning_save(&learning, saved),
               wl_learnt_count(learning.matcher.templates + WL_TAUGHT_SLOTS));
}

/* Turns learning on or off. It starts from the saved bytes if they are whole, or else from nothing.
 */
void page_learn(bool is_on, const void *saved, size_t bytes)
{
    learning = (wl_learning){0};
    learns = is_on;
    wl_learning_load(&learning, saved, bytes);
    attach();
    if (learns) {
        give_learned();
    }
}

/* Adds the phrases to a model that has none, and starts a stream. Returns one of WL_PHRASES_. */
int page_start(wl_model *model, size_t capacity, const void *list, size_t list_bytes)
{
    const int status = wl_phrases_compile(model, capacity, list, list_bytes, NULL);
    if (status != WL_PHRASES_OK) {
        return status;
    }
    const size_t bytes = wl_engine_memory_bytes(model);
    free(memory);
    memory = malloc(bytes);
    if (!memory || !wl_engine_init(&engine, model, memory, bytes)) {
        return WL_PHRASES_TOO_LARGE;
    }
    attach();
    on_start(model->size_bytes, bytes, model->grammars[0].node_count);
    return WL_PHRASES_OK;
}

/* As page_start, but the stream goes on. The list may differ from the last only in thresholds. */
int page_retune(wl_model *model, size_t capacity, const void *list, size_t list_bytes)
{
    return wl_phrases_compile(model, capacity, list, list_bytes, NULL);
}

static float in_nats(int32_t score)
{
    return (float)score / WL_SCORE_ONE;
}

static uint32_t likeliest_label(void)
{
    const uint8_t *costs = wl_history_costs(&engine.history, engine.history.now);
    uint32_t best = 0;
    for (uint32_t label = 1; label < engine.model->label_count; label++) {
        best = costs[label] < costs[best] ? label : best;
    }
    return best;
}

static void give_slots(const wl_sentence *sentence)
{
    for (uint32_t i = 0; i < sentence->slot_count; i++) {
        const wl_slot_value *slot = &sentence->slots[i];
        on_slot(wl_model_text(engine.model, slot->name_at),
                slot->text_at ? wl_model_text(engine.model, slot->text_at) : NULL, slot->number);
    }
}

/* Takes WL_HOP_SAMPLES samples. */
void page_feed(const int16_t *hop)
{
    const wl_event event = wl_engine_feed(&engine, hop);
    if (engine.frames != 0) {
        return;
    }
    const wl_candidate *candidate = &engine.candidate;
    on_step(likeliest_label());
    if (wl_learning_keep(&learning)) {
        give_learned();
    }
    if (event.kind == WL_EVENT_NAME) {
        on_name(WL_WAITING_MS);
    }
    if (event.kind == WL_EVENT_NOT_UNDERSTOOD) {
        on_not_understood();
        return;
    }
    if (candidate->sentence.phrase == WL_NO_PHRASE || candidate->is_name_alone) {
        return;
    }
    const wl_phrase *phrase = &wl_model_phrases(engine.model)[candidate->sentence.phrase];
    on_candidate(candidate->sentence.text, in_nats(candidate->score), in_nats(phrase->threshold));
    if (event.kind == WL_EVENT_DETECTION || event.kind == WL_EVENT_NEAR_MISS) {
        give_slots(&candidate->sentence);
        on_event(event.kind == WL_EVENT_DETECTION, candidate->sentence.text, phrase->command,
                 phrase->action, event.is_correction, in_nats(event.score),
                 in_nats(phrase->threshold), (wl_alternative)candidate->alternative);
    }
}
