/* Writing to files, straight into their streams' buffers. In a data file, Ints and Reals are their bytes. */
#include "write.h"
#include "exit.h"
#include "file.h"
#include "text/real.h"

#include <string.h>

/* Up to this many bytes, a loop is quicker than a call of memcpy. */
enum { FEW_BYTES = 32 };

/* Writes the digits so that they stop at `end`, and gives their start. */
char *clean_format_int(int number, char *end);

static __attribute__((noinline)) void write_through(const char *bytes, Word count, Stream *stream)
{
    if (!clean_stream_write(stream, bytes, count) && stream == STANDARD_OUTPUT)
        clean_output_failed();
}

static __attribute__((noinline)) void write_char_through(char character, Stream *stream)
{
    write_through(&character, 1, stream);
}

INLINE void put_char(int character, Stream *stream)
{
    char *room = output_room(stream, 1);
    if (room) {
        *room = character;
        commit_output(stream, room + 1);
    } else {
        write_char_through(character, stream);
    }
}

void clean_put_char(int character, Stream *stream) { put_char(character, stream); }

/* The stack may overflow in memcpy, and what is committed is then flushed. */
static __attribute__((noinline)) void put_many_bytes(const char *bytes, Word count, Stream *stream, char *room)
{
    commit_output(stream, (char *)memcpy(room, bytes, count) + count);
}

INLINE void copy_few_bytes(char *room, const char *bytes, Word count)
{
    if (count >= WORD) { /* the last word may overlap the one before it */
        for (Word done = 0; done < count - WORD; done += WORD)
            memcpy(room + done, bytes + done, WORD);
        memcpy(room + count - WORD, bytes + count - WORD, WORD);
    } else if (count) { /* the first, middle and last are all of them */
        room[0] = bytes[0];
        room[count / 2] = bytes[count / 2];
        room[count - 1] = bytes[count - 1];
    }
}

void clean_put_bytes(const char *bytes, Word count, Stream *stream)
{
    char *room = output_room(stream, count);
    if (!room) {
        write_through(bytes, count, stream);
    } else if (count > FEW_BYTES) {
        put_many_bytes(bytes, count, stream, room);
    } else {
        copy_few_bytes(room, bytes, count);
        commit_output(stream, room + count);
    }
}

void clean_put_int(int number, Stream *stream)
{
    char digits[sizeof "-2147483648"], *end = digits + sizeof digits;
    char *start = clean_format_int(number, end);
    clean_put_bytes(start, end - start, stream);
}

/* That sign depends on the processor, and on the instructions that were chosen. Going by bits takes no routine. */
static double without_sign_of_nan(double number)
{
    const uint64_t INFINITE = (uint64_t)EXPONENT_MASK << FRACTION_BITS;
    double magnitude = __builtin_fabs(number);
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return bits > INFINITE ? magnitude : number;
}

const Text *clean_real_text(double number)
{
    static struct {
        Word length;
        char bytes[REAL_TEXT_BYTES];
    } text;
    char *end = FAVOURS_SPEED && clean_format_real_quickly ? clean_format_real_quickly(text.bytes, number) : NULL;
    text.length = end ? (Word)(end - text.bytes) : clean_platform_format_real(text.bytes, without_sign_of_nan(number));
    return (const Text *)&text;
}

/* The Clean compiler's back end calls these three by name. */

void file_write_char(int character, Handle file) { put_char(character, output_of(file)); }

void file_write_characters(const char *bytes, int count, Handle file)
{
    clean_put_bytes(bytes, count, output_of(file));
}

void file_write_int(int number, Handle file)
{
    if (holds_binary_data(file))
        file_write_characters((const char *)&number, sizeof number, file);
    else
        clean_put_int(number, output_of(file));
}

void clean_write_string(const Text *text, Handle file) { file_write_characters(text->bytes, text->length, file); }

void clean_write_substring(Text *text, Word start, Word count, Handle file)
{
    file_write_characters(clean_substring(text, start, count), count, file);
}

void clean_write_real(double number, Handle file)
{
    if (holds_binary_data(file))
        file_write_characters((const char *)&number, sizeof number, file);
    else
        clean_write_string(clean_real_text(number), file);
}
