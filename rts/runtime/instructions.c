/* ABC instructions that are too rare to be worth inline code. */
#include "exit.h"
#include "node.h"

_Noreturn void clean_division_error(void);

int clean_same_symbol(Node first, Node second)
{
    Word header = first[HEADER];
    if (header != second[HEADER])
        return false;
    if (header == CORE(REAL) && first[FIELDS + 1] != second[FIELDS + 1])
        return false;
    bool is_box = holds_data(header) && header != CORE(ARRAY) && header != CORE(STRING);
    return !is_box || first[FIELDS] == second[FIELDS];
}

uint64_t clean_divide_long(uint32_t high, uint32_t low, uint32_t divisor)
{
    if (!divisor)
        clean_division_error();
    uint64_t dividend = (uint64_t)high << WORD_BITS | low;
    return (dividend % divisor) << WORD_BITS | (uint32_t)(dividend / divisor);
}
