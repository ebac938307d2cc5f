// Scans with no help between work-items. A task is `run` values of each of SCAN_LANES neighbouring lines,
// whose values lie `inner` apart. Values are combined in order within a block, blocks in order within a
// stretch, and stretches as a tree.

#if SCAN_LANES == 1
#define SCAN_EACH_LANE for (uint lane = 0; lane < 1; lane++)
#else
#define SCAN_EACH_LANE for (uint lane = 0; lane < width; lane++)
#endif

// Makes the `length` sums before `index` end in `wanted`: the last one, those that differ from it only by
// zeros, and those that would otherwise fall to it.
#define SCAN_SETTLE(length, wanted)                                                                  \
    SCAN_EACH_LANE {                                                                                 \
        ulong at = index + lane - inner;                                                             \
        const SCAN_VALUE last = target[at], end = (wanted);                                          \
        bool is_last = last != end && isfinite(last) && isfinite(end);                               \
        for (uint left = (length); left > 0; left--, at -= inner) {                                  \
            if (!is_last && !(target[at] > end && target[at] <= last && isfinite(last - end)))       \
                break;                                                                               \
            target[at] = end;                                                                        \
            is_last = is_last && SCAN_LOAD(at) == 0;                                                 \
        }                                                                                            \
    }

KERNEL scan_runs(SCAN_PARAMETERS, ulong inner, uint run, uint tasks_per_item)
{
    const ulong strips = (inner + SCAN_LANES - 1) / SCAN_LANES;
    const ulong last_task = min((GLOBAL_ID + 1) * tasks_per_item, outer * pieces * strips);

    for (ulong task = GLOBAL_ID * tasks_per_item; task < last_task; task++) {
        const ulong row = task / strips;
        const ulong column = (task - row * strips) * SCAN_LANES;
        const ulong line = row / pieces;
        const ulong piece = row - line * pieces;
        const uint width = min(inner - column, (ulong)SCAN_LANES);
        const uint height = min(count - piece * run, (ulong)run);
        ulong index = (line * count + piece * run) * inner + column;

        // Finished stretches merge like the digits of a binary counter, which makes sums pairwise. `merged` is
        // the stack of these digits, and `before[i]` combines everything that precedes `merged[i]`.
        SCAN_VALUE merged[SCAN_LEVELS][SCAN_LANES], before[SCAN_LEVELS + 1][SCAN_LANES];
        SCAN_VALUE carry[SCAN_LANES], stretch[SCAN_LANES], block[SCAN_LANES];
        uint depth = 0;
        SCAN_EACH_LANE {
            carry[lane] = writes && piece ? totals[(row - 1) * inner + column + lane] : scan_identity();
            before[0][lane] = carry[lane];
            stretch[lane] = scan_identity();
        }

        for (uint start = 0; start < height; start += SCAN_STRETCH) {
            const uint stop = min(start + SCAN_STRETCH, height);
            for (uint done = start; done < stop; done += SCAN_BLOCK) {
                // The identity is kept out of the results: 0.0 + -0.0 and 1 * (inf + 0i) are not what they were.
                const bool carries = piece || start, continues = done > start;
#define SCAN_IN_STRETCH (continues ? scan_combine(stretch[lane], block[lane]) : block[lane])
#define SCAN_STEPS(result)                                                      \
    SCAN_EACH_LANE {                                                            \
        block[lane] = SCAN_LOAD(index + lane);                                  \
        result;                                                                 \
    }                                                                           \
    index += inner;                                                             \
    for (uint i = 1; i < steps; i++, index += inner)                            \
        SCAN_EACH_LANE {                                                        \
            block[lane] = scan_combine(block[lane], SCAN_LOAD(index + lane));   \
            result;                                                             \
        }

                const uint steps = min(stop - done, (uint)SCAN_BLOCK);
                if (!writes) {
                    SCAN_STEPS()
                } else if (carries && continues && steps == SCAN_BLOCK) {
                    SCAN_STEPS(SCAN_STORE(index + lane, scan_combine(carry[lane], SCAN_IN_STRETCH)))
                } else if (!carries && !continues) {
                    SCAN_STEPS(SCAN_STORE(index + lane, block[lane]))
                } else {
                    SCAN_STEPS(SCAN_STORE(
                        index + lane, carries ? scan_combine(carry[lane], SCAN_IN_STRETCH) : SCAN_IN_STRETCH))
                }
                SCAN_EACH_LANE stretch[lane] = SCAN_IN_STRETCH;
            }
            if (writes && stop == height)
                break;

            SCAN_EACH_LANE block[lane] = stretch[lane];
            for (uint counter = start / SCAN_STRETCH; counter & 1; counter >>= 1) {
                depth--;
                SCAN_EACH_LANE block[lane] = scan_combine(merged[depth][lane], block[lane]);
            }
            const bool is_first = depth == 0 && !(writes && piece);
            SCAN_EACH_LANE {
                const SCAN_VALUE next = is_first ? block[lane] : scan_combine(before[depth][lane], block[lane]);
                merged[depth][lane] = block[lane];
                before[depth + 1][lane] = next;
#if SCAN_SETTLES
                const bool stays = stretch[lane] == 0 ? next != carry[lane] : stretch[lane] > 0 && next < carry[lane];
                carry[lane] = stays ? carry[lane] : next;
#else
                carry[lane] = next;
#endif
            }
            depth++;
#if SCAN_SETTLES
            if (writes)
                SCAN_SETTLE(SCAN_STRETCH, carry[lane])
#endif
        }

        if (!writes)
            SCAN_EACH_LANE totals[row * inner + column + lane] = carry[lane];
#if SCAN_SETTLES
        if (writes && piece + 1 < pieces)
            SCAN_SETTLE(height, totals[row * inner + column + lane])
#endif
    }
}
