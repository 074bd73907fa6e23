#include "model.h"

#include <string.h>

/* Bounds that keep every sum in the engine inside 32 bits. */
enum { MAX_UNIT = 1 << 20, MAX_SCORE = 1 << 20 };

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

bool wl_append(char *text, size_t size, const char *more)
{
    size_t length = strlen(text);
    const size_t gap = length > 0 && *more != '\0', added = strlen(more) + 1;
    if (length + gap + added > size) {
        return false;
    }
    if (gap) {
        text[length++] = ' ';
    }
    memcpy(text + length, more, added);
    return true;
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

static bool is_score(int32_t value)
{
    return within(value, -MAX_SCORE, MAX_SCORE);
}

static bool valid_verifier_layer(const wl_model *model, const wl_layer *layer, size_t depth,
                                 size_t channels)
{
    return layer->kind == WL_DENSE && layer->depth == depth && layer->channels == channels &&
           valid_layer(model, layer);
}

static bool valid_verifier(const wl_model *model)
{
    const wl_verifier_weights *verifier = &model->verifier;
    bool valid =
        valid_verifier_layer(model, &verifier->phoneme, WL_ROW_SIZE, WL_PHONEME_CHANNELS) &&
        valid_verifier_layer(model, &verifier->sentence, WL_SENTENCE_SIZE, WL_SENTENCE_CHANNELS) &&
        within(verifier->output_unit, 0, MAX_UNIT) && is_score(verifier->filler_slope) &&
        is_score(verifier->rival_slope) && is_score(verifier->phrase_offset) &&
        is_score(verifier->command_offset) && is_score(verifier->nameless_offset);
    for (size_t alternative = 0; alternative < WL_ALTERNATIVES; alternative++) {
        valid = valid && is_score(verifier->output_biases[alternative]);
    }
    return valid;
}

static bool valid_search(const wl_model *model)
{
    return within(model->beam, 0, 100 * WL_SCORE_ONE) && model->most_paths > 0 &&
           model->most_paths <= WL_MAX_PATHS && within(model->phoneme_bonus, 0, 2 * WL_SCORE_ONE) &&
           fits(model->accents_at, (uint64_t)model->label_count * model->label_count,
                model->size_bytes);
}

static bool valid_word(const wl_model *model, size_t word_at)
{
    wl_word word;
    wl_word_slot slot;
    if (word_at + sizeof word >= model->text_bytes) {
        return false;
    }
    memcpy(&word, wl_model_text(model, word_at), sizeof word);
    if (word.slot_back < sizeof slot || word.slot_back > word_at) {
        return word.slot_back == 0;
    }
    const size_t slot_at = word_at - word.slot_back;
    memcpy(&slot, wl_model_text(model, slot_at), sizeof slot);
    return slot.name_back <= slot_at && slot.text_back <= slot_at;
}

static bool valid_node(const wl_model *model, const wl_node *node)
{
    const int32_t kind = node->kind & WL_KIND_MASK;
    const bool needs_phrase = node->label == 0 && kind >= WL_JUNCTION_ENDING;
    return node->label < model->label_count && (node->label == 0 || kind < WL_PARTS) &&
           (node->word == 0 || valid_word(model, node->word)) &&
           (node->phrase < model->phrase_count || (node->phrase == WL_NO_PHRASE && !needs_phrase));
}

static bool valid_grammar(const wl_model *model, const wl_grammar *grammar)
{
    const uint32_t size = model->size_bytes, count = grammar->node_count;
    if (count > UINT16_MAX || !fits(grammar->nodes_at, (count + 1) * sizeof(wl_node), size) ||
        !fits(grammar->arcs_at, (uint64_t)grammar->arc_count * sizeof(wl_arc), size)) {
        return false;
    }
    const wl_node *nodes = wl_model_at(model, grammar->nodes_at);
    const wl_arc *arcs = wl_model_at(model, grammar->arcs_at);
    bool valid = count == 0 || nodes[0].label == 0;
    for (size_t from = 0; valid && from < count; from++) {
        const size_t first = nodes[from].first_arc, end = nodes[from + 1].first_arc;
        valid = valid_node(model, &nodes[from]) && first <= end && end <= grammar->arc_count;
        for (size_t i = first; valid && i < end; i++) {
            const size_t to = arcs[i].to;
            valid = to > from && to < count && arcs[i].label == nodes[to].label;
        }
    }
    return valid;
}

static bool valid_phrase(const wl_model *model, const wl_phrase *phrase)
{
    return phrase->text[WL_TEXT_BYTES - 1] == '\0' && phrase->name_bytes < WL_TEXT_BYTES &&
           phrase->command[WL_COMMAND_BYTES - 1] == '\0' && is_score(phrase->threshold) &&
           is_score(phrase->name_offset) &&
           (phrase->head == WL_NO_HEAD || phrase->head < model->head_count);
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

static bool valid_outputs(const wl_model *model)
{
    const uint32_t arena = model->arena_bytes, labels = model->label_count;
    return arena >= WL_INPUT_SIZE && arena <= WL_MAX_ARENA_BYTES && arena % 4 == 0 && labels > 0 &&
           labels <= WL_MAX_LABELS && fits(model->logits, labels, arena) &&
           model->head_count <= WL_NO_HEAD && fits(model->heads, model->head_count, arena) &&
           (model->evidence_count == 0 ||
            model->evidence_count == WL_EVIDENCE_TAPS * labels + WL_SOUND_SIZE) &&
           fits(model->evidence, model->evidence_count, arena) &&
           within(model->logit_unit, 1, MAX_UNIT) && within(model->head_unit, 0, MAX_UNIT) &&
           within(model->head_zero, INT8_MIN, INT8_MAX);
}

bool wl_model_has_valid_phrases(const wl_model *model)
{
    const uint32_t size = model->size_bytes;
    bool valid = model->phrase_count <= WL_MAX_PHRASES &&
                 model->history_steps >= WL_USUAL_HISTORY_STEPS &&
                 model->history_steps <= WL_MAX_HISTORY_STEPS &&
                 fits(model->phrases_at, model->phrase_count * sizeof(wl_phrase), size) &&
                 model->text_bytes > 0 && fits(model->texts_at, model->text_bytes, size) &&
                 *wl_model_text(model, model->text_bytes - 1) == '\0';
    for (size_t i = 0; valid && i < model->phrase_count; i++) {
        valid = valid_phrase(model, &wl_model_phrases(model)[i]);
    }
    for (size_t i = 0; valid && i < WL_MAX_POSITIONS; i++) {
        valid = valid_grammar(model, &model->grammars[i]);
    }
    return valid;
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
    const uint64_t layer_bytes = (uint64_t)model->layer_count * sizeof(wl_layer);
    bool valid = valid_outputs(model) && fits(model->layers_at, layer_bytes, model->size_bytes) &&
                 valid_search(model) && valid_verifier(model) && valid_frontend(&model->frontend) &&
                 valid_verifier_layer(model, &model->whitening, WL_MAX_LABELS, WL_FRAME_SIZE) &&
                 wl_model_has_valid_phrases(model);
    for (size_t i = 0; valid && i < model->layer_count; i++) {
        valid = valid_layer(model, &wl_model_layers(model)[i]);
    }
    return valid ? WL_MODEL_OK : WL_MODEL_INVALID;
}
