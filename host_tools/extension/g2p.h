/* Grapheme to phoneme: guesses how an English word is said. Integers alone, with no heap, I/O or
 * globals, so every machine gives the same guess. training/recipes/g2p.py makes the weights.
 *
 * Each letter gets a label, which stands for up to two phonemes. Residual convolutions read the
 * spelling. Two dense layers then score a letter's labels from its own channels, their maxima over
 * the word, and the labels after it, as a beam search goes from the last letter to the first.
 * Training keeps the scores close to log-probabilities, so they just add. */
#ifndef WL_G2P_H
#define WL_G2P_H

#include <stddef.h>
#include <stdint.h>

enum {
    WL_G2P_MAX_LETTERS = 64,
    WL_G2P_LETTERS = 28, /* none, a to z, and the apostrophe */
    WL_G2P_LABELS = 128, /* 0 is beyond the word */
    WL_G2P_CHANNELS = 112,
    WL_G2P_CONVOLUTIONS = 6, /* each of three letters */
    WL_G2P_HISTORY = 4,      /* labels that are read */
    WL_G2P_CODE_SIZE = WL_G2P_CHANNELS / WL_G2P_HISTORY,
    WL_G2P_WIDTH = 3 * WL_G2P_CHANNELS, /* the inputs of every unit */
    WL_G2P_ONE = 256,                   /* of a code, a bias or an activation */
    WL_G2P_SCALE_ONE = 1 << 24,
};

typedef struct {
    int32_t scale, bias;
    int8_t weights[WL_G2P_WIDTH];
} wl_g2p_unit;

/* The bytes of wakelamp/language/g2p.bin, which is little-endian. */
typedef struct {
    int16_t letter_codes[WL_G2P_LETTERS][WL_G2P_CHANNELS];
    int16_t label_codes[WL_G2P_LABELS][WL_G2P_CODE_SIZE];
    uint8_t phonemes[WL_G2P_LABELS][2]; /* the encoder's labels, or 0 for none */
    wl_g2p_unit convolutions[WL_G2P_CONVOLUTIONS][WL_G2P_CHANNELS]; /* with a ReLU */
    wl_g2p_unit hidden[WL_G2P_WIDTH];                               /* likewise */
    wl_g2p_unit output[WL_G2P_LABELS];
} wl_g2p_model;

/* Writes up to 2 * WL_G2P_MAX_LETTERS of the encoder's labels, and returns how many. Bytes of
 * `text` other than a to z and the apostrophe are passed over, as are letters beyond the limit. */
size_t wl_g2p_guess(const wl_g2p_model *model, const char *text, uint8_t *phonemes);

#endif
