/* The template of a name that was taught before records had format 3, and how it becomes today's.
 * Each step has the fourth roots of its phonemes' probabilities, as a vector of length 255. */
#ifndef WL_OLD_TEMPLATE_H
#define WL_OLD_TEMPLATE_H

#include "template.h"

enum { WL_OLD_STEPS = 48, WL_OLD_LABELS = 40 };

/* Format 2 stores it as far as its last step. */
typedef struct {
    uint32_t length;
    uint8_t roots[WL_OLD_STEPS][WL_OLD_LABELS]; /* from label 1 on */
} wl_old_template;

static inline size_t wl_old_template_bytes(const wl_old_template *old)
{
    return offsetof(wl_old_template, roots) + old->length * sizeof *old->roots;
}

/* Whether `bytes` of 4-byte aligned memory begin with one that is safe to use. */
bool wl_old_template_is_valid(const wl_old_template *old, size_t bytes);

/* It works in the network's arena. */
void wl_old_template_convert(const wl_old_template *old, wl_network *network,
                             wl_template *template);

#endif
