/* A sensitivity that the console has set, in place of that of the settings. */
#ifndef WL_SENSITIVITY_H
#define WL_SENSITIVITY_H

#include <stdbool.h>

#include "settings.h"

/* It is part of the format in flash: see saved_state.h. */
typedef struct {
    uint32_t basis_crc; /* of the names and the threshold in the settings */
    uint16_t is_set;
    uint16_t hundredths;
} wl_sensitivity;

/* Call it on phrases that have just been compiled from `settings`. It gives them the sensitivity
 * that was set, unless the settings have had other names or another sensitivity since. Returns true
 * if it has forgotten the sensitivity for that reason. */
bool wl_sensitivity_apply(wl_sensitivity *sensitivity, wl_model *tables,
                          const wl_settings *settings);

/* Takes 0 to 100. Returns false if that was set already. */
bool wl_sensitivity_set(wl_sensitivity *sensitivity, wl_model *tables, uint32_t hundredths);

#endif
