#include "g2p.h"

#include <string.h>

enum { BEAM = 4, CHANNELS = WL_G2P_CHANNELS };

typedef struct {
    size_t length;
    int16_t rows[(WL_G2P_MAX_LETTERS + 2) * CHANNELS]; /* each letter's, between rows of zeros */
    int16_t maxima[CHANNELS];
} spelling;

typedef struct {
    int32_t score;
    uint8_t labels[WL_G2P_MAX_LETTERS + WL_G2P_HISTORY];
} path;

typedef struct {
    size_t count;
    path paths[BEAM]; /* the best first */
} beam;

static int16_t clamp(int64_t value, int16_t least)
{
    return (int16_t)(value < least ? least : value > INT16_MAX ? INT16_MAX : value);
}

static int16_t activate(const wl_g2p_unit *unit, const int16_t *inputs, int16_t least)
{
    int32_t sum = 0;
    for (size_t i = 0; i < WL_G2P_WIDTH; i++) {
        sum += unit->weights[i] * inputs[i];
    }
    return clamp((int64_t)sum * unit->scale / WL_G2P_SCALE_ONE + unit->bias, least);
}

static void convolve(const wl_g2p_unit *units, spelling *word)
{
    const spelling before = *word;
    for (size_t i = 0; i < word->length * CHANNELS; i++) {
        const int16_t added = activate(&units[i % CHANNELS], &before.rows[i - i % CHANNELS], 0);
        word->rows[CHANNELS + i] = clamp(before.rows[CHANNELS + i] + added, INT16_MIN);
    }
}

static void read_word(const wl_g2p_model *model, const char *text, spelling *word)
{
    static const char ALPHABET[WL_G2P_LETTERS] = "abcdefghijklmnopqrstuvwxyz'";
    for (; *text && word->length < WL_G2P_MAX_LETTERS; text++) {
        const char *letter = strchr(ALPHABET, *text);
        if (letter) {
            memcpy(&word->rows[++word->length * CHANNELS],
                   model->letter_codes[letter - ALPHABET + 1], sizeof *model->letter_codes);
        }
    }
    for (size_t layer = 0; layer < WL_G2P_CONVOLUTIONS; layer++) {
        convolve(model->convolutions[layer], word);
    }
    memcpy(word->maxima, &word->rows[CHANNELS], sizeof word->maxima);
    for (size_t i = 0; i < word->length * CHANNELS; i++) {
        word->maxima[i % CHANNELS] = clamp(word->rows[CHANNELS + i], word->maxima[i % CHANNELS]);
    }
}

static void score_labels(const wl_g2p_model *model, const spelling *word, const path *so_far,
                         size_t at, int16_t *scores)
{
    int16_t inputs[WL_G2P_WIDTH], hidden[WL_G2P_WIDTH];
    memcpy(inputs, &word->rows[(at + 1) * CHANNELS], sizeof word->maxima);
    memcpy(inputs + CHANNELS, word->maxima, sizeof word->maxima);
    for (size_t i = 0; i < WL_G2P_HISTORY; i++) {
        memcpy(inputs + 2 * CHANNELS + i * WL_G2P_CODE_SIZE,
               model->label_codes[so_far->labels[at + 1 + i]], sizeof *model->label_codes);
    }
    for (size_t i = 0; i < WL_G2P_WIDTH; i++) {
        hidden[i] = activate(&model->hidden[i], inputs, 0);
    }
    for (size_t label = 0; label < WL_G2P_LABELS; label++) {
        scores[label] = activate(&model->output[label], hidden, INT16_MIN);
    }
}

static void offer(beam *kept, const path *offered)
{
    size_t place = kept->count;
    for (; place > 0 && kept->paths[place - 1].score < offered->score; place--) {
        if (place < BEAM) {
            kept->paths[place] = kept->paths[place - 1];
        }
    }
    if (place < BEAM) {
        kept->paths[place] = *offered;
        kept->count += kept->count < BEAM;
    }
}

static beam extend(const wl_g2p_model *model, const beam *before, const spelling *word, size_t at)
{
    beam after = {0};
    for (size_t i = 0; i < before->count; i++) {
        path longer = before->paths[i];
        int16_t scores[WL_G2P_LABELS];
        score_labels(model, word, &longer, at, scores);
        for (size_t label = 1; label < WL_G2P_LABELS; label++) {
            longer.labels[at] = (uint8_t)label;
            longer.score = before->paths[i].score + scores[label];
            offer(&after, &longer);
        }
    }
    return after;
}

size_t wl_g2p_guess(const wl_g2p_model *model, const char *text, uint8_t *phonemes)
{
    spelling word = {0};
    read_word(model, text, &word);
    beam best = {.count = 1};
    for (size_t at = word.length; at-- > 0;) {
        best = extend(model, &best, &word, at);
    }
    size_t count = 0;
    for (size_t i = 0; i < 2 * word.length; i++) {
        phonemes[count] = model->phonemes[best.paths[0].labels[i / 2]][i % 2];
        count += phonemes[count] != 0;
    }
    return count;
}
