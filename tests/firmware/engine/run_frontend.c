/* Runs the front end alone. Usage: run_frontend < TABLES_THEN_SAMPLES
 * Writes each frame's mel powers, its level and its MFCCs. */
#include <stdio.h>

#include "frontend.h"

static wl_frontend_tables tables;
static wl_spectrum spectrum;
static wl_cepstrum cepstrum;

int main(void)
{
    int16_t hop[WL_HOP_SAMPLES];
    float power[WL_BANDS];
    int8_t mfcc[WL_BANDS];
    if (fread(&tables, sizeof tables, 1, stdin) != 1) {
        return 2;
    }
    while (fread(hop, sizeof hop, 1, stdin) == 1) {
        wl_spectrum_step(&spectrum, &tables, hop, power);
        wl_cepstrum_step(&cepstrum, &tables, power, mfcc);
        fwrite(power, sizeof power, 1, stdout);
        fwrite(&cepstrum, sizeof cepstrum, 1, stdout);
        fwrite(mfcc, sizeof mfcc, 1, stdout);
    }
    return 0;
}
