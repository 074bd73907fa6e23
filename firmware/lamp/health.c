#include "health.h"

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

void wl_health_add_hop(wl_health *health, const wl_meter *measured)
{
    wl_meter_extend(&health->beat.meter, measured);
    wl_meter_extend(&health->step_meter, measured);
}

void wl_health_end_step(wl_health *health)
{
    health->steps++;
    health->engine_cycles += health->step_cycles;
    health->beat.busy_cycles += health->step_cycles;
    health->beat.worst_step_cycles = larger(health->beat.worst_step_cycles, health->step_cycles);
    health->worst_step_cycles = larger(health->worst_step_cycles, health->step_cycles);
    health->step_cycles = 0;
    health->step_meter = (wl_meter){0};
}
