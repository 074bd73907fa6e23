#include "indicator.h"

#include "board.h"

enum {
    CYAN = WL_LED_GREEN | WL_LED_BLUE,
    MAGENTA = WL_LED_RED | WL_LED_BLUE,
    WINK_DELAY_MS = 700,
    HEARD_MS = 500,
    FAULT_BLINK_MS = 256,
    WAITING_BLINK_MS = 128,
    SIGNAL_BLINK_MS = 64,
};

static const struct {
    uint8_t colours;
    bool blinks;
    uint16_t length_ms;
} SIGNALS[] = {
    [WL_SIGNAL_MUTED] = {WL_LED_RED, false, 2000},
    [WL_SIGNAL_UNMUTED] = {WL_LED_GREEN, false, 2000},
    [WL_SIGNAL_TAKE] = {0, false, 300},
    [WL_SIGNAL_DONE] = {CYAN, true, 2000},
    [WL_SIGNAL_REFUSED] = {WL_LED_RED, true, 2000},
};

void wl_indicator_signal(wl_indicator *indicator, wl_signal signal, uint32_t now_ms)
{
    indicator->signal = signal;
    indicator->signalling = (wl_timer){now_ms, SIGNALS[signal].length_ms};
}

void wl_indicator_show_heard(wl_indicator *indicator, uint32_t now_ms)
{
    indicator->heard = (wl_timer){now_ms, HEARD_MS};
    indicator->waiting = (wl_timer){0};
}

void wl_indicator_show_waiting(wl_indicator *indicator, uint32_t length_ms, uint32_t now_ms)
{
    indicator->waiting = (wl_timer){now_ms, length_ms};
}

void wl_indicator_plan_wink(wl_indicator *indicator, bool is_wanted, uint32_t now_ms)
{
    indicator->owes_wink = is_wanted;
    indicator->wink = (wl_timer){now_ms, WINK_DELAY_MS};
}

bool wl_indicator_takes_wink(wl_indicator *indicator, uint32_t now_ms)
{
    const bool is_due = indicator->owes_wink && !wl_timer_running(&indicator->wink, now_ms);
    indicator->owes_wink = indicator->owes_wink && !is_due;
    return is_due;
}

static uint32_t blinking(uint32_t colours, uint32_t half_period_ms, uint32_t now_ms)
{
    return now_ms / half_period_ms % 2 == 0 ? colours : 0;
}

/* The first case that applies wins. Nothing but a mute may hide that the lamp is recording. */
static uint32_t colours_of(wl_indicator *indicator, wl_indication indication, uint32_t now_ms)
{
    const bool heard = wl_timer_running(&indicator->heard, now_ms);
    const bool is_waiting = wl_timer_running(&indicator->waiting, now_ms);
    if (wl_timer_running(&indicator->signalling, now_ms) && !indication.is_recording) {
        const uint32_t colours = SIGNALS[indicator->signal].colours;
        return SIGNALS[indicator->signal].blinks ? blinking(colours, SIGNAL_BLINK_MS, now_ms)
                                                 : colours;
    }
    if (indication.is_recording && !indication.is_muted) {
        return MAGENTA;
    }
    if (indication.is_teaching && !indication.is_muted) {
        return CYAN;
    }
    if (indication.is_long_press) {
        return WL_LED_BLUE;
    }
    if (indication.is_muted) {
        return WL_LED_RED;
    }
    if (indication.has_fault) {
        return blinking(WL_LED_RED, FAULT_BLINK_MS, now_ms);
    }
    if (!indication.shows_status) {
        return 0;
    }
    if (heard) {
        return WL_LED_BLUE;
    }
    return is_waiting ? blinking(WL_LED_GREEN, WAITING_BLINK_MS, now_ms) : WL_LED_GREEN;
}

void wl_indicator_poll(wl_indicator *indicator, wl_indication indication, uint32_t now_ms)
{
    const uint32_t colours = colours_of(indicator, indication, now_ms);
    if (colours != indicator->colours) {
        indicator->colours = colours;
        wl_board_set_led(colours);
    }
}
