/* What the lamp does: it hears, switches, shows and logs. Portable, above board.h.
 * The board fills `audio` and the consoles, empties the log's ports, and calls wl_lamp_poll. */
#ifndef WL_LAMP_H
#define WL_LAMP_H

#include "parts.h"

/* Drives the output, and then checks the flash and the model, in about half a second. The UART is
 * open from the start. `memory` has config->engine_bytes, and both outlive the lamp. */
void wl_lamp_init(wl_lamp *lamp, const wl_config *config, void *memory, wl_reset reset);

/* Takes at most one hop of audio, and does all else that is due. The first call starts the
 * microphone. Call it while wl_lamp_is_busy, and at least every 20 ms. */
void wl_lamp_poll(wl_lamp *lamp);

bool wl_lamp_is_busy(const wl_lamp *lamp);

/* Acts on a step of the listener. wl_lamp_poll calls it, and so may a board that has no audio and
 * supplies the network's outputs instead. */
void wl_lamp_end_step(wl_lamp *lamp, wl_event event);

#endif
