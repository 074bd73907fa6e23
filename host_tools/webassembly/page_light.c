/* The drawn lamp obeys the firmware's own rules: see wakelamp/web/static/light.js. This file stands
 * in for the board. */
#include "light.h"

#include "board.h"

/* The page defines this. */
void on_light(bool on, uint32_t percent, uint32_t timer_ms);

static wl_light light;
static wl_settings settings;
static uint32_t now_ms;

void wl_board_set_relay(bool on)
{
    (void)on;
}

void wl_board_fade(const uint16_t *duties, uint32_t count, uint32_t length_ms)
{
    (void)duties, (void)count, (void)length_ms;
}

/* Powers the lamp up, with its light off. */
void page_light_start(bool can_dim, uint16_t min_switch_ms, uint8_t night_percent,
                      uint16_t sleep_minutes)
{
    settings = (wl_settings){.min_switch_ms = min_switch_ms,
                             .night_percent = night_percent,
                             .sleep_minutes = sleep_minutes};
    light = (wl_light){.can_dim = can_dim};
    wl_light_start(&light, &settings, 0, "power", now_ms);
}

void page_light_obey(uint32_t action, int32_t number, bool is_correction)
{
    if (is_correction) {
        wl_light_undo(&light);
    }
    wl_light_obey(&light, &settings, action, number, now_ms);
}

/* Lets time pass, and calls on_light. */
void page_light_advance(uint32_t ms)
{
    now_ms += ms;
    wl_light_poll(&light, &settings, now_ms);
    const uint32_t left_ms = light.sleep.started_ms + light.sleep.length_ms - now_ms;
    on_light(light.on, light.percent, light.is_falling_asleep ? left_ms : 0);
}
