/* Damages a model, mends its checksum, and runs the engine on whatever the check lets through.
 * Usage: fuzz_model SEED ROUNDS < IMAGE. Prints how many were accepted, and how many candidates
 * they verified. Build it with sanitizers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "learning.h"

static uint32_t state;
static unsigned verified;
static wl_learning learning;

static uint32_t below(uint64_t limit)
{
    state = state * 1664525U + 1013904223U;
    return (uint32_t)(state * limit >> 32);
}

/* Most of a model is weights, which may hold anything, so this aims at the tables. */
static size_t pick_offset(const wl_model *model)
{
    const wl_layer *layer = &wl_model_layers(model)[below(model->layer_count)];
    const wl_grammar *grammar = &model->grammars[0];
    const size_t offsets[] = {
        below(offsetof(wl_model, verifier.codes)),
        below(offsetof(wl_model, verifier.codes)),
        offsetof(wl_model, verifier.output_biases) + below((WL_ALTERNATIVES + 6) * sizeof(int32_t)),
        grammar->nodes_at + below(grammar->node_count * sizeof(wl_node)),
        grammar->nodes_at + below(grammar->node_count * sizeof(wl_node)),
        grammar->arcs_at + below(grammar->arc_count * sizeof(wl_arc)),
        model->texts_at + below(model->text_bytes),
        model->texts_at + model->text_bytes - 1 - below(4),
        offsetof(wl_model, whitening) + below(sizeof model->whitening),
        offsetof(wl_model, frontend) + below(sizeof model->frontend),
        offsetof(wl_model, frontend.edges) + below(sizeof model->frontend.edges),
        model->layers_at + below(model->layer_count * sizeof *layer),
        model->layers_at + below(model->layer_count * sizeof *layer),
        layer->parameters_at + below(sizeof(wl_tile_scales)),
        model->phrases_at + WL_TEXT_BYTES - 4 + below(sizeof(wl_phrase) - WL_TEXT_BYTES + 4),
        below(model->size_bytes),
    };
    return offsets[below(sizeof offsets / sizeof *offsets)];
}

static void damage(const wl_model *model, uint8_t *bytes)
{
    const uint32_t extremes[] = {0, 1, INT32_MAX, 1U << 31, UINT32_MAX, model->size_bytes - 4};
    const size_t offset = pick_offset(model);
    if (below(3) == 0) {
        memcpy(bytes + offset / 4 * 4, &extremes[below(sizeof extremes / sizeof *extremes)], 4);
    } else {
        bytes[offset] = (uint8_t)(below(2) ? below(256) : bytes[offset] ^ 1U << below(8));
    }
}

/* Returns a digest of it. */
static uint32_t checked(const wl_model *model, wl_event event)
{
    if (event.kind != WL_EVENT_NONE && event.phrase >= model->phrase_count) {
        abort();
    }
    return wl_crc32(&event, sizeof event);
}

/* Runs all that follows the network on random logits. Returns a digest of the events. */
static uint32_t decode(wl_engine *engine, uint32_t first_step, size_t steps)
{
    const wl_model *model = engine->model;
    uint32_t digest = 0;
    learning = (wl_learning){0};
    wl_learning_attach(&learning, engine, true);
    engine->history.now = learning.matcher.step = first_step;
    for (; steps > 0; steps--) {
        for (size_t label = 0; label < model->label_count; label++) {
            engine->network.arena[model->logits + label] = (int8_t)below(100);
        }
        digest = 31 * digest + checked(model, wl_engine_decode(engine));
        wl_learner_judge(&learning.learner, true);
        wl_learning_keep(&learning);
        verified += engine->candidate.sentence.phrase != WL_NO_PHRASE;
    }
    return digest;
}

/* Returns its memory, to be freed. */
static void *start(wl_engine *engine, const wl_model *model)
{
    const size_t spare_bytes = below(2) ? 0 : below(model->size_bytes + 100);
    const size_t memory_bytes = wl_engine_memory_bytes(model) + spare_bytes;
    void *memory = malloc(memory_bytes);
    if (!memory || !wl_engine_init(engine, model, memory, memory_bytes)) {
        abort();
    }
    return memory;
}

static void run(const wl_model *model)
{
    wl_engine engine;
    void *memory = start(&engine, model);
    for (size_t frame = 0; frame < 2 * WL_STEP_FRAMES; frame++) {
        int16_t hop[WL_HOP_SAMPLES];
        for (size_t i = 0; i < WL_HOP_SAMPLES; i++) {
            hop[i] = (int16_t)((int32_t)below(1 << 16) + INT16_MIN);
        }
        checked(model, wl_engine_feed(&engine, hop));
    }
    decode(&engine, 0U - below(30), 30);
    free(memory);
}

static bool hears_the_same_as_its_counters_wrap(const wl_model *model)
{
    wl_engine engine;
    void *memory = start(&engine, model);
    uint32_t digests[8];
    bool same = true;
    for (uint32_t i = 0; i < 8; i++) {
        state = 1;
        digests[i] = decode(&engine, 0U - 37 * i, 400);
        same = same && digests[i] == digests[0];
    }
    free(memory);
    return same;
}

/* Each copy has a block of exactly its size, so that a read past its end is caught. */
static bool try_one(const wl_model *model)
{
    static _Alignas(4) uint8_t bytes[1 << 20];
    memcpy(bytes, model, model->size_bytes);
    for (uint32_t count = 1 + below(3); count > 0; count--) {
        damage(model, bytes);
    }
    const size_t size = below(20) == 0 ? 1 + below(model->size_bytes) : model->size_bytes;
    const size_t skipped = offsetof(wl_model, layer_count);
    wl_model *header = (wl_model *)bytes;
    header->size_bytes = (uint32_t)size;
    header->checksum = size > skipped ? wl_crc32(bytes + skipped, size - skipped) : 0;

    void *copy = malloc(size);
    const bool accepted = copy && wl_model_check(memcpy(copy, bytes, size), size) == WL_MODEL_OK;
    if (accepted) {
        run(copy);
    }
    free(copy);
    return accepted;
}

int main(int count, char **arguments)
{
    static _Alignas(4) uint8_t image[1 << 20];
    if (count != 3 || wl_model_check(image, fread(image, 1, sizeof image, stdin)) != WL_MODEL_OK) {
        return 2;
    }
    if (!hears_the_same_as_its_counters_wrap((const wl_model *)image)) {
        return 3;
    }
    verified = 0;
    state = (uint32_t)strtoul(arguments[1], NULL, 10);
    unsigned accepted = 0;
    for (unsigned long rounds = strtoul(arguments[2], NULL, 10); rounds > 0; rounds--) {
        accepted += try_one((const wl_model *)image);
    }
    printf("%u %u\n", accepted, verified);
    return 0;
}
