/* Runs the front end alone. Usage: run_frontend < TABLES_THEN_SAMPLES
 * Writes each frame's mel powers, its level and its MFCCs. Fails if the form for three hops at once
 * gives other bits. */
#include <stdio.h>
#include <string.h>

#include "frontend.h"

static wl_frontend_tables tables;
static wl_spectrum spectrum;
static wl_cepstrum cepstrum;

static int agrees(const int16_t *hop, const float *power)
{
    static wl_spectra spectra;
    static uint32_t singly[WL_SPECTRA][WL_BANDS], together[WL_SPECTRA][WL_BANDS];
    static size_t index;
    wl_spectra_put(&spectra, index, hop);
    memcpy(singly[index], power, sizeof singly[index]);
    index = (index + 1) % WL_SPECTRA;
    if (index != 0) {
        return 1;
    }
    float powers[WL_SPECTRA][WL_BANDS];
    wl_spectra_step(&spectra, &tables, powers);
    memcpy(together, powers, sizeof together);
    return memcmp(singly, together, sizeof singly) == 0;
}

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
        if (!agrees(hop, power)) {
            return 1;
        }
        wl_cepstrum_step(&cepstrum, &tables, power, mfcc);
        fwrite(power, sizeof power, 1, stdout);
        fwrite(&cepstrum, sizeof cepstrum, 1, stdout);
        fwrite(mfcc, sizeof mfcc, 1, stdout);
    }
    return 0;
}
