#include "real.h"

enum { LEAST_PLAIN_EXPONENT = -4 };

char *clean_lay_out_real(char *text, const char digits[PRECISION], int exponent)
{
    bool is_plain = exponent >= LEAST_PLAIN_EXPONENT && exponent < PRECISION;
    int units = is_plain ? exponent : 0;
    for (int i = units < 0 ? units : 0; i < PRECISION; i++) {
        *text++ = i < 0 ? '0' : digits[i];
        if (i == units)
            *text++ = '.';
    }
    while (text[-1] == '0')
        text--;
    text -= text[-1] == '.';
    if (is_plain)
        return text;
    *text++ = 'e';
    *text++ = exponent < 0 ? '-' : '+';
    Word magnitude = exponent < 0 ? -exponent : exponent;
    for (Word unit = magnitude < 100 ? 10 : 100; unit; unit /= 10)
        *text++ = '0' + magnitude / unit % 10;
    return text;
}
