#include "upgrade.h"

#include <string.h>

#include "phrases.h"

/* The new tables come first, and point into a copy of the old list for its texts and sounds. */
enum {
    OLD_AT = WL_UPGRADED_BYTES - WL_MAX_SETTINGS_BYTES - 4,
    MOST_ITEMS = 1024,
    MOST_PHRASES = 24
};

typedef struct {
    int32_t beams[2];
    uint16_t phrase_count, phrases_at, please_at, unused;
} old_list;

typedef struct {
    int32_t threshold;
    uint16_t name_at, sounds_at, command_at;
    uint16_t decoys_at; /* for each, the offsets of its words' sounds and a 0; then a 0 */
    uint16_t wording_count, wordings_at;
    uint8_t position, action;
    uint16_t unused;
} old_phrase;

/* A free phrase has one, with a sounds_at of 0. */
typedef struct {
    int32_t offsets[2];
    uint16_t text_at, sounds_at;
    uint8_t head, head_slot;
    uint16_t unused;
} old_wording;

typedef struct {
    uint8_t *list;
    size_t size; /* of the new tables so far */
    bool is_valid;
    wl_listed_graph *graph; /* in hand, whose items are at the end of the tables */
} writer;

/* Returns part of the old list, or its last zeros if that lies outside it. */
static const void *old_at(writer *out, size_t offset, size_t bytes, size_t alignment)
{
    const bool fits = offset + bytes <= WL_MAX_SETTINGS_BYTES && offset % alignment == 0;
    out->is_valid &= fits;
    return out->list + (fits ? OLD_AT + offset : WL_UPGRADED_BYTES - sizeof(old_phrase));
}

static const old_list *header(const writer *out)
{
    return (const old_list *)(out->list + OLD_AT);
}

static const old_phrase *phrase_at(writer *out, size_t index)
{
    return old_at(out, header(out)->phrases_at + index * sizeof(old_phrase), sizeof(old_phrase), 4);
}

static const old_wording *wording_at(writer *out, const old_phrase *phrase, size_t index)
{
    return old_at(out, phrase->wordings_at + index * sizeof(old_wording), sizeof(old_wording), 4);
}

static bool is_free(writer *out, const old_phrase *phrase)
{
    return wording_at(out, phrase, 0)->sounds_at == 0;
}

static bool share_a_name(writer *out, const old_phrase *first, const old_phrase *second)
{
    return first->position == second->position && first->sounds_at == second->sounds_at &&
           !is_free(out, first) && !is_free(out, second);
}

static void append(writer *out, const void *bytes, size_t count)
{
    out->is_valid &= out->size + count <= OLD_AT;
    if (out->is_valid) {
        memcpy(out->list + out->size, bytes, count);
        out->size += count;
    }
}

static void end_texts(writer *out, wl_listed_graph *graph, size_t texts_at)
{
    append(out, "\0\0", -(out->size - texts_at) % 4);
    graph->text_bytes = (uint16_t)(out->size - texts_at);
    append(out, "\0\0", -out->size % 4);
}

/* Until `end_graph`, `other` is an offset in the old list: of an extra word's sounds, or else of an
 * old_wording, whose command's number is then the item's value. */
static uint16_t add(writer *out, wl_item item)
{
    out->is_valid &= out->graph->item_count < MOST_ITEMS;
    append(out, &item, sizeof item);
    return out->is_valid ? ++out->graph->item_count : 0;
}

static uint16_t join(writer *out, wl_item_kind kind, uint16_t first, uint16_t second)
{
    return first == 0 ? second : add(out, (wl_item){(uint8_t)kind, 0, first, second});
}

static void end_graph(writer *out)
{
    wl_item *items = (wl_item *)(out->graph + 1), *end = items + out->graph->item_count;
    const size_t texts_at = out->size;
    append(out, "", 1);
    for (wl_item *item = items; item < end; item++) {
        if (item->kind == WL_ITEM_WORD) {
            const old_wording *own = old_at(out, item->other, sizeof *own, 4);
            const char *text = old_at(out, own->text_at, 1, 1);
            const wl_word word = {item->value, 0, (uint16_t)(OLD_AT + own->sounds_at - texts_at)};
            *item = (wl_item){WL_ITEM_WORD, 0, item->parent, (uint16_t)(out->size - texts_at)};
            append(out, &word, sizeof word);
            append(out, text, strlen(text) + 1);
        } else if (item->kind == WL_ITEM_EXTRA) {
            item->other = (uint16_t)(OLD_AT + item->other - texts_at);
        }
    }
    end_texts(out, out->graph, texts_at);
}

static uint16_t add_fillers(writer *out, const old_phrase *phrase, uint16_t name)
{
    uint16_t any = 0, last = name;
    for (size_t at = phrase->decoys_at; out->is_valid; at += sizeof(uint16_t)) {
        const uint16_t sounds = *(const uint16_t *)old_at(out, at, sizeof sounds, sizeof sounds);
        if (sounds != 0) {
            last = add(out, (wl_item){WL_ITEM_EXTRA, 0, last, sounds});
        } else if (last == name) {
            break;
        } else {
            any = join(out, WL_ITEM_JOIN, any, last);
            last = name;
        }
    }
    return any;
}

static void add_commands(writer *out, const old_phrase *first, uint16_t name)
{
    uint16_t said = 0;
    for (size_t index = 0, number = 0; index < header(out)->phrase_count; index++) {
        const old_phrase *phrase = phrase_at(out, index);
        if (share_a_name(out, first, phrase)) {
            uint16_t any = 0;
            for (size_t i = 0; i < phrase->wording_count && out->is_valid; i++) {
                const size_t at = phrase->wordings_at + i * sizeof(old_wording);
                const wl_item word = {WL_ITEM_WORD, (uint8_t)number, name, (uint16_t)at};
                any = join(out, WL_ITEM_JOIN, any, add(out, word));
            }
            said = join(out, WL_ITEM_RIVALS, said, any);
            number++;
        }
    }
    const uint16_t fillers = add_fillers(out, first, name);
    said = fillers ? join(out, WL_ITEM_FILLER, said, fillers) : said;
    const uint16_t again = add(out, (wl_item){.kind = WL_ITEM_SECOND_NAME, .parent = said});
    const uint16_t polite = add(out, (wl_item){WL_ITEM_EXTRA, 0, said, header(out)->please_at});
    add(out, (wl_item){WL_ITEM_ENDING, WL_ENDING_NAME, name, 0});
    add(out, (wl_item){WL_ITEM_ENDING, WL_ENDING_CHAINED, again, 0});
    add(out, (wl_item){WL_ITEM_ENDING, WL_ENDING_PAUSE, join(out, WL_ITEM_JOIN, said, polite), 0});
}

static bool begins_another(writer *out, const old_phrase *phrase)
{
    const char *own = old_at(out, phrase->sounds_at, 1, 1);
    bool begins = false;
    for (size_t index = 0; index < header(out)->phrase_count; index++) {
        const char *other = old_at(out, phrase_at(out, index)->sounds_at, 1, 1);
        begins |= other != own && strncmp(own, other, strlen(own)) == 0;
    }
    return begins;
}

static uint16_t add_graph(writer *out, const old_phrase *phrase)
{
    const size_t graph_at = out->size;
    out->graph = (wl_listed_graph *)(out->list + graph_at);
    append(out, &(wl_listed_graph){0}, sizeof(wl_listed_graph));
    const uint16_t name = add(out, (wl_item){.kind = WL_ITEM_NAME});
    if (is_free(out, phrase)) {
        const uint8_t kind = begins_another(out, phrase) ? WL_ENDING_PAUSE : WL_ENDING_OPEN;
        add(out, (wl_item){WL_ITEM_ENDING, kind, name, true});
    } else {
        add_commands(out, phrase, name);
    }
    if (out->is_valid) {
        end_graph(out);
    }
    return (uint16_t)graph_at;
}

/* Its offsets were on the scale of another verifier, so none is kept. */
static wl_listed_phrase upgraded(writer *out, const wl_listed_phrase *earlier, size_t index)
{
    const old_phrase *old = phrase_at(out, index);
    const old_wording *first = wording_at(out, old, 0);
    wl_listed_phrase phrase = {
        .threshold = old->threshold,
        .name_at = (uint16_t)(OLD_AT + old->name_at),
        .sounds_at = (uint16_t)(OLD_AT + old->sounds_at),
        .wording_at =
            (uint16_t)(is_free(out, old) ? WL_UPGRADED_BYTES - 4 : OLD_AT + first->text_at),
        .command_at = (uint16_t)(OLD_AT + old->command_at),
        .position = old->position,
        .action = old->action,
        .head = first->head,
    };
    for (size_t i = 0; i < index; i++) {
        if (share_a_name(out, phrase_at(out, i), old)) {
            phrase.graph_at = earlier[i].graph_at;
            phrase.number++;
        }
    }
    phrase.graph_at = phrase.number == 0 ? add_graph(out, old) : phrase.graph_at;
    return phrase;
}

/* Format 2. Its list begins with the count of its phrases and their offset. */

typedef struct {
    int32_t threshold, name_offset;
    uint16_t name_at, sounds_at, wording_at, command_at, graph_at;
    uint8_t position, action, head, number, head_may_lower, unused;
} phrase_2;

/* Its offsets count from the end of its graph's items. */
typedef struct {
    uint8_t kind, value;
    uint16_t parent, other, text_at;
} item_2;

enum { NO_COMMAND_2 = 255, PLAIN_JOIN_2 = 4 };

static const uint8_t KINDS_2[] = {
    WL_ITEM_NAME, WL_ITEM_WORD,   WL_ITEM_EXTRA,  WL_ITEM_SECOND_NAME, WL_ITEM_JOIN,
    WL_ITEM_JOIN, WL_ITEM_RIVALS, WL_ITEM_FILLER, WL_ITEM_ENDING,
};

/* Appends any wl_word that the item needs. The offsets are those of its old and its new texts. */
static wl_item upgraded_item(writer *out, const item_2 *old, size_t old_texts_at, size_t texts_at)
{
    out->is_valid &= old->kind < sizeof KINDS_2;
    wl_item item = {KINDS_2[old->kind % sizeof KINDS_2], 0, old->parent, old->other};
    const uint16_t sounds_at = (uint16_t)(OLD_AT + old_texts_at + old->other - texts_at);
    if (item.kind == WL_ITEM_WORD) {
        const char *text = old_at(out, old_texts_at + old->text_at, 1, 1);
        const wl_word word = {old->value == NO_COMMAND_2 ? WL_NO_PHRASE : old->value, 0, sounds_at};
        item.other = (uint16_t)(out->size - texts_at);
        append(out, &word, sizeof word);
        append(out, text, strlen(text) + 1);
    } else if (item.kind == WL_ITEM_EXTRA) {
        item.other = sounds_at;
    } else if (old->kind > PLAIN_JOIN_2) {
        item.value = (uint8_t)wl_smaller(old->value, WL_HANDICAP_MASK);
    }
    return item;
}

static uint32_t add_graph_2(writer *out, size_t old_graph_at)
{
    const size_t count =
        ((const wl_listed_graph *)old_at(out, old_graph_at, sizeof(wl_listed_graph), 4))
            ->item_count;
    const size_t old_items_at = old_graph_at + sizeof(wl_listed_graph), graph_at = out->size;
    const item_2 *old = old_at(out, old_items_at, count * sizeof *old, 4);
    wl_listed_graph *graph = (wl_listed_graph *)(out->list + graph_at);
    const size_t texts_at = graph_at + sizeof *graph + count * sizeof(wl_item);
    out->is_valid &= texts_at <= OLD_AT;
    if (!out->is_valid) {
        return 0;
    }
    out->size = texts_at;
    append(out, "", 1);
    for (size_t i = 0; i < count; i++) {
        ((wl_item *)(graph + 1))[i] =
            upgraded_item(out, &old[i], old_items_at + count * sizeof *old, texts_at);
    }
    graph->item_count = (uint16_t)count;
    end_texts(out, graph, texts_at);
    return (uint32_t)graph_at;
}

static const uint16_t *header_2(const writer *out)
{
    return (const uint16_t *)(out->list + OLD_AT);
}

static wl_listed_phrase upgraded_2(writer *out, const wl_listed_phrase *earlier, size_t index)
{
    const phrase_2 *first = old_at(out, header_2(out)[1], (index + 1) * sizeof *first, 4);
    if (!out->is_valid) {
        return (wl_listed_phrase){0};
    }
    const phrase_2 *old = first + index;
    size_t sharer = 0;
    while (first[sharer].graph_at != old->graph_at) {
        sharer++;
    }
    return (wl_listed_phrase){
        .threshold = old->threshold,
        .name_offset = old->name_offset,
        .name_at = (uint32_t)OLD_AT + old->name_at,
        .sounds_at = (uint32_t)OLD_AT + old->sounds_at,
        .wording_at = (uint32_t)OLD_AT + old->wording_at,
        .command_at = (uint32_t)OLD_AT + old->command_at,
        .graph_at = sharer < index ? earlier[sharer].graph_at : add_graph_2(out, old->graph_at),
        .number = old->number,
        .position = old->position,
        .action = old->action,
        .head = old->head,
        .head_may_lower = old->head_may_lower,
    };
}

bool wl_upgrade_phrases(const wl_settings *block, uint8_t *list)
{
    memset(list, 0, WL_UPGRADED_BYTES);
    memcpy(list + OLD_AT, block + 1, block->size_bytes - sizeof *block);
    writer out = {.list = list, .is_valid = true};
    const uint16_t count = block->format == 1 ? header(&out)->phrase_count : header_2(&out)[0];
    if (count > MOST_PHRASES) {
        return false;
    }
    append(&out, &(wl_phrase_list){sizeof(wl_phrase_list), count, WL_USUAL_HISTORY_STEPS},
           sizeof(wl_phrase_list));
    wl_listed_phrase *phrases = (wl_listed_phrase *)(list + out.size);
    out.size += count * sizeof *phrases;
    for (size_t index = 0; index < count && out.is_valid; index++) {
        phrases[index] = (block->format == 1 ? upgraded : upgraded_2)(&out, phrases, index);
    }
    return out.is_valid;
}
