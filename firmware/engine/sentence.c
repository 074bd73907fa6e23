#include "sentence.h"

#include <string.h>

/* Texts are stored once, so a slot is known by where its name lies. */
static void add_to_slot(wl_sentence *sentence, const wl_model *model, size_t slot_at)
{
    wl_word_slot given;
    memcpy(&given, wl_model_text(model, slot_at), sizeof given);
    const uint16_t name_at = (uint16_t)(slot_at - given.name_back);
    size_t index = 0;
    while (index < sentence->slot_count && sentence->slots[index].name_at != name_at) {
        index++;
    }
    if (index < WL_MAX_SLOTS) {
        wl_slot_value *slot = &sentence->slots[index];
        sentence->slot_count = (uint16_t)wl_larger(sentence->slot_count, (int32_t)index + 1);
        slot->name_at = name_at;
        slot->text_at = (uint16_t)(given.text_back ? slot_at - given.text_back : 0);
        slot->number = (int32_t)((uint32_t)slot->number + (uint32_t)given.number);
    }
}

/* Returns whether the word's text had room. The last word tells which command it is. */
static bool add_word(wl_sentence *sentence, const wl_model *model, const wl_node *node,
                     bool has_room)
{
    wl_word word;
    memcpy(&word, wl_model_text(model, node->word), sizeof word);
    if (word.slot_back != 0 && !sentence->is_unlisted) {
        add_to_slot(sentence, model, (size_t)node->word - word.slot_back);
    }
    sentence->phrase = node->phrase != WL_NO_PHRASE ? node->phrase : sentence->phrase;
    const char *text = wl_model_text(model, node->word + sizeof word);
    return has_room && wl_append(sentence->text, WL_SENTENCE_BYTES, text);
}

void wl_sentence_read(wl_sentence *sentence, const wl_model *model, const wl_node *nodes,
                      const uint16_t *passed, size_t count)
{
    bool has_room = true;
    for (int32_t part = WL_PART_NAME; part <= WL_PART_WORDING; part++) {
        for (size_t i = 0; i < count; i++) {
            const wl_node *node = &nodes[passed[i]];
            if (node->word != 0 && (node->kind & WL_KIND_MASK) == part &&
                (i + 1 == count || nodes[passed[i + 1]].kind & WL_BEGINS_WORD)) {
                sentence->is_group |= part == WL_PART_NAME;
                has_room = add_word(sentence, model, node, has_room);
            }
        }
        if (part == WL_PART_NAME && !sentence->is_group) {
            const wl_phrase *named = &wl_model_phrases(model)[sentence->phrase];
            memcpy(sentence->text, named->text, named->name_bytes);
        }
    }
}
