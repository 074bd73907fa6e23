/* The model: one block of bytes that holds the front end's tables, the networks and the grammars.
 * wakelamp/image.py writes it. It is little-endian, every part is 4-byte aligned, and a field
 * that ends in _at is a byte offset from its start. The parts that a step reads most often come
 * first, so that a copy of its start in RAM saves the most reads of flash. */
#ifndef WL_MODEL_H
#define WL_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "frontend.h"
#include "grammar.h"

enum {
    WL_MODEL_MAGIC = 0x504D4C57, /* "WLMP" */
    WL_MODEL_VERSION = 4,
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
    WL_MAX_POSITIONS = 3, /* of the name switch */
    WL_MAX_PHRASES = 4096,
    WL_MAX_PHONEMES = 128,   /* of a sentence that can be heard */
    WL_MAX_PATH_NODES = 224, /* the phonemes on any path through a grammar */
    WL_MAX_PATHS = 8192,
    WL_USUAL_HISTORY_STEPS = 192, /* 5.8 s */
    WL_MAX_HISTORY_STEPS = 512,
    WL_COMMAND_BYTES = 48,
    WL_TEXT_BYTES = 64,
    WL_SCORE_ONE = 256, /* a score is a natural logarithm of odds, times this */
    WL_NO_HEAD = 255,
    WL_FRAME_SIZE = 40, /* of a template: see template.h */
};

/* The verifier's sizes: see verifier_features.h. The network's `evidence` has WL_EVIDENCE_TAPS
 * numbers for each label, and then WL_SOUND_SIZE that tell of the step's sound whatever is listened
 * for. */
enum {
    WL_EVIDENCE_TAPS = 3,
    WL_SOUND_SIZE = 8,
    WL_CODE_SIZE = 8,
    WL_COMPETITOR_CODE_SIZE = 5,
    WL_ROW_SIZE = 48,
    WL_CONTEXT_SIZE = 112,
    WL_PHONEME_CHANNELS = 32,
    WL_SENTENCE_CHANNELS = 64,
};

typedef enum { WL_DENSE, WL_DEPTHWISE, WL_ADD, WL_CONVOLUTION, WL_WINDOW } wl_operator;

enum { WL_SENTENCE_SIZE = 2 * WL_PARTS * WL_PHONEME_CHANNELS + WL_CONTEXT_SIZE };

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

/* A command and its name, if it has one, or a free phrase. */
typedef struct {
    char text[WL_TEXT_BYTES];       /* of its first wording: UTF-8, ends with a NUL */
    char command[WL_COMMAND_BYTES]; /* its key in lamp.toml, or empty if it has no action */
    int32_t threshold;
    int32_t name_offset;    /* taken off the log-odds of a name that is tuned or taught */
    uint8_t position;       /* of the name switch that listens for it */
    uint8_t action;         /* a number for the command, whose meaning is the caller's; or 0 */
    uint8_t head;           /* its output of the trigger head, or WL_NO_HEAD */
    uint8_t name_bytes;     /* with which its text begins */
    uint8_t head_may_lower; /* the name's log-odds, and not only raise them */
    uint8_t unused;
    uint16_t words_at;      /* where its graph's words start, from the model's texts_at */
    uint32_t wordings_hash; /* which changes with its own wordings, and with nothing else */
} wl_phrase;

/* What a candidate may be, if it is not what it seems. The verifier gives the log-odds of each
 * against that, weighted by how much it would cost to act on it. */
typedef enum {
    WL_ALTERNATIVE_BACKGROUND, /* speech or noise that has nothing to do with it */
    WL_ALTERNATIVE_NAME,       /* its wording, after another name or none */
    WL_ALTERNATIVE_WORDS,      /* its name, with other words */
    WL_ALTERNATIVE_FILLER,     /* its name, with a filler such as "come on" or "don't" */
    WL_ALTERNATIVE_RIVAL,      /* another command */
    WL_ALTERNATIVES,
} wl_alternative;

typedef struct {
    wl_layer phoneme, sentence; /* each a WL_DENSE with a ReLU, and a zero point of -128 */
    int8_t codes[WL_MAX_LABELS][WL_CODE_SIZE + WL_COMPETITOR_CODE_SIZE];
    int8_t outputs[WL_ALTERNATIVES][WL_SENTENCE_CHANNELS];
    int32_t output_biases[WL_ALTERNATIVES];
    int32_t output_unit;               /* the score of a sum of 1, times 65536 */
    int32_t filler_slope, rival_slope; /* what a lead of one nat takes off those two alternatives */
    /* The log-odds that score 0: for a free phrase, and for a command with a name and without. */
    int32_t phrase_offset, command_offset, nameless_offset;
} wl_verifier_weights;

typedef struct {
    uint32_t magic, version, size_bytes;
    uint32_t checksum; /* CRC-32 (as in zlib) of every byte after this field */
    uint32_t layer_count, layers_at;
    uint32_t phrase_count, phrases_at;
    uint32_t text_bytes, texts_at; /* the wordings' words and slots, which end in a NUL */
    uint32_t history_steps;        /* which no sentence may outlast */
    uint32_t arena_bytes; /* the network's tensors and history; its input lies at offset 0 */
    uint32_t logits, label_count; /* in the arena: the blank's, then each phoneme's */
    uint32_t heads, head_count;
    uint32_t evidence, evidence_count; /* which may be 0 */
    int32_t logit_unit, head_unit;     /* the score of one int8 step of each, times 256 */
    int32_t head_zero, evidence_zero;
    int32_t beam;          /* how far a live path may trail the best, or a score of 0 */
    uint32_t most_paths;   /* that live at phonemes */
    int32_t phoneme_bonus; /* in a path's score, or short wordings would always fit best */
    uint32_t accents_at;   /* [heard][meant]: what it costs to take one label for another */
    wl_grammar grammars[WL_MAX_POSITIONS];
    wl_verifier_weights verifier;
    wl_layer whitening; /* a WL_DENSE from the labels' costs to a template's frame */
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

/* The part of that check that is about the phrases, their words and the grammars. */
bool wl_model_has_valid_phrases(const wl_model *model);

static inline int32_t wl_larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t wl_smaller(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t wl_clamped(int32_t value, int32_t low, int32_t high)
{
    return wl_smaller(wl_larger(value, low), high);
}

/* Adds words to a text in `size` bytes, after a space. Returns false, and adds nothing, if they do
 * not fit. */
bool wl_append(char *text, size_t size, const char *more);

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

static inline const char *wl_model_text(const wl_model *model, size_t text_at)
{
    return (const char *)model + model->texts_at + text_at;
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
