#include "learning.h"

#include <string.h>

void wl_learning_attach(wl_learning *learning, wl_engine *engine, bool learns)
{
    wl_engine_attach(engine, &learning->matcher, learns ? &learning->learner : NULL);
}

/* Copies each template that is not in its slot's own memory there. */
static void adopt(wl_learning *learning, const wl_template *const *learnt)
{
    for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
        if (learnt[slot] != learning->matcher.templates[WL_TAUGHT_SLOTS + slot]) {
            wl_template *own = &learning->templates[slot];
            wl_matcher_set(&learning->matcher, WL_TAUGHT_SLOTS + slot,
                           learnt[slot] ? memcpy(own, learnt[slot], wl_template_bytes(learnt[slot]))
                                        : NULL);
        }
    }
}

bool wl_learning_keep(wl_learning *learning)
{
    const wl_change *change = &learning->learner.change;
    const wl_template *learnt[WL_LEARNT_SLOTS];
    if (!learning->learner.has_change) {
        return false;
    }
    memcpy(learnt, learning->matcher.templates + WL_TAUGHT_SLOTS, sizeof learnt);
    wl_learnt_apply(learnt, change, wl_change_bytes(change));
    adopt(learning, learnt);
    learning->learner.has_change = false;
    return true;
}

void wl_learning_finish(wl_learning *learning, wl_engine *engine)
{
    wl_learner *learner = &learning->learner;
    const wl_take *waiting = wl_learner_waiting(learner);
    wl_learner_judge(learner, waiting && waiting->state == WL_TAKE_OBEYED);
    do {
        wl_learning_keep(learning);
        wl_learner_work(learner, &learning->matcher, &engine->history, &engine->network, INT32_MAX);
    } while (learner->has_change);
}

size_t wl_learning_save(const wl_learning *learning, void *bytes)
{
    const uint32_t every_slot = UINT32_MAX;
    uint8_t *list = (uint8_t *)bytes + sizeof(wl_learned_header);
    size_t count = sizeof every_slot;
    memcpy(list, &every_slot, count);
    for (size_t slot = WL_TAUGHT_SLOTS; slot < WL_SLOTS; slot++) {
        const wl_template *template = learning->matcher.templates[slot];
        if (template) {
            memcpy(list + count, template, wl_template_bytes(template));
            count += wl_template_bytes(template);
        }
    }
    const wl_learned_header header = {WL_LEARNED_MAGIC, WL_LEARNED_FORMAT, wl_crc32(list, count)};
    memcpy(bytes, &header, sizeof header);
    return sizeof header + count;
}

wl_model_status wl_learning_load(wl_learning *learning, const void *bytes, size_t size_bytes)
{
    const wl_learned_header *header = bytes;
    const wl_template *learnt[WL_LEARNT_SLOTS] = {0};
    if (size_bytes < sizeof *header || header->magic != WL_LEARNED_MAGIC ||
        header->format != WL_LEARNED_FORMAT) {
        return WL_MODEL_FOREIGN;
    }
    if (header->checksum != wl_crc32(header + 1, size_bytes - sizeof *header)) {
        return WL_MODEL_DAMAGED;
    }
    if (!wl_learnt_apply(learnt, header + 1, size_bytes - sizeof *header)) {
        return WL_MODEL_INVALID;
    }
    wl_learner_reset(&learning->learner);
    adopt(learning, learnt);
    return WL_MODEL_OK;
}
