#include "listener.h"

#include "board.h"
#include "relay.h"
#include "report.h"

enum { HEARD_MS = 500 };

static const char *const MODEL_FAULTS[] = {
    [WL_MODEL_OK] = NULL,
    [WL_MODEL_FOREIGN] = "foreign",
    [WL_MODEL_DAMAGED] = "damaged",
    [WL_MODEL_INVALID] = "invalid",
};

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void expect_audio(wl_lamp *lamp)
{
    lamp->audio_due = (wl_timer){lamp->now_ms, WL_STALL_MS};
}

void wl_listener_init(wl_lamp *lamp)
{
    const wl_config *config = lamp->config;
    lamp->model_fault = MODEL_FAULTS[wl_model_check(config->model, config->model_bytes)];
    if (!lamp->model_fault &&
        !wl_engine_init(&lamp->engine, config->model, config->memory, config->memory_bytes)) {
        lamp->model_fault = "too_large";
    }
    lamp->now_ms = wl_board_now_ms();
    lamp->settle_hops = WL_SETTLE_HOPS;
    expect_audio(lamp);
}

static void set_microphone(wl_lamp *lamp, wl_microphone state)
{
    if (state != lamp->microphone) {
        lamp->microphone = state;
        wl_report_microphone(lamp);
    }
}

static void measure(wl_lamp *lamp, const wl_hop *hop)
{
    const wl_meter measured = wl_meter_of(hop);
    wl_meter_extend(&lamp->health.meter, &measured);
    wl_meter_extend(&lamp->step_meter, &measured);
    if (measured.energy > 0) {
        lamp->silent_hops = 0;
    } else if (lamp->silent_hops < WL_SILENT_HOPS) {
        lamp->silent_hops++;
    }
    set_microphone(lamp,
                   lamp->silent_hops < WL_SILENT_HOPS ? WL_MICROPHONE_OK : WL_MICROPHONE_SILENT);
    lamp->dropped_samples += hop->lost;
    lamp->sample += hop->lost + WL_HOP_SAMPLES;
}

static void act_on(wl_lamp *lamp, wl_event event)
{
    wl_report_event(lamp, event);
    if (event.kind != WL_EVENT_DETECTION) {
        return;
    }
    lamp->heard = (wl_timer){lamp->now_ms, HEARD_MS};
    const uint8_t action = wl_model_phrases(lamp->engine.model)[event.phrase].action;
    if (action == WL_ACTION_ON || action == WL_ACTION_OFF) {
        wl_relay_request(&lamp->relay, action == WL_ACTION_ON, "voice");
    }
}

/* A step is WL_STEP_FRAMES hops: the front end for each, then the network. */
static void end_step(wl_lamp *lamp)
{
    if (lamp->tracing) {
        wl_report_trace(lamp);
    }
    lamp->steps++;
    lamp->engine_cycles += lamp->step_cycles;
    lamp->health.worst_step_cycles = larger(lamp->health.worst_step_cycles, lamp->step_cycles);
    lamp->worst_step_cycles = larger(lamp->worst_step_cycles, lamp->step_cycles);
    lamp->step_cycles = 0;
    lamp->step_meter = (wl_meter){0};
}

static void listen(wl_lamp *lamp, const wl_hop *hop)
{
    const uint32_t before = wl_board_cycles();
    const wl_event event = wl_engine_feed(&lamp->engine, hop->samples);
    const uint32_t cycles = wl_board_cycles() - before;
    lamp->step_cycles += cycles;
    lamp->health.busy_cycles += cycles;
    if (lamp->engine.frames != 0) {
        return;
    }
    lamp->now_ms = wl_board_now_ms();
    end_step(lamp);
    if (event.kind != WL_EVENT_NONE) {
        act_on(lamp, event);
    }
}

static void take(wl_lamp *lamp, const wl_hop *hop)
{
    measure(lamp, hop);
    if (WL_RECORDING) {
        wl_report_audio(lamp, hop->samples);
    } else if (!lamp->model_fault) {
        listen(lamp, hop);
    }
    /* Here alone, so that whatever stops the audio ends in a reset. */
    wl_board_feed_watchdog();
}

void wl_listener_poll(wl_lamp *lamp)
{
    const wl_hop *hop = wl_audio_queue_peek(&lamp->audio);
    if (hop) {
        if (lamp->settle_hops > 0) {
            lamp->settle_hops--;
        } else {
            take(lamp, hop);
        }
        wl_audio_queue_pop(&lamp->audio);
        expect_audio(lamp);
    } else if (!wl_timer_running(&lamp->audio_due, lamp->now_ms)) {
        set_microphone(lamp, WL_MICROPHONE_STALLED);
        wl_board_restart_microphone();
        lamp->settle_hops = WL_SETTLE_HOPS;
        expect_audio(lamp);
    }
}
