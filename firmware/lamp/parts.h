/* The lamp's parts. Each keeps its own state, and tells what has happened by what it returns.
 * Only lamp.c, which joins the parts, and report.c, which reads them for the log, see them all. */
#ifndef WL_PARTS_H
#define WL_PARTS_H

#include "button.h"
#include "console.h"
#include "health.h"
#include "indicator.h"
#include "light.h"
#include "listener.h"
#include "log.h"
#include "microphone.h"
#include "storage.h"
#include "switches.h"
#include "usage.h"

typedef struct {
    /* The board fills the first two, and empties the log's ports. */
    wl_audio_queue audio;
    wl_console consoles[WL_PORTS];
    wl_log log;

    const wl_config *config;
    wl_reset reset;
    uint32_t flash_crc;
    uint32_t now_ms;

    wl_storage storage;
    wl_microphone microphone;
    wl_listener listener;
    wl_light light;
    wl_button button;
    wl_switches switches;
    wl_indicator indicator;
    wl_health health;
    wl_usage usage;
    wl_sensitivity sensitivity;

    bool muted; /* by the button or the console */
    bool tracing;
    const char *enrolment_refusal; /* the latest, which may wait for WL_GESTURE_REFUSAL */
    uint32_t unlisted_phrases;     /* what is left of the answer to `phrases` */
    uint32_t console_ms;           /* when the consoles last had their turn */
} wl_lamp;

static inline const wl_settings *wl_lamp_settings(const wl_lamp *lamp)
{
    return lamp->storage.settings.in_force;
}

static inline bool wl_lamp_is_muted(const wl_lamp *lamp)
{
    return lamp->muted || lamp->switches.mute.steady;
}

#endif
