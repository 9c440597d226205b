/* How C sees the strings and arrays that `ccall` passes. The names are those that Clean's libraries use. */
#ifndef CLEAN_THUMB_CLEAN_H
#define CLEAN_THUMB_CLEAN_H

/* Holds a declaration for htoclean, and means nothing to C. */
#define Clean(declaration)

/* `S`: a word with the length, and then the bytes, without a final zero. */
typedef struct clean_string *CleanString;

#define CleanStringLength(string) (((unsigned long *)(string))[0])
#define CleanStringCharacters(string) ((char *)(string) + sizeof(long))

/* The room for a string of `length` bytes. The number of bytes includes a word to spare. */
#define CleanStringSizeInts(length) (1 + ((unsigned long)(length) + sizeof(long) - 1) / sizeof(long))
#define CleanStringSizeBytes(length) ((1 + CleanStringSizeInts(length)) * sizeof(long))

/* Declares such room. Cast it to CleanString to return it. */
#define CleanStringVariable(name, length) unsigned long name[CleanStringSizeInts(length)]

/* `A`: the elements, two words after their number. */
typedef long *CleanIntArray;
typedef double *CleanRealArray;

#define CleanIntArraySize(array) (((unsigned long *)(array))[-2])
#define CleanRealArraySize(array) CleanIntArraySize(array)

/* `s`: the bytes, one word after their number. */
typedef unsigned char *CleanCharArray;

#define CleanCharArraySize(array) (((unsigned long *)(array))[-1])

#endif
