// Sorting where a work-group is one work-item.

#define WORD8 PASTE(WORD, 8)

// An element's place is the number of those before it. In a short row, counting them eight at a time beats
// any cleverer method, as there is no branch to mispredict.
KERNEL sort_rows(ROW_PARAMETERS)
{
    union {
        ITEM keys[LONGEST_ROW];
        PASTE(WORD, 16) complex_eights[LONGEST_ROW / 8];
        WORD8 eights[LONGEST_ROW / 8];
    } line;
    ushort ties[LONGEST_ROW];

    const uint eights = (count + 7) / 8;
    for (uint i = count; i < 8 * eights; i++)
        line.keys[i] = LAST_WORD;

    const ulong last_row = min((GLOBAL_ID + 1) * rows_per_group, rows);
    for (ulong row = GLOBAL_ID * rows_per_group; row < last_row; row++) {
        const ulong start = row * count;
        for (uint i = 0; i < count; i++) {
            line.keys[i] = key_of(source[start + i], flip);
            ties[i] = 0;
        }

        for (uint i = 0; i < count; i++) {
            const ITEM key = line.keys[i];
            int8 smaller = 0;
            for (uint j = 0; j < eights; j++) {
#if FLOAT_PARTS == 2
                const WORD8 first = line.complex_eights[j].even, second = line.complex_eights[j].odd;
                smaller -= convert_int8((first < key.x) | ((first == key.x) & (second < key.y)));
#else
                smaller -= convert_int8(line.eights[j] < key);
#endif
            }
            const int4 halves = smaller.lo + smaller.hi;
            const uint rank = halves.x + halves.y + halves.z + halves.w;
            const ulong destination = start + rank + ties[rank]++;
            if (has_target)
                target[destination] = source[start + i];
            if (has_indices)
                indices[destination] = i;
        }
    }
}

KERNEL count_digits(global const ITEM *source, global ulong *counts, DIGIT_PARAMETERS)
{
    const Chunk chunk = chunk_at(get_group_id(0), count, chunk_size, chunks);
    uint seen[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++)
        seen[digit] = 0;
    for (ulong i = chunk.start; i < chunk.start + chunk.size; i++)
        seen[digit_of(source[i], flip, place)]++;
    for (uint digit = 0; digit < DIGITS; digit++)
        counts[COUNT_INDEX(digit)] = seen[digit];
}

KERNEL scatter_digits(SCATTER_PARAMETERS)
{
    const Chunk chunk = chunk_at(get_group_id(0), count, chunk_size, chunks);
    ulong next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++)
        next[digit] = FIRST_DESTINATION(digit);

    for (ulong i = 0; i < chunk.size; i++) {
        const ITEM item = source[chunk.start + i];
        const ulong destination = next[digit_of(item, flip, place)]++;
        if (has_target)
            target[destination] = item;
        if (has_indices)
            indices[destination] = place ? origins[chunk.start + i] : chunk.start_in_row + i;
    }
}
