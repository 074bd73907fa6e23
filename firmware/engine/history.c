#include "history.h"

#include <string.h>

#include "odds.h"

enum { QUIET_LEVEL = -64 };

static size_t row_bytes(const wl_model *model)
{
    return model->label_count + 2 + model->head_count + model->evidence_count;
}

size_t wl_history_bytes(const wl_model *model)
{
    return model->history_steps * row_bytes(model);
}

void wl_history_reset(wl_history *history, const wl_model *model, uint8_t *memory)
{
    *history = (wl_history){.model = model,
                            .rows = memory,
                            .row_bytes = row_bytes(model),
                            .length = model->history_steps};
    memset(memory, 0, wl_history_bytes(model));
    for (size_t step = 1; step <= history->length; step++) {
        memory[(step - 1) * history->row_bytes + model->label_count + 1] = (uint8_t)QUIET_LEVEL;
        memset(memory + step * history->row_bytes - model->evidence_count, model->evidence_zero,
               model->evidence_count);
    }
}

void wl_history_push(wl_history *history, const int8_t *arena)
{
    const wl_model *model = history->model;
    const size_t labels = model->label_count;
    const int32_t unit = model->logit_unit;
    const int8_t *logits = arena + model->logits;
    history->now++;
    history->newest = (history->newest + 1) % history->length;
    uint8_t *row = history->rows + history->newest * history->row_bytes;
    int32_t best = INT8_MIN, odds = 0;
    for (size_t label = 0; label < labels; label++) {
        best = wl_larger(best, logits[label]);
    }
    for (size_t label = 0; label < labels; label++) {
        const int32_t gap = (best - logits[label]) * unit / 256;
        const int32_t cost = (gap * WL_COST_ONE + WL_SCORE_ONE / 2) / WL_SCORE_ONE;
        row[label] = (uint8_t)wl_smaller(cost, UINT8_MAX);
        odds += wl_odds_of(gap);
    }
    history->quiet_steps += history->quiet_steps < history->length;
    history->quiet_steps = row[0] == 0 ? history->quiet_steps : 0;
    row[labels] = (uint8_t)(wl_score_of(odds) * WL_UNCERTAINTY_ONE / WL_SCORE_ONE);
    row[labels + 1] = (uint8_t)arena[WL_LEVEL_INPUT];
    memcpy(row + labels + 2, arena + model->heads, model->head_count);
    memcpy(row + labels + 2 + model->head_count, arena + model->evidence, model->evidence_count);
}
