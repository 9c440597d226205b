/* Calls exports.icl, on Linux or on a board, and prints what comes of it. */
#include "libexports.h"

#include <stdio.h>
#include <string.h>

/* The runtime has a word of this name. */
int flags = -1;

static char memory[24 * 1024];

/* Up to its first number or advice, which differ between targets. */
void clean_failed(const char *message) { printf("(%.*s) ", (int)strcspn(message, "0123456789;,"), message); }

/* After a failure it goes on, and its further calls fail too. */
int host_callback(int n)
{
    if (n < 0)
        printf("%d in C, ", quotient(1, 0));
    return total(n);
}

static void strings_and_arrays(void)
{
    struct {
        unsigned long length;
        char bytes[4];
    } text = {3, "abc"};
    CleanString result = twice((CleanString)&text);
    printf("%.*s\n", (int)CleanStringLength(result), CleanStringCharacters(result));

    /* Some of these calls collect while they take in their arguments. */
    int is_kept = 1;
    for (int turn = 0; turn < 500; turn++) {
        result = (CleanString)&text;
        for (int doublings = 0; doublings <= turn % 7; doublings++)
            result = join(result, result);
        for (unsigned long i = 0; i < CleanStringLength(result); i++)
            is_kept &= CleanStringCharacters(result)[i] == text.bytes[i % 3];
        is_kept &= CleanStringLength(result) == 6u << turn % 7;
    }
    printf("kept: %d\n", is_kept);

    struct {
        unsigned long size, unused;
        double elements[2];
    } numbers = {2, 0, {1.5, -2}};
    CleanRealArray scaled;
    CleanIntArray reversed;
    double root;
    scale(4, numbers.elements, 1, 2, 3, 4, &scaled, &root, &reversed);
    printf("%lu: %d %d, %d, %lu: %ld %ld\n", CleanRealArraySize(scaled), (int)scaled[0], (int)scaled[1], (int)root,
           CleanIntArraySize(reversed), reversed[0], reversed[3]);
}

int main(void)
{
    printf("too little: %d\n", clean_init(memory, 16) != 0);
    printf("%d\n", total(1));
    memset(memory, 0xff, sizeof memory);
    printf("enough: %d\n", clean_init(memory + 1, sizeof memory - 1));
    printf("%d\n", total(7000));
    strings_and_arrays();
    printf("%d\n", depth(4));
    printf("%d\n", depth(-1));
    printf("%d\n", quotient(1, 0));
    printf("%d\n", hoard(100000));
    printf("%d\n", square(4));
    clean_collect_now();
    for (int turn = 0; turn < 2; turn++)
        printf("%d\n", square(5));
    printf("%d\n", square(6));
    printf("%d\n", around(7000));
    printf("%d\n", around(-1));
    printf("%d\n", blindly(7));
    printf("%d\n", total(7000));
    return 0;
}
