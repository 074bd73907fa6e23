/* Loops over the engine's one-frame calls, so that Python crosses into C once for a whole array.
 * cffi reads this file as it stands, so it has no directives. */

/* `hops` hops of samples in, `hops` rows of WL_BANDS powers out. */
void batch_power(const void *tables, const int16_t *samples, size_t hops, float *power);

/* `frames` rows of powers in, as many rows of MFCCs out. */
void batch_mfcc(const void *tables, const float *power, size_t frames, int8_t *mfcc);

/* The network alone, from a reset. Each step's output is its logits, then its heads. */
void batch_network(wl_engine *engine, const int8_t *inputs, size_t steps, int8_t *outputs);

/* The matcher alone, from a reset, on outputs laid out as above. Gives each step's scores. */
void batch_match(wl_engine *engine, const int8_t *outputs, size_t steps, int32_t *scores);

/* The decision alone, from a reset, on each step's scores. Gives each step's event. */
void batch_decide(const wl_engine *engine, const int32_t *scores, size_t steps, wl_event *events);

/* The whole engine on `frames` hops of `samples`, or on rows of `power` if that is not NULL.
 * Gives each step's scores and event, and returns the number of steps. */
size_t batch_feed(wl_engine *engine, const int16_t *samples, const float *power, size_t frames,
                  int32_t *scores, wl_event *events);
