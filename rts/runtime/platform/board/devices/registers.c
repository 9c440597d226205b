/* The module Board's accesses of registers. */
#include "exit.h"

Word clean_load_byte(const volatile uint8_t *address) { return *address; }
Word clean_load_half(const volatile uint16_t *address) { return *address; }
Word clean_load_word(const volatile Word *address) { return *address; }

void clean_store_byte(volatile uint8_t *address, Word value) { *address = value; }
void clean_store_half(volatile uint16_t *address, Word value) { *address = value; }
void clean_store_word(volatile Word *address, Word value) { *address = value; }

static Word mask_of(Word low, Word width)
{
    if (low >= WORD_BITS || width - 1 >= WORD_BITS - low)
        clean_fail("a word has no %d bits from bit %d up", (int)width, (int)low);
    return UINT32_MAX >> (WORD_BITS - width) << low;
}

Word clean_load_field(const volatile Word *address, Word low, Word width)
{
    Word mask = mask_of(low, width);
    return (*address & mask) >> low;
}

void clean_store_field(volatile Word *address, Word low, Word width, Word value)
{
    Word mask = mask_of(low, width);
    *address = (*address & ~mask) | (value << low & mask);
}

void clean_sleep(void) { __asm__ volatile("dsb; wfi" : : : "memory"); }
