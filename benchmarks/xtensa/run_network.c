/* Runs a model's network under `qemu-xtensa`. Standard input has the model's size in four bytes,
 * the model, and then each step's features. It writes each step's logits and heads.
 * The compiler has no C library, so this file has the few functions that the engine needs. */
#include <string.h>

#include "network.h"

enum { WRITE_CALL = 13, READ_CALL = 12, EXIT_CALL = 118 }; /* Linux's numbers on Xtensa */

static uint32_t model_words[1 << 20], arena_words[WL_MAX_ARENA_BYTES / 4];
static wl_network network;

void *memcpy(void *to, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

void *memmove(void *to, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    }
    return to;
}

void *memset(void *to, int value, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ((uint8_t *)to)[i] = (uint8_t)value;
    }
    return to;
}

/* An ESP8266 has these two in its ROM. An ESP32-S3 has instructions for them. */
uint64_t __muldi3(uint64_t a, uint64_t b)
{
    const uint32_t a0 = (uint16_t)a, a1 = (uint32_t)a >> 16;
    const uint32_t b0 = (uint16_t)b, b1 = (uint32_t)b >> 16;
    const uint32_t middle = a1 * b0 + (a0 * b0 >> 16), other = a0 * b1 + (uint16_t)middle;
    const uint32_t crossed = (uint32_t)(a >> 32) * (uint32_t)b + (uint32_t)a * (uint32_t)(b >> 32);
    const uint32_t high = a1 * b1 + (middle >> 16) + (other >> 16) + crossed;
    return (uint64_t)high << 32 | (uint32_t)a * (uint32_t)b;
}

uint32_t __udivsi3(uint32_t dividend, uint32_t divisor)
{
    uint32_t quotient = 0;
    for (int bit = 31; bit >= 0; bit--) {
        if (dividend >> bit >= divisor) {
            dividend -= divisor << bit;
            quotient |= 1U << bit;
        }
    }
    return quotient;
}

static int system_call(int number, int first, void *second, size_t third)
{
    register int a2 __asm__("a2") = number, a6 __asm__("a6") = first;
    register void *a3 __asm__("a3") = second;
    register size_t a4 __asm__("a4") = third;
    __asm__ volatile("syscall" : "+r"(a2) : "r"(a6), "r"(a3), "r"(a4) : "memory");
    return a2;
}

static bool read_all(void *to, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const int count = system_call(READ_CALL, 0, (uint8_t *)to + done, bytes - done);
        if (count <= 0) {
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

void run(void)
{
    const wl_model *model = (const wl_model *)model_words;
    int8_t *arena = (int8_t *)arena_words;
    uint32_t bytes = 0;
    if (!read_all(&bytes, 4) || bytes > sizeof model_words || !read_all(model_words, bytes)) {
        system_call(EXIT_CALL, 1, NULL, 0);
    }
    wl_network_init(&network, model, arena, arena, 0);
    while (read_all(arena, WL_INPUT_SIZE)) {
        wl_network_step(&network);
        system_call(WRITE_CALL, 1, arena + model->logits, model->label_count);
        system_call(WRITE_CALL, 1, arena + model->heads, model->head_count);
    }
    system_call(EXIT_CALL, 0, NULL, 0);
}
