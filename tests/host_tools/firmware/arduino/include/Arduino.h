// As much of the Arduino core as the sketch uses.
#pragma once
#include <stdio.h>
#include <stdlib.h>

enum { LOW, HIGH, OUTPUT, LED_BUILTIN };

inline void pinMode(int, int)
{
}

inline void digitalWrite(int, int level)
{
    printf("LED %d\n", level);
}

inline void delay(int)
{
    exit(1);
}

inline struct SerialPort {
    void begin(int)
    {
    }
    void println(const char *line)
    {
        puts(line);
    }
} Serial;
