/* The model: one block of bytes that holds the front end's tables, the network and the phrases.
 * wakelamp/image.py writes it. It is little-endian, every part is 4-byte aligned, and a field
 * that ends in _at is a byte offset from its start. The parts that a step reads most often come
 * first, so that a copy of its start in RAM saves the most reads of flash. */
#ifndef WL_MODEL_H
#define WL_MODEL_H

#include <stddef.h>
#include <stdint.h>

#include "frontend.h"

enum {
    WL_MODEL_MAGIC = 0x504D4C57, /* "WLMP" */
    WL_MODEL_VERSION = 2,
    WL_STEP_FRAMES = 3,  /* the network runs every 30 ms */
    WL_INPUT_FRAMES = 5, /* on the latest five frames, oldest first */
    WL_INPUT_SIZE = WL_INPUT_FRAMES * WL_BANDS,
    WL_MAX_LABELS = 64,
    WL_MAX_CHANNELS = 1024, /* of a layer's outputs, and of the inputs to one of them */
    WL_MAX_TAPS = 32,
    WL_MAX_ARENA_BYTES = 1 << 16,
    WL_SLACK_BYTES = 8,   /* after a tensor, which a kernel may read and write */
    WL_TILE_CHANNELS = 4, /* these three shape the weights: see sums.h */
    WL_DEPTH_UNIT = 16,
    WL_ODD_INPUT_OFFSET = 127,
    WL_MAX_PHRASES = 16,
    WL_MAX_HOLD_STEPS = 16,
    WL_TEXT_BYTES = 64,
    WL_SCORE_ONE = 256, /* a score is a natural logarithm of odds, times this */
    WL_NO_HEAD = 255,
};

typedef enum { WL_DENSE, WL_DEPTHWISE, WL_ADD, WL_CONVOLUTION, WL_WINDOW } wl_operator;

typedef enum { WL_ACTION_NONE, WL_ACTION_ON, WL_ACTION_OFF } wl_action;

/* Multiplies by (1 + fraction / 2^32) / 2^shift, rounding twice as TensorFlow Lite Micro does. */
typedef struct {
    int32_t fraction; /* -2^31 to -1 */
    int32_t shift;    /* 0 to 31 */
} wl_scale;

/* What turns the sums of one tile of channels into outputs: a bias and a wl_scale for each. */
typedef struct {
    int32_t biases[WL_TILE_CHANNELS]; /* with the input's zero point folded in */
    int32_t fractions[WL_TILE_CHANNELS];
    uint8_t shifts[WL_TILE_CHANNELS];
} wl_tile_scales;

/* WL_ADD's parameters. Each input is scaled to a common unit, and their sum to the output's.
 * The first input is the one with the larger steps, whose scale is exactly a half. */
typedef struct {
    int32_t first_zero, second_zero;
    wl_scale second, sum;
} wl_addition;

/* The patches of its input that a WL_CONVOLUTION applies its weights to, as a WL_DENSE would. */
typedef struct {
    uint16_t rows, row_bytes;      /* of one patch */
    uint16_t pitch_bytes;          /* from one row of the input to the next */
    uint16_t across, across_bytes; /* how many patches lie side by side, and how far apart */
    uint16_t down, down_bytes;
    uint16_t unused;
} wl_patches;

/* input, other and output are offsets into the network's arena.
 *
 *   kind            depth                              other
 *   WL_DENSE        inputs, padded to WL_DEPTH_UNIT
 *   WL_CONVOLUTION  a patch's inputs, padded likewise  room for one patch
 *   WL_DEPTHWISE    taps                               depth rows of history
 *   WL_ADD                                             the second input
 *   WL_WINDOW       how many of the latest inputs the output holds, oldest first
 */
typedef struct {
    uint8_t kind; /* a wl_operator */
    int8_t input_zero, output_zero;
    int8_t output_min; /* output_zero for a ReLU, else -128 */
    uint16_t depth;
    uint16_t channels; /* outputs: of one patch, or of one row of a window */
    uint16_t input, output;
    uint32_t other;
    uint32_t weights_at;    /* depth bytes for each of wl_tiled(channels): see sums.h */
    uint32_t parameters_at; /* a wl_tile_scales for each tile of channels, or one wl_addition */
    wl_patches patches;
} wl_layer;

/* These two suit one encoder. Costs and leads are scores, and times are steps.
 * wakelamp/engine/decoding.py says what each field is for. */
typedef struct {
    int32_t step_cost, haste_cost, blank_cost, neighbour_cost, no_pause_cost;
    int32_t doubt_percent, fading_percent;
    uint32_t after_steps, hold_steps;
} wl_matching;

typedef struct {
    uint32_t shortest_contest_steps, longest_contest_steps, unopposed_steps, rest_steps;
    int32_t sure_lead, typed_lead, tuned_lead, near_miss_range;
} wl_deciding;

typedef struct {
    char text[WL_TEXT_BYTES]; /* UTF-8, ends with a NUL */
    int32_t threshold;
    uint32_t phonemes_at; /* bytes: each pronunciation's labels, and a 0 after each */
    uint16_t phoneme_bytes;
    uint8_t position; /* of the name switch that listens for it */
    uint8_t action;   /* a wl_action */
    uint32_t head;    /* its output of the trigger head, or WL_NO_HEAD */
} wl_phrase;

typedef struct {
    uint32_t magic, version, size_bytes;
    uint32_t checksum; /* CRC-32 (as in zlib) of every byte after this field */
    uint32_t layer_count, layers_at;
    uint32_t phrase_count, phrases_at;
    uint32_t arena_bytes; /* the network's tensors and history; its input lies at offset 0 */
    uint32_t logits, label_count; /* in the arena: the blank's, then each phoneme's */
    uint32_t heads, head_count;
    int32_t logit_unit, head_unit; /* the score of one int8 step of each, times 256 */
    int32_t head_zero;
    wl_matching matching;
    wl_deciding deciding;
    wl_frontend_tables frontend;
} wl_model;

typedef enum {
    WL_MODEL_OK,
    WL_MODEL_FOREIGN, /* not a model, or of another version */
    WL_MODEL_DAMAGED, /* cut off, or the checksum differs */
    WL_MODEL_INVALID, /* whole, but a table is out of range */
} wl_model_status;

/* The same as zlib's crc32. */
uint32_t wl_crc32(const void *bytes, size_t count);

/* Checks size_bytes of 4-byte aligned memory. After WL_MODEL_OK they may be used as a wl_model,
 * and the engine stays inside them and its own memory, whatever else they hold. */
wl_model_status wl_model_check(const void *bytes, size_t size_bytes);

/* The number of channels that a layer's weights and history are padded to. */
static inline size_t wl_tiled(size_t channels)
{
    return (channels + WL_TILE_CHANNELS - 1) / WL_TILE_CHANNELS * WL_TILE_CHANNELS;
}

static inline size_t wl_scales_bytes(size_t channels)
{
    return wl_tiled(channels) / WL_TILE_CHANNELS * sizeof(wl_tile_scales);
}

static inline const void *wl_model_at(const wl_model *model, uint32_t offset)
{
    return (const uint8_t *)model + offset;
}

static inline const wl_layer *wl_model_layers(const wl_model *model)
{
    return wl_model_at(model, model->layers_at);
}

static inline const wl_phrase *wl_model_phrases(const wl_model *model)
{
    return wl_model_at(model, model->phrases_at);
}

#endif
