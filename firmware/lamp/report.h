/* The lines of the log, which docs/reference.md describes. They change nothing but the log. */
#ifndef WL_REPORT_H
#define WL_REPORT_H

#include "parts.h"

/* `event` is "boot" or "status": they have the same fields. */
void wl_report_state(wl_lamp *lamp, const char *event);

void wl_report_event(wl_lamp *lamp, wl_event event);
void wl_report_phrase(wl_lamp *lamp, uint32_t index);
void wl_report_light(wl_lamp *lamp);
void wl_report_wishes(wl_lamp *lamp);
void wl_report_learning(wl_lamp *lamp, const char *state, const char *reason);
void wl_report_name(wl_lamp *lamp);
void wl_report_microphone(wl_lamp *lamp);
void wl_report_overload(wl_lamp *lamp);
void wl_report_heartbeat(wl_lamp *lamp);
void wl_report_trace(wl_lamp *lamp);
void wl_report_profile(wl_lamp *lamp);
void wl_report_counts(wl_lamp *lamp);
void wl_report_sensitivity(wl_lamp *lamp);
void wl_report_help(wl_lamp *lamp);

/* `reason` is for a refusal, and otherwise NULL. */
void wl_report_settings(wl_lamp *lamp, const char *state, const char *reason);
void wl_report_teaching(wl_lamp *lamp, const char *state, const char *reason);

/* Defined in recorder.c, which only the recording image is built with. */
void wl_report_audio(wl_lamp *lamp, const int16_t *hop);

#endif
