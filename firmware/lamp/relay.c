#include "relay.h"

#include "board.h"
#include "report.h"

enum { TEST_MS = 1000 };

void wl_relay_request(wl_relay *relay, bool on, const char *cause)
{
    relay->wanted = on;
    relay->cause = cause;
    relay->testing = false;
}

void wl_relay_test(wl_relay *relay)
{
    /* A test that began while a request was waiting would end by undoing it. */
    if (!relay->testing && relay->wanted == relay->on) {
        wl_relay_request(relay, !relay->on, "test");
        relay->testing = true;
    }
}

void wl_relay_poll(wl_lamp *lamp)
{
    wl_relay *relay = &lamp->relay;
    if (relay->testing && relay->on == relay->wanted &&
        !wl_timer_running(&relay->test, lamp->now_ms)) {
        wl_relay_request(relay, !relay->on, "test");
    }
    if (wl_timer_running(&relay->rest, lamp->now_ms) || relay->wanted == relay->on) {
        return;
    }
    relay->on = relay->wanted;
    wl_board_set_relay(relay->on);
    /* The clock counts whole milliseconds, so one more makes sure of the full rest. */
    relay->rest = (wl_timer){lamp->now_ms, lamp->config->min_switch_ms + 1};
    relay->test = (wl_timer){lamp->now_ms, TEST_MS};
    wl_report_relay(lamp);
}
