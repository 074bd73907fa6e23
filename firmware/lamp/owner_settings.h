/* Decides whether the settings that an owner stored still hold under this firmware file.
 *
 * They outlive an update, which is a file with another program or model and the same names. They
 * give way to a file with other names, and to the same program and model with other settings or
 * wiring. Either of those means that someone has flashed the lamp in order to change it. */
#ifndef WL_OWNER_SETTINGS_H
#define WL_OWNER_SETTINGS_H

#include "lamp.h"

/* The tag of a record that holds a wl_stamp and then a settings block. A record of format 1 has
 * any other tag, and holds the block alone. */
enum { WL_OWNER_FORMAT_2 = 0x324F4C57 }; /* "WLO2" */

/* Describes the firmware file. It reads the whole program, which takes about 15 ms on the chip. */
wl_stamp wl_stamp_of(const wl_config *config);

/* Returns the owner's stored block, or NULL if there is none that holds. */
const wl_settings *wl_owner_settings(const wl_lamp *lamp);

/* Returns the stamp that the owner's record has, which is all zeros in format 1. */
wl_stamp wl_owner_stamp(const wl_lamp *lamp);

/* Returns NULL if the firmware file's own settings may be used, or else a word for the fault. */
const char *wl_makers_fault(const wl_config *config);

/* The same for a block that an owner sends, which must be made for this file's model. */
const char *wl_owner_fault(const wl_config *config, const void *block, size_t size_bytes);

/* Sets lamp->settings, its source and its calibration. */
void wl_choose_settings(wl_lamp *lamp);

#endif
