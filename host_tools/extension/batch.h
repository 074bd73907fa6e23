/* Loops over the engine's one-frame calls, so that Python crosses into C once for a whole array.
 * cffi reads this file as it stands, so it has no directives. */

/* `hops` hops of samples in, `hops` rows of WL_BANDS powers out. */
void batch_power(const void *tables, const int16_t *samples, size_t hops, float *power);

/* `frames` rows of powers in, as many rows of MFCCs out. */
void batch_mfcc(const void *tables, const float *power, size_t frames, int8_t *mfcc);

/* The network alone, from a reset. Each step's output is its logits, heads, evidence and level. */
void batch_network(wl_engine *engine, const int8_t *inputs, size_t steps, int8_t *outputs);

/* The search alone, from a reset, on outputs laid out as above. It has no beam. For each step and
 * each free phrase, it gives the score of the best path if that has just come to its last phoneme,
 * or else WL_PATH_SCORE_MIN. */
void batch_fit(wl_engine *engine, const int8_t *outputs, size_t steps, int32_t *fits);

/* The same, but gives up to `most` candidates as the verifier would be told of them, with their
 * phonemes' rows end to end. Returns how many. */
size_t batch_align(wl_engine *engine, const int8_t *outputs, size_t steps, size_t most,
                   wl_alignment *alignments, int8_t *rows, int8_t *contexts);

/* The search and the verifier, from a reset. Gives each step's candidate. */
void batch_verify(wl_engine *engine, const int8_t *outputs, size_t steps, wl_candidate *candidates);

/* All that comes after the network, as one whole stream, on an engine that `learning` is attached
 * to. Gives each step's candidate and event. */
void batch_learn(wl_engine *engine, wl_learning *learning, const int8_t *outputs, size_t steps,
                 wl_candidate *candidates, wl_event *events);

size_t batch_template_count(const wl_learning *learning);

/* The decision alone, with no reset, as if every threshold were higher by `shift`. Gives each
 * step's event. */
void batch_decide(wl_decision *decision, const wl_model *model, const wl_candidate *candidates,
                  size_t steps, int32_t shift, wl_event *events);

/* The whole engine on `frames` hops of `samples`, or on rows of `power` if that is not NULL.
 * Gives each step's candidate and event, and returns the number of steps. */
size_t batch_feed(wl_engine *engine, const int16_t *samples, const float *power, size_t frames,
                  wl_candidate *candidates, wl_event *events);

/* A wl_detection that keeps its text and its slots. */
typedef struct {
    char phrase[160];
    const char *action;
    uint64_t time_ms;
    float score;
    int kind;
    bool is_correction;
    size_t slot_count;
    wl_slot slots[8];
} batch_detection;

/* Feeds a detector, and returns how many detections it gave. `found` has room for one a step. */
size_t batch_listen(wl_detector *detector, const int16_t *samples, size_t count,
                    batch_detection *found);

/* The same for the end of a stream. */
size_t batch_finish(wl_detector *detector, batch_detection *found);

/* Rounds a signal whose full scale is 1, with ties to even. Returns false, and leaves `samples`
 * undefined, unless all of it lies from -1 to 1. */
bool batch_round(const float *signal, size_t count, int16_t *samples);
