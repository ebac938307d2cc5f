// Sorting where a work-group shares a tile in local memory. The chunk of a radix pass is one tile.

#define TILE (GROUP * ITEMS)
#define TEAMS (GROUP / TEAM)

// A bitonic network over rows that are padded to a power of two. Ties go to the earlier element, which makes
// it stable and leaves the padding last.
KERNEL sort_rows(ROW_PARAMETERS)
{
    local ITEM keys[ROW_SLOTS];
    local ushort origins[ROW_SLOTS];

    const uint me = get_local_id(0);
    const uint span = ROW_SLOTS / rows_per_group, span_log2 = 31 - clz(span);
    const ulong first_row = (ulong)get_group_id(0) * rows_per_group;
    const uint slots = min(rows - first_row, (ulong)rows_per_group) * span;

    for (uint slot = me; slot < slots; slot += GROUP) {
        const uint column = slot & (span - 1);
        const ulong start = (first_row + (slot >> span_log2)) * count;
        keys[slot] = column < count ? key_of(source[start + column], flip) : (ITEM)LAST_WORD;
        origins[slot] = column;
    }
    LOCAL_BARRIER();

    // Two sorted runs merge by one round that mirrors the second, then rounds that halve the distance.
    for (uint run = 1, distance = 1; run < span;) {
        for (uint pair = me; pair < slots / 2; pair += GROUP) {
            const uint low = 2 * pair - (pair & (distance - 1));
            const uint high = distance == run ? low ^ (2 * run - 1) : low + distance;
            const ITEM low_key = keys[low], high_key = keys[high];
            const ushort low_origin = origins[low], high_origin = origins[high];
            if (precedes(high_key, low_key) || (high_origin < low_origin && !precedes(low_key, high_key))) {
                keys[low] = high_key;
                keys[high] = low_key;
                origins[low] = high_origin;
                origins[high] = low_origin;
            }
        }
        LOCAL_BARRIER();
        run = distance == 1 ? 2 * run : run;
        distance = distance == 1 ? run : distance / 2;
    }

    for (uint slot = me; slot < slots; slot += GROUP) {
        const uint column = slot & (span - 1);
        const ulong start = (first_row + (slot >> span_log2)) * count;
        if (column < count && has_target)
            target[start + column] = source[start + origins[slot]];
        if (column < count && HAS_INDICES)
            indices[start + column] = origins[slot];
    }
}

#if LOOKS_BACK

#define PASSES ((uint)sizeof(ITEM))

KERNEL clear(global uint *words, ulong count)
{
    for (ulong i = GLOBAL_ID; i < count; i += get_global_size(0))
        words[i] = 0;
}

// Adds up how often each digit occurs in each row, for all passes at once. Here a chunk is many tiles.
KERNEL count_all_digits(global const ITEM *source, global uint *totals, ulong flip, ulong count, uint chunk_size,
                        uint chunks)
{
    local uint seen[PASSES * DIGITS];

    const uint me = get_local_id(0);
    const Chunk chunk = chunk_at(get_group_id(0), count, chunk_size, chunks);
    for (uint i = me; i < PASSES * DIGITS; i += GROUP)
        seen[i] = 0;
    LOCAL_BARRIER();

    for (uint first = me; first < chunk.size; first += 8 * GROUP) {
        global const ITEM *own = source + chunk.start + first;
        ITEM items[8];
        UNROLLED for (uint i = 0; i < 8; i++)
            items[i] = first + i * GROUP < chunk.size ? own[i * GROUP] : (ITEM)0;
        UNROLLED for (uint i = 0; i < 8; i++)
            if (first + i * GROUP < chunk.size)
                UNROLLED for (uint place = 0; place < PASSES; place++)
                    atomic_inc(&seen[place * DIGITS + digit_of(items[i], flip, place)]);
    }
    LOCAL_BARRIER();

    for (uint i = me; i < PASSES * DIGITS; i += GROUP)
        atomic_add(&totals[chunk.row * PASSES * DIGITS + i], seen[i]);
}

// Each tile has a status word for each digit. It first publishes its own count there, and then the end of its
// elements in the target row. The top two bits tell which, and go on counting from pass to pass, so that what an
// earlier pass left means "not yet".
#define STATUS_BITS 0xc0000000u
#define HAS_COUNT ((2 * place + 1) << 30)
#define HAS_END ((2 * place + 2) << 30)

// Where the elements of earlier tiles end. Those tiles have started, and wait for no later one.
uint look_back(volatile global const uint *own_status, uint place)
{
    uint end = 0, word;
    do {
        own_status -= DIGITS;
        do
            word = *own_status;
        while ((word & STATUS_BITS) != HAS_COUNT && (word & STATUS_BITS) != HAS_END);
        end += word & ~STATUS_BITS;
    } while ((word & STATUS_BITS) != HAS_END);
    return end;
}

#else

KERNEL count_digits(global const ITEM *source, global ulong *counts, DIGIT_PARAMETERS)
{
    local uint seen[DIGITS];

    const uint me = get_local_id(0);
    const Chunk chunk = chunk_at(get_group_id(0), count, chunk_size, chunks);
    for (uint digit = me; digit < DIGITS; digit += GROUP)
        seen[digit] = 0;
    LOCAL_BARRIER();

    // All loads are under way before the first is needed.
    global const ITEM *own = source + chunk.start + me;
    ITEM items[ITEMS];
    UNROLLED for (uint i = 0; i < ITEMS; i++)
        items[i] = me + i * GROUP < chunk.size ? own[i * GROUP] : (ITEM)0;
    UNROLLED for (uint i = 0; i < ITEMS; i++)
        if (me + i * GROUP < chunk.size)
            atomic_inc(&seen[digit_of(items[i], flip, place)]);
    LOCAL_BARRIER();

    for (uint digit = me; digit < DIGITS; digit += GROUP)
        counts[COUNT_INDEX(digit)] = seen[digit];
}

#endif

#if WARP_VOTES

// A team is a warp, which votes on each bit of the digit and needs no help from the rest of the group.
#define TEAM_BARRIER() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")

uint lanes_with_digit(uint digit)
{
    uint lanes = ~0u;
    UNROLLED for (uint bit = 1; bit < DIGITS; bit *= 2) {
        uint agreeing;
        __asm__ volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                         "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                         : "=r"(agreeing) : "r"(digit & bit));
        lanes &= agreeing;
    }
    return lanes;
}

#else
#define TEAM_BARRIER() LOCAL_BARRIER()
#endif

// Digits are scanned in STRETCH stretches of STRETCH.
#define STRETCH 16

// Sorts the tile by the digit in local memory, so that it goes out in contiguous runs.
KERNEL scatter_digits(SCATTER_PARAMETERS)
{
    local union {
        uint lanes[TEAMS][DIGITS];  // while ranking: who in a team has each digit, a bit a work-item
        struct {
            ITEM items[TILE];
            ushort origins[HAS_INDICES ? TILE : 1];
        } sorted;
    } shared;
    local ushort seen[TEAMS][DIGITS];
    local ushort starts[DIGITS], stretch_totals[STRETCH];
    local ulong shift[DIGITS];  // from a slot of the sorted tile to its place in the target

    const uint me = get_local_id(0), team = me / TEAM, lane = me % TEAM;
    const uint first_slot = team * TEAM * ITEMS + lane;
#if LOOKS_BACK
    // `counts` holds the rows' scanned totals, the tiles' status words, and how many tiles each pass has begun.
    local uint ticket;
    local ushort sizes[DIGITS];
    global uint *totals = (global uint *)counts;
    volatile global uint *status = totals + get_num_groups(0) / chunks * PASSES * DIGITS;
    if (me == 0)
        ticket = atomic_inc(status + get_num_groups(0) * DIGITS + place);
    LOCAL_BARRIER();
    const Chunk chunk = chunk_at(ticket, count, chunk_size, chunks);
    status += (ulong)ticket * DIGITS;
#else
    const Chunk chunk = chunk_at(get_group_id(0), count, chunk_size, chunks);
    for (uint digit = me; digit < DIGITS; digit += GROUP)
        shift[digit] = FIRST_DESTINATION(digit);
#endif

    global const ITEM *own = source + chunk.start + first_slot;
    ITEM items[ITEMS];
    UNROLLED for (uint i = 0; i < ITEMS; i++)
        items[i] = first_slot + i * TEAM < chunk.size ? own[i * TEAM] : (ITEM)0;

    UNROLLED for (uint digit = 0; digit < DIGITS; digit += TEAM) {
        seen[team][digit + lane] = 0;
        if (!WARP_VOTES)
            shared.lanes[team][digit + lane] = 0;
    }
    TEAM_BARRIER();

    // Rank each element among those of its team with the same digit. Empty slots take the last digit.
    uint ranks[ITEMS];
    UNROLLED for (uint i = 0; i < ITEMS; i++) {
        const uint digit = first_slot + i * TEAM < chunk.size ? digit_of(items[i], flip, place) : DIGITS - 1;
#if WARP_VOTES
        const uint alike = lanes_with_digit(digit);
        TEAM_BARRIER();
#else
        atomic_xor(&shared.lanes[team][digit], 1u << lane);
        TEAM_BARRIER();
        const uint alike = shared.lanes[team][digit];
#endif
        const uint rank = seen[team][digit] + popcount(alike & ((1u << lane) - 1));
        TEAM_BARRIER();
        if (alike >> lane == 1) {
            seen[team][digit] = rank + 1;
            // Toggling the bits off commutes with the next round's toggling on, which saves a barrier.
            if (!WARP_VOTES)
                atomic_xor(&shared.lanes[team][digit], alike);
        }
        ranks[i] = rank | digit << 16;
    }
    LOCAL_BARRIER();

    // Turn the teams' counts into the slots where their elements start.
    for (uint digit = me; digit < DIGITS; digit += GROUP) {
        uint total = 0;
        UNROLLED for (uint other = 0; other < TEAMS; other++)
            total += seen[other][digit];
        starts[digit] = total;
#if LOOKS_BACK
        sizes[digit] = total;
        if (chunk.start_in_row)  // The first tile of a row has nothing before it to look back at.
            status[digit] = HAS_COUNT | total;
#endif
    }
    LOCAL_BARRIER();
    if (me < STRETCH) {
        uint total = 0;
        UNROLLED for (uint i = 0; i < STRETCH; i++) {
            const uint size = starts[me * STRETCH + i];
            starts[me * STRETCH + i] = total;
            total += size;
        }
        stretch_totals[me] = total;
    }
    LOCAL_BARRIER();
    for (uint digit = me; digit < DIGITS; digit += GROUP) {
        uint slot = starts[digit];
        UNROLLED for (uint i = 0; i < STRETCH - 1; i++)
            slot += i < digit / STRETCH ? stretch_totals[i] : 0;
        shift[digit] = (LOOKS_BACK ? chunk.row * count : shift[digit]) - slot;
        UNROLLED for (uint other = 0; other < TEAMS; other++) {
            const uint size = seen[other][digit];
            seen[other][digit] = slot;
            slot += size;
        }
    }
    LOCAL_BARRIER();

    UNROLLED for (uint i = 0; i < ITEMS; i++) {
        const uint slot = seen[team][ranks[i] >> 16] + (ranks[i] & 0xffff);
        shared.sorted.items[slot] = items[i];
        if (HAS_INDICES)
            shared.sorted.origins[slot] = first_slot + i * TEAM;
    }
#if LOOKS_BACK
    for (uint digit = me; digit < DIGITS; digit += GROUP) {
        const uint start = chunk.start_in_row ? look_back(status + digit, place)
                           : digit            ? totals[(chunk.row * PASSES + place) * DIGITS + digit - 1]
                                              : 0;
        status[digit] = HAS_END | (start + sizes[digit]);
        shift[digit] += start;
    }
#endif
    LOCAL_BARRIER();

    UNROLLED for (uint i = 0; i < ITEMS; i++) {
        const uint slot = me + i * GROUP;
        const ITEM item = shared.sorted.items[slot];
        const ulong destination = shift[digit_of(item, flip, place)] + slot;
        if (slot < chunk.size && (has_target || !HAS_INDICES))
            target[destination] = item;
        if (slot < chunk.size && HAS_INDICES) {
            const uint origin = shared.sorted.origins[slot];
            indices[destination] = place ? origins[chunk.start + origin] : chunk.start_in_row + origin;
        }
    }
}
