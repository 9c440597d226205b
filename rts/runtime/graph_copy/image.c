#include "image.h"
#include "format.h"
#include "platform/platform.h"

#if IS_BOARD

extern Word clean_flash_start[], __start_clean_frames[];

/* Gives each part in turn, and then false. */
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

/* A record's name follows its descriptor, and any other descriptor follows its own static node. */
static bool is_descriptor(Word word)
{
    if (!clean_is_in_image(word + RECORD_NAME, -RECORD_NAME + RECORD_TYPE))
        return false;
    if (is_record(word))
        return pointer_count(word) <= field_count(word) && AT(Word, word, RECORD_NAME) > word
               && is_name(AT(Word, word, RECORD_NAME));
    Word empty = word - field_count(word) * ARITY_STRIDE, node = empty - TAG + STATIC_NODE;
    return clean_is_in_image(node, WORD) && AT(Word, node, 0) == empty && is_name((Word)clean_descriptor_name(word));
}

bool clean_is_header(Word word)
{
    return word % WORD == TAG ? is_descriptor(word) : word % WORD == THUMB_BIT && is_thunk(word);
}
