/* One record holds all the names, so that a power cut leaves all the old ones or all the new.
 *
 * In format 2, the record's tag is FORMAT_2. Each name is a wl_name_header, its sounds, and its
 * template as far as its last frame. A record of format 1 is one whole wl_taught_name. */
#include "taught_names.h"

#include <string.h>

enum {
    FORMAT_2 = 0x324E4C57, /* "WLN2" */
    TEMPLATE_AT = sizeof(wl_name_header) + WL_SOUNDS_BYTES,
    PIECES_A_NAME = 3,
    ROOM_BYTES = WL_PAGE_BYTES - WL_RECORD_OVERHEAD_BYTES,
};

_Static_assert(2 * (TEMPLATE_AT + sizeof(wl_template)) <= ROOM_BYTES, "any two names fit");

static wl_name_header header_at(const wl_settings *settings, uint32_t position)
{
    const char *typed = settings->names[position];
    return (wl_name_header){position, wl_crc32(typed, strlen(typed)),
                            wl_crc32(settings->vowels, sizeof settings->vowels)};
}

static wl_stored_name stored_form(const wl_taught_names *taught, const wl_taught_name *name)
{
    return (wl_stored_name){header_at(taught->settings->in_force, name->position), name->sounds,
                            &name->template};
}

static size_t bytes_of(const wl_stored_name *name)
{
    return TEMPLATE_AT + wl_template_bytes(name->template);
}

/* The tag of a name in format 1 is that of the settings plus their sequence number at the lesson.
 * So a tag that is a little lower than today's sum marks a name that was cleared. */
static size_t read_format_1(const wl_taught_names *taught, const wl_record *record,
                            wl_stored_name *names)
{
    const wl_record *settings = taught->settings->store.latest;
    const wl_taught_name *name = wl_record_data(record);
    if ((settings && record->tag - settings->tag < settings->sequence) ||
        record->bytes != sizeof *name || name->position >= WL_MAX_POSITIONS ||
        !wl_taught_name_is_valid(&name->template, name->sounds)) {
        return 0;
    }
    names[0] = stored_form(taught, name);
    return 1;
}

static size_t read_format_2(const wl_record *record, wl_stored_name *names)
{
    const uint8_t *at = wl_record_data(record), *end = at + record->bytes;
    size_t count = 0;
    while (count < WL_MAX_POSITIONS && end - at > TEMPLATE_AT) {
        const wl_stored_name name = {*(const wl_name_header *)at, at + sizeof(wl_name_header),
                                     (const wl_template *)(at + TEMPLATE_AT)};
        if (name.header.position >= WL_MAX_POSITIONS ||
            !wl_taught_name_is_valid(name.template, name.sounds) ||
            bytes_of(&name) > (size_t)(end - at)) {
            break;
        }
        names[count++] = name;
        at += bytes_of(&name);
    }
    return count;
}

/* Fills up to WL_MAX_POSITIONS of `names`, and returns how many. */
static size_t read_names(const wl_taught_names *taught, wl_stored_name *names)
{
    const wl_record *record = taught->store.latest;
    if (!record) {
        return 0;
    }
    return record->tag == FORMAT_2 ? read_format_2(record, names)
                                   : read_format_1(taught, record, names);
}

bool wl_taught_names_find(const wl_taught_names *taught, uint32_t position, wl_stored_name *found)
{
    wl_stored_name names[WL_MAX_POSITIONS];
    const size_t count = read_names(taught, names);
    const wl_name_header wanted = header_at(taught->settings->in_force, position);
    for (size_t i = 0; i < count; i++) {
        if (memcmp(&names[i].header, &wanted, sizeof wanted) == 0) {
            *found = names[i];
            return true;
        }
    }
    return false;
}

bool wl_taught_names_exist(const wl_taught_names *taught)
{
    wl_stored_name found;
    for (uint32_t position = 0; position < taught->settings->in_force->name_count; position++) {
        if (wl_taught_names_find(taught, position, &found)) {
            return true;
        }
    }
    return false;
}

/* Settings that have no name at the position, such as those for free phrases, replace nothing. */
static bool is_replaced(const wl_settings *settings, const wl_name_header *header)
{
    const uint32_t position = header->position;
    return position < settings->name_count && settings->names[position][0] != '\0' &&
           header_at(settings, position).typed_crc != header->typed_crc;
}

/* Copies the names that stay into `kept`, and returns how many. */
static size_t names_to_keep(const wl_taught_names *taught, uint32_t taken_positions,
                            wl_stored_name *kept)
{
    wl_stored_name names[WL_MAX_POSITIONS];
    const size_t count = read_names(taught, names);
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t bit = 1U << names[i].header.position;
        if (!(taken_positions & bit) &&
            !is_replaced(taught->settings->in_force, &names[i].header)) {
            kept[kept_count++] = names[i];
            taken_positions |= bit;
        }
    }
    return kept_count;
}

static size_t total_bytes(const wl_stored_name *names, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += bytes_of(&names[i]);
    }
    return bytes;
}

static void begin_record(wl_taught_names *taught, const wl_stored_name *names, size_t count)
{
    memcpy(taught->draft, names, count * sizeof *names);
    taught->draft_count = (uint8_t)count;
    taught->pieces_given = 0;
    wl_store_begin_apart(&taught->store, FORMAT_2, (uint32_t)total_bytes(names, count));
}

bool wl_taught_names_save(wl_taught_names *taught, const wl_taught_name *name)
{
    wl_stored_name names[WL_MAX_POSITIONS];
    size_t count = names_to_keep(taught, 1U << name->position, names);
    names[count++] = stored_form(taught, name);
    if (total_bytes(names, count) > ROOM_BYTES) {
        return false;
    }
    begin_record(taught, names, count);
    taught->has_lesson = true;
    return true;
}

void wl_taught_names_review(wl_taught_names *taught)
{
    taught->is_review_due = true;
}

void wl_taught_names_clear(wl_taught_names *taught)
{
    taught->draft_count = 0;
    taught->has_lesson = false;
    wl_store_clear(&taught->store);
}

static void review(wl_taught_names *taught)
{
    const wl_record *record = taught->store.latest;
    wl_stored_name kept[WL_MAX_POSITIONS];
    const size_t count = names_to_keep(taught, 0, kept);
    taught->is_review_due = false;
    if (count == 0) {
        wl_store_clear(&taught->store);
    } else if (record->tag != FORMAT_2 || record->bytes != total_bytes(kept, count)) {
        begin_record(taught, kept, count);
    } else {
        wl_store_erase_spare(&taught->store);
    }
}

static void give_piece(wl_taught_names *taught)
{
    const wl_stored_name *name = &taught->draft[taught->pieces_given / PIECES_A_NAME];
    const void *pieces[PIECES_A_NAME] = {&name->header, name->sounds, name->template};
    const size_t sizes[PIECES_A_NAME] = {sizeof name->header, WL_SOUNDS_BYTES,
                                         wl_template_bytes(name->template)};
    const size_t piece = taught->pieces_given++ % PIECES_A_NAME;
    wl_store_add(&taught->store, pieces[piece], (uint32_t)sizes[piece]);
    if (taught->pieces_given == PIECES_A_NAME * taught->draft_count) {
        wl_store_commit(&taught->store);
    }
}

bool wl_taught_names_are_busy(const wl_taught_names *taught)
{
    return taught->draft_count > 0 || taught->is_review_due || wl_store_is_busy(&taught->store);
}

bool wl_taught_names_work(wl_taught_names *taught)
{
    if (wl_store_is_busy(&taught->store)) {
        wl_store_work(&taught->store);
    } else if (taught->draft_count > 0 && taught->store.draft) {
        give_piece(taught);
    } else if (taught->draft_count > 0) {
        const bool had_lesson = taught->has_lesson;
        taught->draft_count = 0;
        taught->has_lesson = false;
        wl_store_erase_spare(&taught->store);
        return had_lesson;
    } else if (taught->is_review_due) {
        review(taught);
    }
    return false;
}
