/* Rewrites the list of phrases in a settings block of an earlier format as the engine takes it
 * today.
 *
 * Format 1 had plain wordings and no graph. They keep the sentences that they had: the name, a
 * wording, and then "please" or a second name. Format 2 had graphs with no slots. */
#ifndef WL_UPGRADE_H
#define WL_UPGRADE_H

#include "settings.h"

enum { WL_UPGRADED_BYTES = 32768 + WL_MAX_SETTINGS_BYTES + 4 };

/* Writes a wl_phrase_list of WL_UPGRADED_BYTES into `list`, which is 4-byte aligned. The block has
 * passed wl_settings_fault. Returns false if its own list makes no sense. */
bool wl_upgrade_phrases(const wl_settings *block, uint8_t *list);

#endif
