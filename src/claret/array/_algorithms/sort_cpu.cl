// Sorting where a work-group is one work-item.

// An element's place is the number of those before it. Counting them has no branch to mispredict.
KERNEL sort_rows(ROW_PARAMETERS)
{
    const ulong last_row = min((GLOBAL_ID + 1) * rows_per_group, rows);
    for (ulong row = GLOBAL_ID * rows_per_group; row < last_row; row++) {
        const ulong start = row * count;
        ITEM keys[LONGEST_ROW];
        for (uint i = 0; i < count; i++)
            keys[i] = key_of(source[start + i], flip);

        for (uint i = 0; i < count; i++) {
            const ITEM key = keys[i];
            uint rank = 0;
            for (uint j = 0; j < count; j++)
                rank += precedes(keys[j], key) | ((j < i) & !precedes(key, keys[j]));
            if (target)
                target[start + rank] = source[start + i];
            if (indices)
                indices[start + rank] = i;
        }
    }
}

KERNEL count_digits(global const ITEM *source, global ulong *counts, DIGIT_PARAMETERS)
{
    const Chunk chunk = own_chunk(count, chunk_size, chunks);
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
    const Chunk chunk = own_chunk(count, chunk_size, chunks);
    ulong next[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++)
        next[digit] = FIRST_DESTINATION(digit);

    for (ulong i = 0; i < chunk.size; i++) {
        const ITEM item = source[chunk.start + i];
        const ulong destination = next[digit_of(item, flip, place)]++;
        if (target)
            target[destination] = item;
        if (indices)
            indices[destination] = origins ? origins[chunk.start + i] : chunk.start_in_row + i;
    }
}
