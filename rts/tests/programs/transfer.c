/* Compares reading and writing with the C library's, across the ends of buffers and mixed with C's own calls. */
#include "io/file.h"
#include "io/write.h"
#include "test.h"

#include <math.h>

Handle clean_open_file(const Text *name, Word mode, int is_shared);
int clean_reopen_file(Handle file, Word mode);
int clean_close_file(Handle file);
int clean_seek_file(Handle file, int offset, Word origin);
int clean_file_position(Handle file);
int clean_read_char(Handle file);
int clean_read_int(Handle file, int *number);
int clean_read_real(Handle file, double *number);
const Text *clean_read_line(Handle file);
const Text *clean_read_string(Handle file, int most);
void file_write_char(int character, Handle file);
void file_write_int(int number, Handle file);
void file_write_characters(const char *bytes, int count, Handle file);

enum { ROUNDS = 30000, LONGEST = 100 };

static const char SAMPLE[] = "sample";

static Handle create(void)
{
    return clean_open_file(string_text(make_string(SAMPLE, strlen(SAMPLE))), WRITE_TEXT, false);
}

static double random_real(void)
{
    uint64_t bits = (uint64_t)rand() << 42 ^ (uint64_t)rand() << 21 ^ rand();
    double number;
    switch (below(5)) {
    case 0:
        return memcpy(&number, &bits, sizeof number), number;
    case 1:
        return ldexp((int64_t)bits >> below(64), (int)below(600) - 300);
    case 2: /* at or beside a tie between two texts */
        return ((bits % 9000000000000000 + 1000000000000000) / 10 * 10 + 5) * pow(10, (int)below(60) - 40);
    case 3:
        return nextafter(pow(10, (int)below(260) - 130), below(2) ? 0 : INFINITY);
    default:
        return (int)below(2000000) / pow(10, below(8));
    }
}

static void format_reals(void)
{
    const double edges[] = {0, -0.0, 1, 1000, 1e15, 999999999999999.5, 100000000000000.5, 5e-324, INFINITY, NAN};
    Word quick = 0;
    for (Word round = 0; round < ROUNDS; round++) {
        char expected[REAL_TEXT_BYTES];
        double number = round < COUNT(edges) ? edges[round] : random_real();
        quick += clean_format_real_quickly(expected, number) != NULL;
        const Text *text = clean_real_text(number);
        Word length = sprintf(expected, "%.15g", isnan(number) ? NAN : number);
        CHECK(text->length == length && !memcmp(text->bytes, expected, text->length));
    }
    CHECK(quick > ROUNDS / 2);
}

static void write_real_texts(FILE *stream)
{
    fputs("0 -0 +.5 5. 1e5x 1E+05 1e 1e+ . - 0x1p4 inf nan 1e400 1e-400 1e0001 0e999 9007199254740993 1.5.5 "
          "18446744073709551617 9999999999999999999 0.99999999999999999 2.2250738585072011e-308 ",
          stream);
    for (Word round = 0; round < ROUNDS; round++) {
        if (below(4)) {
            fprintf(stream, below(2) ? "%.*g\n" : " %.*e", (int)below(21), random_real());
        } else { /* at or beside a tie between two Reals */
            uint64_t odd = (uint64_t)rand() << 22 | below(1 << 22) | 1ull << 53 | 1;
            fprintf(stream, "\t%llu", (odd << below(10)) + below(3) - 1);
        }
        fputc(' ', stream);
    }
}

static void parse_reals(void)
{
    Handle file = create();
    write_real_texts(file_of(file)->stream);
    CHECK(clean_reopen_file(file, READ_TEXT));
    FILE *model = fopen(SAMPLE, "r");
    Word count = 0;
    for (int after = 0; after != EOF; count++) {
        double number, expected = 0;
        CHECK(clean_read_real(file, &number) == (fscanf(model, "%lg", &expected) == 1));
        CHECK(!memcmp(&number, &expected, sizeof number) && clean_read_char(file) == (after = getc(model)));
    }
    CHECK(count > ROUNDS && clean_close_file(file) && !fclose(model));
}

static void write_mixed(Handle file, FILE *model)
{
    char bytes[LONGEST];
    Word count = below(LONGEST);
    for (Word i = 0; i < count; i++)
        bytes[i] = below(20) ? "abc\xff\r "[below(6)] : '\n';
    int number = (rand() - RAND_MAX / 2) >> below(31);
    file_write_characters(bytes, count, file);
    file_write_int(number, file);
    fputs("C", file_of(file)->stream);
    file_write_char(' ', file);
    fprintf(model, "%.*s%dC ", (int)count, bytes, number);
}

static void read_mixed(Handle file, FILE *model)
{
    static char *line;
    static size_t room;
    char bytes[LONGEST];
    Word count = below(LONGEST);
    const Text *text = clean_read_string(file, count);
    CHECK(text->length == fread(bytes, 1, count, model) && !memcmp(text->bytes, bytes, text->length));
    int number, expected = 0;
    CHECK(clean_read_int(file, &number) == (fscanf(model, "%d", &expected) == 1) && number == expected);
    CHECK(getc(file_of(file)->stream) == getc(model));
    if (below(2))
        CHECK(ungetc('!', file_of(file)->stream) == ungetc('!', model));
    ssize_t length = getline(&line, &room, model);
    text = clean_read_line(file);
    CHECK(text->length == (length < 0 ? 0 : (Word)length) && !memcmp(text->bytes, line, text->length));
}

static void mix_with_c(void)
{
    Handle file = create();
    FILE *model = fopen("model", "w+");
    for (Word round = 0; round < ROUNDS; round++)
        write_mixed(file, model);
    rewind(model);
    CHECK(clean_reopen_file(file, READ_TEXT));
    while (!feof(model))
        read_mixed(file, model);
    CHECK(clean_read_char(file) == EOF && clean_close_file(file) && !fclose(model));
}

/* Mostly a little ahead. The sample and its model are as mix_with_c left them, and stay alike. */
static void seek_about(Mode mode)
{
    Handle file = clean_open_file(string_text(make_string(SAMPLE, strlen(SAMPLE))), mode, false);
    FILE *model = fopen("model", "r+");
    CHECK(clean_seek_file(file, 0, FROM_START));
    for (Word round = 0; round < ROUNDS / 10; round++) {
        Origin origin = below(50) ? below(FROM_END) : FROM_END;
        int offset = (origin == FROM_START ? ftell(model) : 0) + (int)below(LONGEST) - LONGEST / 4;
        offset = !below(50) ? INT32_MIN : origin == FROM_END ? -(int)below(1 << 20) : offset;
        CHECK(clean_seek_file(file, offset, origin) == !fseek(model, offset, origin));
        CHECK(clean_file_position(file) == ftell(model));
        if (mode == READ_TEXT)
            CHECK(clean_read_char(file) == getc(model));
        else if (below(2))
            file_write_char(putc(round, model), file);
    }
    CHECK(clean_close_file(file) && !fclose(model));
}

void run_test(void)
{
    reserve(20);
    format_reals();
    parse_reals();
    mix_with_c();
    seek_about(APPEND_TEXT);
    seek_about(READ_TEXT);
}
