/* Counts the cycles of the engine's stages. The linker's --wrap sends the engine's own calls
 * through here, so the engine needs no clock. Interrupts that fall in a stage count towards it. */
#include "drivers.h"
#include "network.h"

static uint64_t totals[WL_STAGES];

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
__typeof__(wl_spectrum_step) __real_wl_spectrum_step, __wrap_wl_spectrum_step;
__typeof__(wl_cepstrum_step) __real_wl_cepstrum_step, __wrap_wl_cepstrum_step;
__typeof__(wl_network_step) __real_wl_network_step, __wrap_wl_network_step;
// NOLINTEND(bugprone-reserved-identifier)

void __wrap_wl_spectrum_step(wl_spectrum *state, const wl_frontend_tables *tables,
                             const int16_t *hop, float *power)
{
    const uint32_t before = DWT_CYCCNT;
    __real_wl_spectrum_step(state, tables, hop, power);
    totals[WL_STAGE_SPECTRUM] += DWT_CYCCNT - before;
}

void __wrap_wl_cepstrum_step(wl_cepstrum *state, const wl_frontend_tables *tables,
                             const float *power, int8_t *mfcc)
{
    const uint32_t before = DWT_CYCCNT;
    __real_wl_cepstrum_step(state, tables, power, mfcc);
    totals[WL_STAGE_CEPSTRUM] += DWT_CYCCNT - before;
}

void __wrap_wl_network_step(wl_network *network)
{
    const uint32_t before = DWT_CYCCNT;
    __real_wl_network_step(network);
    totals[WL_STAGE_NETWORK] += DWT_CYCCNT - before;
}

uint64_t wl_board_stage_cycles(wl_stage stage)
{
    return totals[stage];
}
