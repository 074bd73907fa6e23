#include "light.h"

#include "board.h"

enum { TEST_MS = 1000, STEP_PERCENT = 20, MINUTE_MS = 60000 };
enum { MOST_MINUTES = 40 * 24 * 60 }; /* which a wl_timer can count */

/* A level is CIE 1976 lightness, so that equal steps look equal, above the lowest duty. */
static uint16_t duty_of(const wl_settings *settings, float level)
{
    const float root = (level + 16) / 116, lowest = settings->lowest_duty;
    const float luminance = level > 8 ? root * root * root : level / 903.3F;
    return level > 0 ? (uint16_t)(lowest + luminance * (UINT16_MAX - lowest)) : 0;
}

/* A fade that is under way is taken up where it has got to. */
static void fade(wl_light *light, const wl_settings *settings, uint32_t length_ms, uint32_t now_ms)
{
    float from = light->fade_to;
    if (wl_timer_running(&light->fade, now_ms)) {
        const float done = (float)(now_ms - light->fade.started_ms) / (float)light->fade.length_ms;
        from = light->fade_from + done * (light->fade_to - light->fade_from);
    }
    light->fade_from = from;
    light->fade_to = light->on ? (float)light->percent : 0;
    light->fade = (wl_timer){now_ms, length_ms};
    uint16_t duties[WL_FADE_STEPS];
    const uint32_t count = length_ms > 0 ? WL_FADE_STEPS : 1;
    for (uint32_t left = 0; left < count; left++) {
        const float level = light->fade_to + (from - light->fade_to) * (float)left / (float)count;
        duties[count - 1 - left] = duty_of(settings, level);
    }
    wl_board_fade(duties, count, length_ms);
}

static void drive(wl_light *light, const wl_settings *settings, uint32_t fade_ms, uint32_t now_ms)
{
    light->on = light->wanted;
    light->percent = light->wanted_percent;
    if (light->can_dim) {
        fade(light, settings, fade_ms, now_ms);
    } else {
        wl_board_set_relay(light->on);
        /* The clock counts whole milliseconds, so one more makes sure of the full rest. */
        light->rest = (wl_timer){now_ms, settings->min_switch_ms + 1U};
    }
}

void wl_light_start(wl_light *light, const wl_settings *settings, wl_state state, const char *cause,
                    uint32_t now_ms)
{
    const uint32_t percent = state & WL_STATE_PERCENT;
    light->reading_percent = light->can_dim && percent >= 1 && percent <= 100 ? percent : 100;
    wl_light_request(light, (state & WL_STATE_ON) != 0, cause);
    if (light->wanted && light->can_dim && (state & (WL_STATE_NIGHT | WL_STATE_LOWEST))) {
        light->wanted_percent =
            state & WL_STATE_LOWEST ? 1 : (uint32_t)wl_larger(settings->night_percent, 1);
    }
    drive(light, settings, 0, now_ms);
    light->rest.length_ms *= light->on; /* a relay that stays off has not moved */
}

wl_state wl_light_state(const wl_light *light)
{
    uint32_t state = light->reading_percent;
    if (light->on && light->wanted) {
        state |= WL_STATE_ON;
        if (light->wanted_percent != light->reading_percent) {
            state |= light->wanted_percent == 1 ? WL_STATE_LOWEST : WL_STATE_NIGHT;
        }
    }
    return (wl_state)state;
}

static void switch_at_same_level(wl_light *light, bool on, const char *cause)
{
    light->wanted = on;
    light->cause = cause;
    light->testing = light->can_undo = false;
}

void wl_light_request(wl_light *light, bool on, const char *cause)
{
    switch_at_same_level(light, on, cause);
    light->wanted_percent = light->reading_percent;
    light->is_falling_asleep = false;
}

void wl_light_set_level(wl_light *light, uint32_t percent, const char *cause)
{
    if (percent > 0 && light->can_dim) {
        light->reading_percent = percent;
    }
    wl_light_request(light, percent > 0, cause);
}

/* Goes to a level that is too dim to read by, so "on" does not return to it. */
static void glow(wl_light *light, uint32_t percent)
{
    wl_light_request(light, true, "voice");
    light->wanted_percent = percent;
}

/* A sleep timer runs on. */
static void adjust_level(wl_light *light, int32_t percent)
{
    const bool is_falling_asleep = light->is_falling_asleep;
    wl_light_set_level(light, (uint32_t)wl_clamped(percent, 0, 100), "voice");
    light->is_falling_asleep = is_falling_asleep && light->wanted;
}

/* Goes to the next multiple of the step, or from the lowest of those to 1. */
static void step_level(wl_light *light, bool up)
{
    const bool is_falling_asleep = light->is_falling_asleep;
    const int32_t now = light->wanted ? (int32_t)light->wanted_percent : 0;
    const int32_t next = STEP_PERCENT * (up ? now / STEP_PERCENT + 1 : (now - 1) / STEP_PERCENT);
    if (light->can_dim && next > 0) {
        adjust_level(light, next);
    } else if (light->can_dim && light->wanted) {
        glow(light, 1);
        light->is_falling_asleep = is_falling_asleep;
    }
}

static void start_timer(wl_light *light, int32_t minutes, uint32_t now_ms)
{
    light->is_falling_asleep = true;
    light->sleep = (wl_timer){now_ms, (uint32_t)wl_clamped(minutes, 0, MOST_MINUTES) * MINUTE_MS};
}

void wl_light_obey(wl_light *light, const wl_settings *settings, uint32_t action, int32_t number,
                   uint32_t now_ms)
{
    light->before = (wl_light_wishes){light->wanted != light->testing, light->is_falling_asleep,
                                      light->wanted_percent, light->reading_percent, light->sleep};
    if (action == WL_ACTION_ON || action == WL_ACTION_OFF) {
        wl_light_request(light, action == WL_ACTION_ON, "voice");
    } else if (action == WL_ACTION_BRIGHTER || action == WL_ACTION_DIMMER) {
        step_level(light, action == WL_ACTION_BRIGHTER);
    } else if (action == WL_ACTION_NIGHT && light->can_dim) {
        glow(light, settings->night_percent);
    } else if (action == WL_ACTION_FULL && light->can_dim) {
        wl_light_set_level(light, 100, "voice");
    } else if (action == WL_ACTION_LEVEL) {
        adjust_level(light, number);
    } else if (action == WL_ACTION_SLEEP || action == WL_ACTION_TIMER) {
        start_timer(light, action == WL_ACTION_SLEEP ? settings->sleep_minutes : number, now_ms);
    }
    light->can_undo = true;
}

void wl_light_undo(wl_light *light)
{
    if (light->can_undo) {
        switch_at_same_level(light, light->before.wanted, "voice");
        light->is_falling_asleep = light->before.is_falling_asleep;
        light->wanted_percent = light->before.wanted_percent;
        light->reading_percent = light->before.reading_percent;
        light->sleep = light->before.sleep;
    }
}

void wl_light_test(wl_light *light)
{
    /* A test that began while a request was waiting would end by undoing it. */
    if (!light->testing && light->wanted == light->on) {
        switch_at_same_level(light, !light->on, "test");
        light->testing = true;
    }
}

bool wl_light_poll(wl_light *light, const wl_settings *settings, uint32_t now_ms)
{
    wl_timer_running(&light->fade, now_ms); /* or it would come back after 49 days */
    if (light->testing && light->on == light->wanted && !wl_timer_running(&light->test, now_ms)) {
        switch_at_same_level(light, !light->on, "test");
    }
    if (light->is_falling_asleep && !wl_timer_running(&light->sleep, now_ms)) {
        wl_light_request(light, false, "sleep");
    }
    if (wl_timer_running(&light->rest, now_ms) ||
        (light->wanted == light->on && light->wanted_percent == light->percent)) {
        return false;
    }
    drive(light, settings, settings->fade_ms, now_ms);
    light->test = (wl_timer){now_ms, TEST_MS};
    return true;
}
