#include "microphone.h"

#include "board.h"

void wl_microphone_watch(wl_microphone *microphone, wl_audio_queue *queue, bool is_muted)
{
    *microphone = (wl_microphone){
        .queue = queue,
        .state = is_muted ? WL_MICROPHONE_MUTED : WL_MICROPHONE_OK,
    };
}

static void start(wl_microphone *microphone, uint32_t now_ms)
{
    wl_board_start_microphone();
    microphone->is_started = true;
    microphone->settle_hops = WL_SETTLE_HOPS;
    microphone->live_hops = 0;
    microphone->audio_due = (wl_timer){now_ms, WL_STALL_MS};
}

static void stop(wl_microphone *microphone)
{
    wl_board_stop_microphone();
    microphone->is_started = false;
    microphone->live_hops = microphone->silent_hops = 0;
    while (wl_audio_queue_peek(microphone->queue)) {
        wl_audio_queue_pop(microphone->queue);
    }
}

static uint32_t one_more(uint32_t hops)
{
    return hops < WL_SILENT_HOPS ? hops + 1 : hops;
}

static void measure(wl_microphone *microphone, wl_microphone_event *event, uint32_t now_ms)
{
    const uint32_t lost = event->hop->lost;
    event->measured = wl_meter_of(event->hop);
    const bool is_live = event->measured.energy > 0;
    microphone->silent_hops = is_live ? 0 : one_more(microphone->silent_hops);
    microphone->live_hops = is_live ? one_more(microphone->live_hops) : 0;
    microphone->state =
        microphone->silent_hops < WL_SILENT_HOPS ? WL_MICROPHONE_OK : WL_MICROPHONE_SILENT;
    microphone->sample += lost + WL_HOP_SAMPLES;
    event->has_gap = lost > 0;
    if (microphone->excused_hops > 0) {
        microphone->excused_hops--;
    } else if (lost > 0) {
        microphone->dropped_samples += lost;
        event->begins_overload = !microphone->is_overloaded;
        microphone->is_overloaded = true;
        microphone->overload = (wl_timer){now_ms, WL_OVERLOAD_MS};
    }
}

wl_microphone_event wl_microphone_poll(wl_microphone *microphone, bool is_muted, bool is_unused,
                                       uint32_t now_ms)
{
    const wl_microphone_state before = microphone->state;
    const wl_hop *hop = wl_audio_queue_peek(microphone->queue);
    wl_microphone_event event = {0};
    if (is_muted || is_unused) {
        event.has_stopped = microphone->is_started;
        if (event.has_stopped) {
            stop(microphone);
        }
        microphone->state = is_muted ? WL_MICROPHONE_MUTED : WL_MICROPHONE_OK;
    } else if (!microphone->is_started) {
        start(microphone, now_ms);
        microphone->state = WL_MICROPHONE_OK;
    } else if (hop && microphone->settle_hops > 0) {
        microphone->settle_hops--;
        wl_microphone_release(microphone, now_ms);
    } else if (hop) {
        event.hop = hop;
        measure(microphone, &event, now_ms);
    } else if (!wl_timer_running(&microphone->audio_due, now_ms)) {
        event.has_gap = true;
        microphone->state = WL_MICROPHONE_STALLED;
        wl_board_stop_microphone();
        start(microphone, now_ms);
    }
    event.has_new_state = microphone->state != before;
    return event;
}

void wl_microphone_release(wl_microphone *microphone, uint32_t now_ms)
{
    wl_audio_queue_pop(microphone->queue);
    microphone->audio_due = (wl_timer){now_ms, WL_STALL_MS};
}

bool wl_microphone_ends_overload(wl_microphone *microphone, uint32_t now_ms)
{
    const bool ends = microphone->is_overloaded && !wl_timer_running(&microphone->overload, now_ms);
    microphone->is_overloaded = microphone->is_overloaded && !ends;
    return ends;
}
