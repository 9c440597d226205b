#include "format.h"

static void put_number(Sink *sink, Word number, char conversion)
{
    char digits[sizeof "-2147483648"], *end = digits + sizeof digits, *start = end;
    bool is_negative = conversion == 'd' && (int32_t)number < 0;
    Word base = conversion == 'x' ? 16 : 10, rest = is_negative ? -number : number;
    do {
        Word digit = rest % base;
        *--start = digit < 10 ? '0' + digit : 'a' + digit - 10;
    } while (rest /= base);
    if (is_negative)
        *--start = '-';
    sink(start, end - start);
}

/* Gives the end of the text, which is at a null or at `stop`. */
static const char *put_up_to(Sink *sink, const char *text, char stop)
{
    const char *end = text;
    while (*end && *end != stop)
        end++;
    sink(text, end - text);
    return end;
}

void clean_format(Sink *sink, const char *format, va_list arguments)
{
    while (format = put_up_to(sink, format, '%'), *format++) {
        char conversion = *format++;
        Word argument = va_arg(arguments, Word);
        if (conversion == '.') {
            sink(va_arg(arguments, const char *), argument);
            format += sizeof "*s" - 1;
        } else if (conversion == 's') {
            put_up_to(sink, (const char *)argument, '\0');
        } else {
            put_number(sink, argument, conversion);
        }
    }
}
