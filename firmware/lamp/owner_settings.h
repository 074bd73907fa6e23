/* Decides whether the settings that an owner stored still hold under this firmware file.
 *
 * They outlive an update, which is a file with another program or model and the same names. They
 * give way to a file with other names, and to the same program and model with other settings or
 * wiring. Either of those means that someone has flashed the lamp in order to change it. */
#ifndef WL_OWNER_SETTINGS_H
#define WL_OWNER_SETTINGS_H

#include "config.h"
#include "store.h"

/* The tag of a record that holds a wl_stamp and then a settings block. A record of format 1 has
 * any other tag, and holds the block alone. */
enum { WL_OWNER_FORMAT_2 = 0x324F4C57 }; /* "WLO2" */

/* Tells firmware files apart. Each field is a CRC-32. */
typedef struct {
    uint32_t names_crc;   /* of the maker's names */
    uint32_t release_crc; /* of the program and the model */
    uint32_t choices_crc; /* of the maker's settings and the wiring */
    uint32_t model_crc;   /* in a record, of the model under which its block was first stored */
} wl_stamp;

typedef struct {
    const wl_config *config;
    wl_stamp file_stamp;
    wl_store store;
    const wl_settings *in_force;
    const wl_settings *calibration; /* the same, or the maker's if they suit another model */
    const char *source; /* "maker", "owner", or the fault of a block that is not in use */
    bool learns;        /* unless either the maker or the owner has turned that off */
} wl_owner_settings;

/* Describes the firmware file. It reads the whole program, which takes about 15 ms on the chip. */
wl_stamp wl_stamp_of(const wl_config *config);

/* Returns the owner's stored block, or NULL if there is none that holds. */
const wl_settings *wl_owner_block(const wl_owner_settings *settings);

/* Returns the stamp that the owner's record has, which is all zeros in format 1. */
wl_stamp wl_owner_stamp(const wl_owner_settings *settings);

/* Returns NULL if the firmware file's own settings may be used, or else a word for the fault. */
const char *wl_makers_fault(const wl_config *config);

/* The same for a block that an owner sends, which must be made for this file's model. */
const char *wl_owner_fault(const wl_config *config, const void *block, size_t size_bytes);

/* Sets the settings in force, their source and their calibration. */
void wl_choose_settings(wl_owner_settings *settings);

#endif
