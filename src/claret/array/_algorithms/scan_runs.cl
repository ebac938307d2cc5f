// Scans with no help between work-items. A task is `run` values of each of SCAN_LANES neighbouring lines,
// whose values lie `inner` apart.

#if SCAN_LANES == 1
#define SCAN_EACH_LANE for (uint lane = 0; lane < 1; lane++)
#else
#define SCAN_EACH_LANE for (uint lane = 0; lane < width; lane++)
#endif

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

        // Finished blocks merge like the digits of a binary counter, which makes sums pairwise. `merged` is
        // the stack of these digits, and `before[i]` combines everything that precedes `merged[i]`.
        SCAN_VALUE merged[SCAN_LEVELS][SCAN_LANES], before[SCAN_LEVELS + 1][SCAN_LANES];
        SCAN_VALUE carry[SCAN_LANES], block[SCAN_LANES];
        uint depth = 0;
        SCAN_EACH_LANE {
            carry[lane] = target && piece ? totals[(row - 1) * inner + column + lane] : scan_identity();
            before[0][lane] = carry[lane];
        }

        for (uint done = 0; done < height; done += SCAN_BLOCK) {
            // The identity is kept out of the results: 0.0 + -0.0 and 1 * (inf + 0i) are not what they were.
            const bool carries = piece || done;
#define SCAN_STEP(next)                                                                            \
    SCAN_EACH_LANE {                                                                               \
        block[lane] = next;                                                                        \
        if (target)                                                                                \
            target[index + lane] = carries ? scan_combine(carry[lane], block[lane]) : block[lane]; \
    }                                                                                              \
    index += inner;

            SCAN_STEP(SCAN_LOAD(index + lane))
            const uint steps = min(height - done, (uint)SCAN_BLOCK);
            for (uint i = 1; i < steps; i++) {
                SCAN_STEP(scan_combine(block[lane], SCAN_LOAD(index + lane)))
            }

            for (uint counter = done / SCAN_BLOCK; counter & 1; counter >>= 1) {
                depth--;
                SCAN_EACH_LANE block[lane] = scan_combine(merged[depth][lane], block[lane]);
            }
            const bool is_first = depth == 0 && !(target && piece);
            SCAN_EACH_LANE {
                merged[depth][lane] = block[lane];
                carry[lane] = is_first ? block[lane] : scan_combine(before[depth][lane], block[lane]);
                before[depth + 1][lane] = carry[lane];
            }
            depth++;
        }

        if (!target)
            SCAN_EACH_LANE totals[row * inner + column + lane] = carry[lane];
    }
}
