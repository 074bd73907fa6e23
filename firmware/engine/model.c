#include "model.h"

#include <stdbool.h>

/* Bounds that keep every sum in the engine inside 32 bits. */
enum { MAX_UNIT = 1 << 20, MAX_THRESHOLD = 1 << 20, MAX_COST = 100 * WL_SCORE_ONE };

uint32_t wl_crc32(const void *bytes, size_t count)
{
    uint32_t nibbles[16];
    for (uint32_t nibble = 0; nibble < 16; nibble++) {
        uint32_t crc = nibble;
        for (int bit = 0; bit < 4; bit++) {
            crc = (crc >> 1) ^ ((crc & 1U) * 0xEDB88320U);
        }
        nibbles[nibble] = crc;
    }
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        crc ^= ((const uint8_t *)bytes)[i];
        crc = (crc >> 4) ^ nibbles[crc & 15U];
        crc = (crc >> 4) ^ nibbles[crc & 15U];
    }
    return ~crc;
}

static bool fits(uint32_t offset, uint64_t size, uint32_t limit)
{
    return offset % 4 == 0 && offset + size <= limit;
}

static bool within(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

static bool in_arena(const wl_model *model, uint32_t offset, uint64_t size)
{
    return fits(offset, size + WL_SLACK_BYTES, model->arena_bytes);
}

static bool valid_addition(const wl_model *model, const wl_layer *layer)
{
    if (!in_arena(model, layer->other, layer->channels) ||
        !fits(layer->parameters_at, sizeof(wl_addition), model->size_bytes)) {
        return false;
    }
    const wl_addition *addition = wl_model_at(model, layer->parameters_at);
    return within(addition->first_zero, INT8_MIN, INT8_MAX) &&
           within(addition->second_zero, INT8_MIN, INT8_MAX) &&
           within(addition->second.shift, 0, 31) && within(addition->sum.shift, 0, 31);
}

static bool valid_weights(const wl_model *model, const wl_layer *layer)
{
    if (!fits(layer->weights_at, layer->depth * wl_tiled(layer->channels), model->size_bytes) ||
        !fits(layer->parameters_at, wl_scales_bytes(layer->channels), model->size_bytes)) {
        return false;
    }
    const wl_tile_scales *scales = wl_model_at(model, layer->parameters_at);
    for (size_t i = 0; i < wl_tiled(layer->channels); i++) {
        if (scales[i / WL_TILE_CHANNELS].shifts[i % WL_TILE_CHANNELS] > 31) {
            return false;
        }
    }
    return true;
}

static bool valid_dense(const wl_model *model, const wl_layer *layer)
{
    return within(layer->depth, 1, WL_MAX_CHANNELS) && layer->depth % WL_DEPTH_UNIT == 0 &&
           valid_weights(model, layer);
}

static bool valid_patches(const wl_model *model, const wl_layer *layer)
{
    const wl_patches *patches = &layer->patches;
    if (patches->rows == 0 || patches->across == 0 || patches->down == 0) {
        return false;
    }
    const uint64_t read = (uint64_t)(patches->down - 1) * patches->down_bytes +
                          (uint64_t)(patches->across - 1) * patches->across_bytes +
                          (uint64_t)(patches->rows - 1) * patches->pitch_bytes + patches->row_bytes;
    const uint64_t written = (uint64_t)patches->down * patches->across * layer->channels;
    return (uint32_t)patches->rows * patches->row_bytes <= layer->depth &&
           in_arena(model, layer->other, layer->depth) && in_arena(model, layer->input, read) &&
           in_arena(model, layer->output, written);
}

static bool valid_layer(const wl_model *model, const wl_layer *layer)
{
    if (!within(layer->channels, 1, layer->kind == WL_WINDOW ? UINT16_MAX : WL_MAX_CHANNELS) ||
        !in_arena(model, layer->output, layer->channels)) {
        return false;
    }
    const bool input_fits = in_arena(model, layer->input, layer->channels);
    switch (layer->kind) {
    case WL_DENSE:
        return valid_dense(model, layer) && in_arena(model, layer->input, layer->depth);
    case WL_CONVOLUTION:
        return valid_dense(model, layer) && valid_patches(model, layer);
    case WL_DEPTHWISE:
        return input_fits && within(layer->depth, 1, WL_MAX_TAPS) &&
               in_arena(model, layer->other, layer->depth * wl_tiled(layer->channels)) &&
               valid_weights(model, layer);
    case WL_ADD:
        return input_fits && valid_addition(model, layer);
    case WL_WINDOW:
        return input_fits && within(layer->depth, 1, WL_MAX_TAPS) &&
               in_arena(model, layer->output, (uint64_t)layer->depth * layer->channels);
    default:
        return false;
    }
}

static bool valid_matching(const wl_matching *matching)
{
    return within(matching->step_cost, 0, MAX_COST) && within(matching->haste_cost, 0, MAX_COST) &&
           within(matching->blank_cost, -MAX_COST, MAX_COST) &&
           within(matching->neighbour_cost, 0, MAX_COST) &&
           within(matching->no_pause_cost, 0, MAX_COST) &&
           within(matching->doubt_percent, 0, 100) && within(matching->fading_percent, 0, 99) &&
           matching->after_steps > 0 && matching->after_steps < matching->hold_steps &&
           matching->hold_steps <= WL_MAX_HOLD_STEPS;
}

static bool valid_deciding(const wl_deciding *deciding)
{
    return within(deciding->sure_lead, 0, MAX_COST) && within(deciding->typed_lead, 0, MAX_COST) &&
           within(deciding->tuned_lead, 0, MAX_COST) &&
           within(deciding->near_miss_range, 0, MAX_COST);
}

static bool valid_phrase(const wl_model *model, const wl_phrase *phrase)
{
    if (phrase->text[WL_TEXT_BYTES - 1] != '\0' || phrase->action > WL_ACTION_OFF ||
        (phrase->head != WL_NO_HEAD && phrase->head >= model->head_count) ||
        !within(phrase->threshold, -MAX_THRESHOLD, MAX_THRESHOLD) ||
        !fits(phrase->phonemes_at, phrase->phoneme_bytes, model->size_bytes)) {
        return false;
    }
    const uint8_t *labels = wl_model_at(model, phrase->phonemes_at);
    uint8_t previous = 0;
    for (size_t i = 0; i < phrase->phoneme_bytes; i++) {
        if (labels[i] >= model->label_count || labels[i] == previous) {
            return false;
        }
        previous = labels[i];
    }
    return phrase->phoneme_bytes > 0 && previous == 0;
}

static bool all_small(const float *values, size_t count, float limit)
{
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= -limit && values[i] <= limit)) {
            return false;
        }
    }
    return true;
}

static bool valid_frontend(const wl_frontend_tables *tables)
{
    bool valid = all_small(tables->window, WL_WINDOW_SAMPLES, 1e-6F);
    for (size_t i = 0; i < sizeof tables->twiddle / sizeof *tables->twiddle; i++) {
        valid = valid && all_small(tables->twiddle[i], 2, 1);
    }
    for (size_t bin = 0; bin < WL_FFT_BINS; bin++) {
        valid = valid && tables->rising[bin] >= 0 && tables->rising[bin] <= 1;
    }
    for (size_t band = 0; band < WL_BANDS; band++) {
        valid = valid && all_small(tables->dct[band], WL_BANDS, 128);
    }
    for (size_t corner = 0; corner < WL_BANDS + 2; corner++) {
        valid = valid && within(tables->edges[corner], 1, WL_FFT_BINS);
    }
    return valid;
}

static bool valid_header(const wl_model *model)
{
    const uint32_t arena = model->arena_bytes, size = model->size_bytes;
    return arena >= WL_INPUT_SIZE && arena <= WL_MAX_ARENA_BYTES && arena % 4 == 0 &&
           model->label_count > 0 && model->label_count <= WL_MAX_LABELS &&
           fits(model->logits, model->label_count, arena) &&
           fits(model->heads, model->head_count, arena) && within(model->logit_unit, 1, MAX_UNIT) &&
           within(model->head_unit, 0, MAX_UNIT) && within(model->head_zero, INT8_MIN, INT8_MAX) &&
           model->phrase_count <= WL_MAX_PHRASES &&
           fits(model->layers_at, (uint64_t)model->layer_count * sizeof(wl_layer), size) &&
           fits(model->phrases_at, (uint64_t)model->phrase_count * sizeof(wl_phrase), size);
}

wl_model_status wl_model_check(const void *bytes, size_t size_bytes)
{
    const wl_model *model = bytes;
    const size_t skipped = offsetof(wl_model, layer_count);
    if (size_bytes < skipped || model->magic != WL_MODEL_MAGIC ||
        model->version != WL_MODEL_VERSION) {
        return WL_MODEL_FOREIGN;
    }
    if (size_bytes < sizeof *model || model->size_bytes != size_bytes ||
        model->checksum != wl_crc32((const uint8_t *)bytes + skipped, size_bytes - skipped)) {
        return WL_MODEL_DAMAGED;
    }
    bool valid = valid_header(model) && valid_matching(&model->matching) &&
                 valid_deciding(&model->deciding) && valid_frontend(&model->frontend);
    for (size_t i = 0; valid && i < model->layer_count; i++) {
        valid = valid_layer(model, &wl_model_layers(model)[i]);
    }
    for (size_t i = 0; valid && i < model->phrase_count; i++) {
        valid = valid_phrase(model, &wl_model_phrases(model)[i]);
    }
    return valid ? WL_MODEL_OK : WL_MODEL_INVALID;
}
