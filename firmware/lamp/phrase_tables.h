/* Compiles the phrases of a settings block for this lamp's model. */
#ifndef WL_PHRASE_TABLES_H
#define WL_PHRASE_TABLES_H

#include "owner_settings.h"
#include "phrases.h"

/* Puts a copy of the model's header and then the tables at the start of `memory`, and uses the
 * rest of the config's engine_bytes as scratch. `settings` are those in force, or a block that is
 * on trial. Returns one of WL_PHRASES_.
 *
 * Settings that were stored under another model keep the owner's choices: names, wordings and
 * thresholds. Trigger heads and score offsets describe a model, so they come from the maker's. */
int wl_phrase_tables_compile(uint8_t *memory, const wl_owner_settings *owner,
                             const wl_settings *settings, wl_selection selection);

#endif
