/* Holds the public header to its contract. Usage: misuse_detector MODEL_BYTES < MODEL_THEN_SAMPLES
 * The samples hold two commands for the model's first name. Aborts if a promise is broken. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "wakelamp.h"

enum { MOST_BYTES = 1 << 22 };

static uint32_t input[MOST_BYTES / 4];
static uint8_t memory[MOST_BYTES];

static void require(bool holds, const char *promise)
{
    if (!holds) {
        fprintf(stderr, "broken: %s\n", promise);
        abort();
    }
}

static void count_one(void *total, const wl_detection *heard)
{
    (void)heard;
    ++*(int *)total;
}

int main(int count, char **arguments)
{
    require(count == 2, "the usage");
    const size_t model_bytes = strtoul(arguments[1], NULL, 10);
    const size_t length = (fread(input, 1, sizeof input, stdin) - model_bytes) / sizeof(int16_t);
    const int16_t *samples = (const int16_t *)(input + model_bytes / 4);
    wl_detector *detector = wl_detector_init(memory, sizeof memory, input, model_bytes);
    int heard = 0;

    require(wl_detector_feed(detector, samples, length, NULL, NULL), "a handler may be NULL");
    require(wl_detector_score(detector, 0) > 0, "scores need no handler");
    require(wl_detector_finish(detector, NULL, NULL), "finishing needs no handler");

    require(!wl_detector_feed(NULL, samples, length, count_one, &heard), "feeding no detector");
    require(!wl_detector_finish(NULL, count_one, &heard), "finishing no detector");
    wl_detector_stop(NULL);
    wl_detector_reset(NULL);
    wl_detector_select(NULL, 0);
    require(wl_detector_score(NULL, 0) == -20, "no detector has no score");
    require(wl_detector_score(detector, UINT32_MAX) == -20, "an unknown phrase has no score");
    require(!wl_detector_feed(detector, NULL, length, count_one, &heard), "feeding no samples");

    static uint8_t learning[WL_DETECTOR_LEARNING_BYTES + 1];
    static uint32_t saved[WL_DETECTOR_LEARNED_BYTES / 4];
    wl_detector_judge(NULL, true);
    wl_detector_judge(detector, true);
    require(!wl_detector_save(detector, saved, sizeof saved), "nothing to save before learning");
    require(!wl_detector_learn(NULL, learning, sizeof learning, true), "no detector to learn");
    require(!wl_detector_learn(detector, NULL, sizeof learning, true), "learning in no memory");
    require(!wl_detector_learn(detector, learning, 100, true), "learning in too little");
    require(wl_detector_learn(detector, learning + 1, sizeof learning - 1, true), "any alignment");
    wl_detector_feed(detector, samples, length, NULL, NULL);
    wl_detector_finish(detector, NULL, NULL);
    const uint32_t revision = wl_detector_revision(detector);
    const size_t saved_bytes = wl_detector_save(detector, saved, sizeof saved);
    require(revision > 0 && wl_detector_revision(NULL) == 0, "a command is learnt");
    require(!wl_detector_save(detector, saved, sizeof saved - 1), "saving needs the whole room");
    require(!wl_detector_load(detector, saved, saved_bytes - 4), "loading a part");
    require(!wl_detector_load(detector, NULL, saved_bytes), "loading nothing");
    wl_detector_learn(detector, learning, sizeof learning, false);
    require(wl_detector_load(detector, saved, saved_bytes), "loading what was saved");
    require(wl_detector_revision(detector) == revision, "which is all that was learnt");

    wl_detector_select(detector, UINT32_MAX);
    wl_detector_feed(detector, samples, length, count_one, &heard);
    wl_detector_finish(detector, count_one, &heard);
    require(heard == 0, "an unknown name hears nothing");

    wl_detector_select(detector, 0);
    wl_detector_feed(detector, samples, length, count_one, &heard);
    require(heard == 2, "it still works after all that");
    return 0;
}
