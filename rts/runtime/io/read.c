/* Reading from files, straight from their streams' buffers. In a data file, Ints and Reals are their bytes. */
#include "exit.h"
#include "file.h"
#include "heap/heap.h"
#include "text/real.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { END_OF_FILE = -1 };

/* Empty only at the end. */
INLINE Bytes available(Stream *stream)
{
    Bytes bytes = buffered_input(stream);
    if (UNLIKELY(bytes.start >= bytes.end)) {
        clean_stream_refill(stream);
        bytes = buffered_input(stream);
    }
    return bytes;
}

INLINE int peek(Stream *stream)
{
    Bytes bytes = available(stream);
    return bytes.start < bytes.end ? (uint8_t)*bytes.start : END_OF_FILE;
}

INLINE int next(Stream *stream)
{
    int character = peek(stream);
    if (character != END_OF_FILE)
        consume_input(stream, 1);
    return character;
}

static __attribute__((noinline)) int wait_for_char(Stream *stream) { return next(stream); }

/* Gives -1 at the end. The usual case calls nothing, so it saves no registers. */
int clean_read_char(Handle file)
{
    Stream *stream = input_of(file);
    Bytes bytes = buffered_input(stream);
    if (UNLIKELY(bytes.start >= bytes.end))
        return wait_for_char(stream);
    int character = (uint8_t)*bytes.start;
    consume_input(stream, 1);
    return character;
}

/* Ends a read that has looked at a byte which it leaves. */
INLINE bool after_looking_ahead(Stream *stream, bool outcome)
{
    share_input(stream);
    return outcome;
}

int clean_file_ended(Handle file)
{
    Stream *stream = input_of(file);
    return after_looking_ahead(stream, peek(stream) == END_OF_FILE);
}

/* Gives how many there were. */
static Word read_bytes(Stream *stream, char *target, Word count)
{
    Word done = 0;
    for (Bytes bytes; done < count && (bytes = available(stream), bytes.start < bytes.end);) {
        Word part = least(bytes.end - bytes.start, count - done);
        memcpy(target + done, bytes.start, part);
        consume_input(stream, part);
        done += part;
    }
    return done;
}

int clean_read_substring(Text *text, Word start, Word count, Handle file)
{
    return read_bytes(input_of(file), clean_substring(text, start, count), count);
}

/* Gives the character after it. */
INLINE int skip_space(Stream *stream)
{
    int character;
    while (character = peek(stream), character == ' ' || (character >= '\t' && character <= '\r'))
        consume_input(stream, 1);
    return character;
}

/* Like Int arithmetic, a number that is too large wraps around. */
static bool read_decimal(Stream *stream, int *number)
{
    int sign = skip_space(stream);
    if (sign == '-' || sign == '+')
        consume_input(stream, 1);
    Word magnitude = 0, digits = 0;
    Bytes bytes;
    const char *stop;
    do {
        bytes = available(stream);
        for (stop = bytes.start; stop < bytes.end && (Word)(*stop - '0') < 10; stop++)
            magnitude = magnitude * 10 + (*stop - '0');
        digits += stop - bytes.start;
        consume_input(stream, stop - bytes.start);
    } while (stop == bytes.end && stop != bytes.start);
    *number = sign == '-' ? -magnitude : magnitude;
    return digits;
}

int clean_read_int(Handle file, int *number)
{
    Stream *stream = input_of(file);
    *number = 0;
    if (holds_binary_data(file))
        return read_bytes(stream, (char *)number, sizeof *number) == sizeof *number;
    return after_looking_ahead(stream, read_decimal(stream, number));
}

int clean_read_real(Handle file, double *number)
{
    Stream *stream = input_of(file);
    *number = 0;
    if (holds_binary_data(file))
        return read_bytes(stream, (char *)number, sizeof *number) == sizeof *number;
    if (FAVOURS_SPEED) {
        skip_space(stream);
        Bytes bytes = buffered_input(stream);
        const char *stop = clean_parse_real_quickly(bytes.start, bytes.end, number);
        if (stop) {
            consume_input(stream, stop - bytes.start);
            return true;
        }
    }
    return after_looking_ahead(stream, clean_stream_scan_real(stream, number));
}

enum { FIRST_BUFFER_BYTES = 120, KEPT_BUFFER_BYTES = 1 << 16 };

/* Where strings are read, before the caller copies them to the heap. It grows with what is there. */
static Text *buffer;
static Word buffer_bytes;

static __attribute__((noinline)) void resize_buffer(Word bytes)
{
    Text *resized = bytes <= INT32_MAX ? realloc(buffer, sizeof *buffer + bytes) : NULL;
    if (!resized)
        clean_fail("the system has no memory for a string of %u bytes", bytes);
    buffer = resized;
    buffer_bytes = bytes;
}

INLINE void empty_buffer(void)
{
    if (UNLIKELY(!buffer || buffer_bytes > KEPT_BUFFER_BYTES))
        resize_buffer(FIRST_BUFFER_BYTES);
    buffer->length = 0;
}

/* Moves bytes that the stream has buffered. */
INLINE void append(Stream *stream, Word count)
{
    Word length = buffer->length;
    while (UNLIKELY(count > buffer_bytes - length)) {
        clean_require_fit(length + count);
        resize_buffer(2 * buffer_bytes);
    }
    const char *start = buffered_input(stream).start;
    buffer->length = length + count;
    consume_input(stream, count);
    memcpy(buffer->bytes + length, start, count);
}

const Text *clean_read_string(Handle file, int most)
{
    Stream *stream = input_of(file);
    empty_buffer();
    for (Bytes bytes; (int)buffer->length < most && (bytes = available(stream), bytes.start < bytes.end);)
        append(stream, least(bytes.end - bytes.start, most - buffer->length));
    return buffer;
}

static const char *find_either_line_end(Bytes bytes)
{
    for (const char *character = bytes.start; character != bytes.end; character++)
        if (*character == '\n' || *character == '\r')
            return character;
    return NULL;
}

/* In a data file, a carriage return without a line feed ends a line too. */
static __attribute__((noinline)) const Text *read_any_line(Handle file)
{
    Stream *stream = input_of(file);
    empty_buffer();
    for (Bytes bytes; bytes = available(stream), bytes.start < bytes.end;) {
        const char *last =
            holds_binary_data(file) ? find_either_line_end(bytes) : memchr(bytes.start, '\n', bytes.end - bytes.start);
        bool ends_in_feed = last && *last == '\n';
        append(stream, (last ? last + 1 : bytes.end) - bytes.start);
        if (ends_in_feed || (last && peek(stream) != '\n'))
            break;
    }
    return buffer;
}

/* Has the top bit of the first byte that is a line feed, and no lower bit. */
INLINE Word find_line_feed(Word bytes)
{
    const Word EACH_BYTE = 0x01010101, differences = bytes ^ '\n' * EACH_BYTE;
    return (differences - EACH_BYTE) & ~differences & 0x80 * EACH_BYTE;
}

/* A short line of text that has wholly arrived is found and copied in one pass. */
const Text *clean_read_line(Handle file)
{
    Stream *stream = input_of(file);
    Bytes bytes = buffered_input(stream);
    Text *line = buffer;
    if (FAVOURS_SPEED && line && bytes.end - bytes.start >= FIRST_BUFFER_BYTES && !holds_binary_data(file))
        for (Word length = 0, word; length < FIRST_BUFFER_BYTES; length += WORD) {
            memcpy(&word, bytes.start + length, WORD);
            memcpy(line->bytes + length, &word, WORD);
            Word found = find_line_feed(word);
            if (found) {
                consume_input(stream, line->length = length + __builtin_ctz(found) / CHAR_BIT + 1);
                return line;
            }
        }
    return read_any_line(file);
}
