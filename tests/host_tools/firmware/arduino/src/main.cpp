#include <PDM.h>

void setup();
void loop();

// Three interrupts come together, as they do while the network runs.
int main()
{
    setup();
    while (!feof(stdin)) {
        for (int i = 0; i < 3; i++) {
            PDM.waiting = 512;
            PDM.handler();
        }
        for (int i = 0; i < 8; i++) {
            loop();
        }
    }
}
