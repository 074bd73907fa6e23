/* What the stores need from a board's flash. Main loop only. */
#ifndef WL_FLASH_H
#define WL_FLASH_H

#include <stdint.h>

enum {
    WL_PAGE_BYTES = 4096,
    WL_STORAGE_PAGES = 10,
    WL_LEARNT_PAGES = 6,
    WL_ERASE_SLICE_MS = 2, /* the least that Nordic's own driver allows */
    WL_ERASE_SLICES = 43,  /* which add up to the 85 ms that a page needs */
};

/* The first of WL_STORAGE_PAGES, which no firmware file covers. They may hold anything. */
const uint32_t *wl_flash_storage(void);

/* The same for WL_LEARNT_PAGES more, which need not lie beside those. */
const uint32_t *wl_flash_learnt(void);

/* Clears the bits that are 0 in `word`. The processor stands still for about 41 microseconds. */
void wl_flash_write(const uint32_t *place, uint32_t word);

/* After WL_ERASE_SLICES of these, every bit of the page is 1. Until then it may hold anything. */
void wl_flash_erase_slice(const uint32_t *page);

#endif
