/* One record holds everything, so that a power cut leaves all the old or all the new.
 *
 * In format 3, the record's tag is FORMAT_3. Each phrase is a wl_taught_header, its sounds, and its
 * template as far as its last frame. Format 2 is the same, with only old names. A record of format
 * 1 is one whole old name. */
#include "taught_phrases.h"

#include <string.h>

enum {
    FORMAT_2 = 0x324E4C57, /* "WLN2" */
    FORMAT_3 = 0x334E4C57,
    TEMPLATE_AT = sizeof(wl_taught_header) + WL_SOUNDS_BYTES,
    PIECES_A_PHRASE = 3,
    ROOM_BYTES = WL_PAGE_BYTES - WL_RECORD_OVERHEAD_BYTES,
    COMMAND_FRAMES = WL_TAUGHT_FRAMES - WL_TEMPLATE_FRAMES, /* that the matcher has for them all */
};

typedef struct {
    uint32_t position;
    wl_old_template template;
    uint8_t sounds[WL_SOUNDS_BYTES];
} format_1_name;

_Static_assert(5 * (TEMPLATE_AT + sizeof(wl_template)) <= ROOM_BYTES, "any five fit");

static wl_taught_header header_at(const wl_settings *settings, uint32_t position,
                                  wl_taught_kind kind)
{
    const char *typed = settings->names[position];
    return (wl_taught_header){(uint16_t)position, (uint16_t)kind, wl_crc32(typed, strlen(typed)),
                              wl_crc32(settings->vowels, sizeof settings->vowels)};
}

static bool is_command(const wl_taught_phrase *phrase)
{
    return phrase->header.kind == WL_TAUGHT_COMMAND;
}

static size_t template_bytes(const wl_taught_phrase *phrase)
{
    return phrase->header.kind == WL_TAUGHT_OLD_NAME ? wl_old_template_bytes(phrase->template)
                                                     : wl_template_bytes(phrase->template);
}

/* `room` is the bytes that its template may take. */
static bool is_valid(const wl_taught_phrase *phrase, size_t room)
{
    const wl_template *template = phrase->template;
    return phrase->header.position < WL_MAX_POSITIONS && phrase->header.kind <= WL_TAUGHT_COMMAND &&
           memcmp(phrase->sounds + WL_SOUNDS_BYTES - 2, "\0", 2) == 0 &&
           (phrase->header.kind == WL_TAUGHT_OLD_NAME
                ? wl_old_template_is_valid(phrase->template, room)
                : wl_template_is_valid(template, room) &&
                      (template->part == WL_PART_WORDING) == is_command(phrase));
}

/* The tag of a name in format 1 is that of the settings plus their sequence number at the
 * enrolment. So a tag that is a little lower than today's sum marks a name that was cleared. */
static size_t read_format_1(const wl_taught_phrases *taught, const wl_record *record,
                            wl_taught_phrase *phrases)
{
    const wl_record *settings = taught->settings->store.latest;
    const format_1_name *name = wl_record_data(record);
    if ((settings && record->tag - settings->tag < settings->sequence) ||
        record->bytes != sizeof *name || name->position >= WL_MAX_POSITIONS) {
        return 0;
    }
    phrases[0] = (wl_taught_phrase){
        header_at(taught->settings->in_force, name->position, WL_TAUGHT_OLD_NAME), name->sounds,
        &name->template};
    return is_valid(phrases, sizeof name->template);
}

static bool is_list(const wl_record *record)
{
    return record->tag == FORMAT_2 || record->tag == FORMAT_3;
}

/* Fills up to WL_MOST_TAUGHT of `phrases`, and returns how many. */
static size_t read_phrases(const wl_taught_phrases *taught, wl_taught_phrase *phrases)
{
    const wl_record *record = taught->store.latest;
    if (!record || !is_list(record)) {
        return record ? read_format_1(taught, record, phrases) : 0;
    }
    const uint8_t *at = wl_record_data(record), *end = at + record->bytes;
    size_t count = 0;
    while (count < WL_MOST_TAUGHT && end - at > TEMPLATE_AT) {
        phrases[count] = (wl_taught_phrase){*(const wl_taught_header *)at,
                                            at + sizeof(wl_taught_header), at + TEMPLATE_AT};
        if (!is_valid(&phrases[count], (size_t)(end - at) - TEMPLATE_AT)) {
            break;
        }
        at += TEMPLATE_AT + template_bytes(&phrases[count++]);
    }
    return count;
}

bool wl_taught_phrases_find(const wl_taught_phrases *taught, uint32_t position,
                            wl_taught_phrase *found)
{
    wl_taught_phrase phrases[WL_MOST_TAUGHT];
    const size_t count = read_phrases(taught, phrases);
    for (size_t i = 0; i < count; i++) {
        const wl_taught_header wanted =
            header_at(taught->settings->in_force, position, (wl_taught_kind)phrases[i].header.kind);
        if (!is_command(&phrases[i]) && memcmp(&phrases[i].header, &wanted, sizeof wanted) == 0) {
            *found = phrases[i];
            return true;
        }
    }
    return false;
}

void wl_taught_phrases_list_commands(const wl_taught_phrases *taught, const wl_template **commands)
{
    wl_taught_phrase phrases[WL_MOST_TAUGHT];
    const size_t count = read_phrases(taught, phrases);
    for (size_t slot = 0, i = 0; slot < WL_TAUGHT_SLOTS - 1; slot++) {
        while (i < count && !is_command(&phrases[i])) {
            i++;
        }
        commands[slot] = i < count ? phrases[i++].template : NULL;
    }
}

bool wl_taught_phrases_exist(const wl_taught_phrases *taught)
{
    const wl_template *commands[WL_TAUGHT_SLOTS - 1];
    wl_taught_phrase found;
    for (uint32_t position = 0; position < taught->settings->in_force->name_count; position++) {
        if (wl_taught_phrases_find(taught, position, &found)) {
            return true;
        }
    }
    wl_taught_phrases_list_commands(taught, commands);
    return commands[0] != NULL;
}

/* Settings that have no name at the position, such as those for free phrases, replace nothing. */
static bool is_replaced(const wl_settings *settings, const wl_taught_phrase *phrase)
{
    const uint32_t position = phrase->header.position;
    return !is_command(phrase) && position < settings->name_count &&
           settings->names[position][0] != '\0' &&
           header_at(settings, position, WL_TAUGHT_NAME).typed_crc != phrase->header.typed_crc;
}

static bool have_one_place(const wl_taught_phrase *a, const wl_taught_phrase *b)
{
    if (is_command(a) && is_command(b)) {
        return ((const wl_template *)a->template)->key == ((const wl_template *)b->template)->key;
    }
    return !is_command(a) && !is_command(b) && a->header.position == b->header.position;
}

/* Copies the phrases that stay beside a new one, or NULL, into `kept`. Returns how many. */
static size_t phrases_to_keep(const wl_taught_phrases *taught, const wl_taught_phrase *added,
                              wl_taught_phrase *kept)
{
    const size_t count = read_phrases(taught, kept);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(added && have_one_place(added, &kept[i])) &&
            !is_replaced(taught->settings->in_force, &kept[i])) {
            kept[kept_count++] = kept[i];
        }
    }
    return kept_count;
}

static size_t total_bytes(const wl_taught_phrase *phrases, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += TEMPLATE_AT + template_bytes(&phrases[i]);
    }
    return bytes;
}

static bool fit(const wl_taught_phrase *phrases, size_t count)
{
    size_t commands = 0, frames = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_command(&phrases[i])) {
            commands++;
            frames += ((const wl_template *)phrases[i].template)->length;
        }
    }
    return count <= WL_MOST_TAUGHT && commands < WL_TAUGHT_SLOTS && frames <= COMMAND_FRAMES &&
           total_bytes(phrases, count) <= ROOM_BYTES;
}

static void begin_record(wl_taught_phrases *taught, const wl_taught_phrase *phrases, size_t count)
{
    memcpy(taught->draft, phrases, count * sizeof *phrases);
    taught->draft_count = (uint8_t)count;
    taught->pieces_given = 0;
    wl_store_begin_apart(&taught->store, FORMAT_3, (uint32_t)total_bytes(phrases, count));
}

bool wl_taught_phrases_save(wl_taught_phrases *taught, const wl_enrolment *enrolment,
                            uint32_t position)
{
    const bool is_name = enrolment->template.part == WL_PART_NAME;
    const wl_taught_phrase added = {header_at(taught->settings->in_force, position,
                                              is_name ? WL_TAUGHT_NAME : WL_TAUGHT_COMMAND),
                                    enrolment->sounds, &enrolment->template};
    wl_taught_phrase phrases[WL_MOST_TAUGHT + 1];
    size_t count = phrases_to_keep(taught, &added, phrases);
    phrases[count++] = added;
    if (!fit(phrases, count)) {
        return false;
    }
    begin_record(taught, phrases, count);
    taught->has_enrolment = true;
    return true;
}

void wl_taught_phrases_review(wl_taught_phrases *taught)
{
    taught->is_review_due = true;
}

void wl_taught_phrases_clear(wl_taught_phrases *taught)
{
    taught->draft_count = 0;
    taught->has_enrolment = false;
    wl_store_clear(&taught->store);
}

static void review(wl_taught_phrases *taught)
{
    const wl_record *record = taught->store.latest;
    wl_taught_phrase kept[WL_MOST_TAUGHT];
    const size_t count = phrases_to_keep(taught, NULL, kept);
    taught->is_review_due = false;
    if (count == 0) {
        wl_store_clear(&taught->store);
    } else if (!is_list(record) || record->bytes != total_bytes(kept, count)) {
        begin_record(taught, kept, count);
    } else {
        wl_store_erase_spare(&taught->store);
    }
}

static void give_piece(wl_taught_phrases *taught)
{
    const wl_taught_phrase *phrase = &taught->draft[taught->pieces_given / PIECES_A_PHRASE];
    const void *pieces[PIECES_A_PHRASE] = {&phrase->header, phrase->sounds, phrase->template};
    const size_t sizes[PIECES_A_PHRASE] = {sizeof phrase->header, WL_SOUNDS_BYTES,
                                           template_bytes(phrase)};
    const size_t piece = taught->pieces_given++ % PIECES_A_PHRASE;
    wl_store_add(&taught->store, pieces[piece], (uint32_t)sizes[piece]);
    if (taught->pieces_given == PIECES_A_PHRASE * taught->draft_count) {
        wl_store_commit(&taught->store);
    }
}

bool wl_taught_phrases_are_busy(const wl_taught_phrases *taught)
{
    return taught->draft_count > 0 || taught->is_review_due || wl_store_is_busy(&taught->store);
}

bool wl_taught_phrases_work(wl_taught_phrases *taught)
{
    if (wl_store_is_busy(&taught->store)) {
        wl_store_work(&taught->store);
    } else if (taught->draft_count > 0 && taught->store.draft) {
        give_piece(taught);
    } else if (taught->draft_count > 0) {
        const bool had_enrolment = taught->has_enrolment;
        taught->draft_count = 0;
        taught->has_enrolment = false;
        wl_store_erase_spare(&taught->store);
        return had_enrolment;
    } else if (taught->is_review_due) {
        review(taught);
    }
    return false;
}
