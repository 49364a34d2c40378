package dev.flotilla.room;

import dev.flotilla.api.cluster.RoomReport;
import dev.flotilla.api.cluster.Taint;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Nodes that have the same taints and, but for those that tell single nodes apart, the same labels. A selector is tested
 * once for all of them, and the rest is arithmetic on arrays. It is immutable.
 *
 * @param ownLabels all the labels of each node; empty if they are not known
 * @param free for each resource, what each node has left
 */
record Pool(
        Map<String, String> labels,
        List<Taint> taints,
        int size,
        List<Map<String, String>> ownLabels,
        Map<String, long[]> free,
        Map<String, RoomReport.Largest> largest) {
    private static final int[] NONE = {};

    /**
     * For each node, how many more such pods fit; empty if they may go to none.
     *
     * @param apart the keys that the pool's labels leave out
     */
    int[] slots(Need need, Set<String> apart) {
        int[] slots = eligible(need, apart);
        need.requests().forEach((resource, amount) -> limit(slots, resource, amount));
        return slots;
    }

    /** Like {@link #slots}, for pods that request nothing. */
    int[] eligible(Need need, Set<String> apart) {
        if (!NodeRules.tolerates(need, taints) || !NodeRules.selects(need, labels, apart)) {
            return NONE;
        }
        var slots = new int[size];
        boolean oneByOne = !ownLabels.isEmpty() && NodeRules.mentions(need, apart);
        for (int node = 0; node < size; node++) {
            slots[node] = !oneByOne || NodeRules.selects(need, ownLabels.get(node), Set.of()) ? Integer.MAX_VALUE : 0;
        }
        return slots;
    }

    void limit(int[] slots, String resource, long amount) {
        long[] left = free.get(resource);
        for (int node = 0; node < slots.length; node++) {
            slots[node] = left == null ? 0 : (int) Math.min(slots[node], left[node] / amount);
        }
    }

    /** With so many such pods on each node. */
    Pool less(Need need, int[] pods) {
        if (Arrays.stream(pods).allMatch(count -> count == 0)) {
            return this;
        }
        var rest = new HashMap<>(free);
        need.requests()
                .forEach((resource, amount) -> rest.computeIfPresent(resource, (ignored, before) -> {
                    long[] after = before.clone();
                    Arrays.setAll(after, node -> before[node] - amount * pods[node]);
                    return after;
                }));
        return new Pool(labels, taints, size, ownLabels, rest, largest);
    }
}
