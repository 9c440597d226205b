/* Start-up code as a vendor's SDK has it. It knows nothing of Clean. */
#include <string.h>

#define AIRCR (*(volatile unsigned *)0xe000ed0c)
#define REQUEST_RESET 0x05fa0004

extern char _estack[], _sidata[], _sdata[], _edata[], _sbss[], _ebss[];

int main(void);

void Reset_Handler(void)
{
    memcpy(_sdata, _sidata, _edata - _sdata);
    memset(_sbss, 0, _ebss - _sbss);
    main();
    for (;;)
        AIRCR = REQUEST_RESET;
}

__attribute__((section(".isr_vector"), used)) static const struct {
    char *stack;
    void (*reset)(void);
} VECTORS = {_estack, Reset_Handler};
