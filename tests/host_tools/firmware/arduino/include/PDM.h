// A microphone that reads standard input.
#pragma once
#include <stdio.h>

inline struct Microphone {
    void (*handler)();
    size_t waiting;

    void onReceive(void (*function)())
    {
        handler = function;
    }
    bool begin(int channels, int rate_hz)
    {
        return channels == 1 && rate_hz == 16000;
    }
    int available()
    {
        return feof(stdin) ? 0 : (int)waiting;
    }
    int read(void *bytes, size_t most)
    {
        const size_t count = fread(bytes, 1, most < waiting ? most : waiting, stdin);
        waiting -= count;
        return (int)count;
    }
} PDM;
