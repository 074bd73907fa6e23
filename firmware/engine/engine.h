/* Samples in, events out. No heap, no I/O and no globals: the caller owns all memory.
 * It runs for ever: no counter's wrapping changes a result. Calls on one engine must not overlap.
 */
#ifndef WL_ENGINE_H
#define WL_ENGINE_H

#include <stdbool.h>

#include "decision.h"
#include "frontend.h"
#include "learner.h"
#include "model.h"
#include "network.h"
#include "phrases.h"

typedef struct {
    const wl_model *model; /* whose phrases it listens for */
    wl_network network;
#ifdef WL_SPECTRA
    wl_spectra spectra;
#else
    wl_spectrum spectrum;
#endif
    wl_cepstrum cepstrum;
    wl_history history;
    wl_search search;
    wl_verifier verifier;
    wl_decision decision;
    wl_matcher *matcher; /* each may be NULL */
    wl_learner *learner;
    uint32_t position;
    uint32_t frames;        /* since the last step: 0 if the last call made one */
    wl_candidate candidate; /* that the last step scored, if any: an event is about it */
} wl_engine;

/* The working memory that a model needs, beside the wl_engine itself. */
size_t wl_engine_memory_bytes(const wl_model *model);

/* Starts a stream. `model` has passed wl_model_check, `memory` is 4-byte aligned, and both outlive
 * the engine. Returns false if `memory_bytes` is too few. Memory beyond what the model needs
 * takes a copy of its start, which pays where RAM is faster to read than the model's flash. */
bool wl_engine_init(wl_engine *engine, const wl_model *model, void *memory, size_t memory_bytes);

/* The same for phrases that lie apart from the network: `phrases` is a copy of the model's header,
 * as far as its `frontend`, to which wl_phrases_compile has added. It decides the memory needed. */
bool wl_engine_init_apart(wl_engine *engine, const wl_model *model, const wl_model *phrases,
                          void *memory, size_t memory_bytes);

/* From now on, uses a matcher's templates, and has a learner make more. Both outlive the engine,
 * and the learner may be NULL. It starts the stream again from the network's outputs on. */
void wl_engine_attach(wl_engine *engine, wl_matcher *matcher, wl_learner *learner);

/* Listens for the phrases at this position of the name switch, which is 0 at first. */
void wl_engine_select(wl_engine *engine, uint32_t position);

/* Takes WL_HOP_SAMPLES samples. Every WL_STEP_FRAMES-th call runs the network, and may give an
 * event. */
wl_event wl_engine_feed(wl_engine *engine, const int16_t *hop);

/* The same from the front end's second stage on: takes one frame's WL_BANDS mel powers. */
wl_event wl_engine_feed_power(wl_engine *engine, const float *power);

/* A phrase's score at the last step, which is WL_SCORE_MIN but for that step's candidate. */
int32_t wl_engine_score(const wl_engine *engine, uint32_t phrase);

/* Whether a sentence waits for more words, the verifier or the matcher. Silence soon ends that. */
bool wl_engine_is_deciding(const wl_engine *engine);

/* The rest of a step, from the outputs that lie in the network's arena. */
wl_event wl_engine_decode(wl_engine *engine);

/* Forgets all that was heard after the network: the history, every path and every candidate. */
void wl_engine_restart_decoding(wl_engine *engine);

#endif
