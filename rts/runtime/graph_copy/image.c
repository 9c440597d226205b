#include "image.h"
#include "format.h"
#include "platform/platform.h"

/* find_part gives each part in turn, and then false. */
#if IS_LIBRARY

extern Word clean_code_start[], clean_code_end[], clean_constants_start[], clean_constants_end[];

static bool find_part(Word index, Range *part)
{
    *part = index ? (Range){clean_constants_start, clean_constants_end} : (Range){clean_code_start, clean_code_end};
    return index <= 1;
}

#elif IS_BOARD

extern Word clean_flash_start[], __start_clean_frames[];

static bool find_part(Word index, Range *part)
{
    *part = (Range){clean_flash_start, __start_clean_frames};
    return !index;
}

#else

#include <elf.h>

extern const Elf32_Ehdr __ehdr_start;

static bool find_part(Word index, Range *part)
{
    if (index >= __ehdr_start.e_phnum)
        return false;
    const Elf32_Phdr *segment = (const Elf32_Phdr *)((Word)&__ehdr_start + __ehdr_start.e_phoff) + index;
    /* Stripping the executable changes its header. */
    Word start = segment->p_vaddr, header_bytes = segment->p_offset ? 0 : sizeof __ehdr_start;
    bool is_constant = segment->p_type == PT_LOAD && !(segment->p_flags & PF_W);
    *part =
        is_constant ? (Range){(Word *)(start + header_bytes), (Word *)start + segment->p_filesz / WORD} : (Range){0};
    return true;
}

#endif

bool clean_is_in_image(Word address, Word bytes)
{
    Range part;
    for (Word i = 0; find_part(i, &part); i++)
        if (contains(part, (void *)address))
            return bytes <= (Word)part.end - address;
    return false;
}

Word clean_image_checksum(void)
{
    static Word known;
    Range part;
    if (!known)
        for (Word i = 0; find_part(i, &part); i++)
            for (const Word *word = part.start; word < part.end; word++)
                known = mix(known, *word);
    return known;
}

static bool is_name(Word address)
{
    return address % WORD == 0 && clean_is_in_image(address, WORD)
           && clean_is_in_image(address + WORD, AT(Word, address, 0));
}

static bool is_thunk(Word header)
{
    if (!clean_is_in_image(header - THUMB_BIT + THUNK_DESCRIPTOR, -THUNK_DESCRIPTOR))
        return false;
    int32_t arity = thunk_arity(header);
    return arity < 0 ? arity >= RECORD_SELECTOR : (Word)arity / UNBOXED_FACTOR <= thunk_fields(arity);
}

/* A record's name follows its descriptor, and a descriptor word without arguments its own static node. Any other
 * leads to the entry for all the arguments, which says how many those are. */
static bool is_descriptor(Word word)
{
    if (!clean_is_in_image(word + RECORD_NAME, -RECORD_NAME + RECORD_TYPE))
        return false;
    if (is_record(word))
        return pointer_count(word) <= field_count(word) && AT(Word, word, RECORD_NAME) > word
               && is_name(AT(Word, word, RECORD_NAME));
    Word missing = AT(uint16_t, word, MISSING), full = word + missing,
         arity = field_count(word) + missing / ARITY_STRIDE;
    if (!field_count(word) && AT(Word, word - TAG, STATIC_NODE) != word)
        return false;
    return missing % ARITY_STRIDE == 0 && clean_is_in_image(full + ARITY, NAME - ARITY) && field_count(full) == arity
           && !AT(uint16_t, full, MISSING) && AT(uint16_t, full, FULL_ARITY) == arity
           && is_name((Word)clean_descriptor_name(word));
}

bool clean_is_header(Word word)
{
    return word % WORD == TAG ? is_descriptor(word) : word % WORD == THUMB_BIT && is_thunk(word);
}
