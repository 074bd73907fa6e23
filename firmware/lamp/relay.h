/* The rules for switching. Main loop only. */
#ifndef WL_RELAY_H
#define WL_RELAY_H

#include "lamp.h"

/* The latest request wins. It is carried out when the relay has rested. `cause` is static text. */
void wl_relay_request(wl_relay *relay, bool on, const char *cause);

/* Flips the light for a second, unless another request comes first. */
void wl_relay_test(wl_relay *relay);

/* Switches and logs, if a switching is wanted and allowed. */
void wl_relay_poll(wl_lamp *lamp);

#endif
