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
     * A need, with what is the same for all of a member's pools.
     *
     * @param apart the keys that the pools' labels leave out
     * @param byNode whether the need looks at one of those
     */
    record Search(Need need, Set<String> apart, boolean byNode) {
        static Search of(Need need, Set<String> apart) {
            return new Search(need, apart, NodeRules.mentions(need, apart));
        }
    }

    /** For each node, how many more such pods fit; empty if they may go to none. */
    int[] slots(Search search) {
        int[] slots = eligible(search);
        if (slots.length > 0) {
            search.need().requests().forEach((resource, amount) -> limit(slots, resource, amount));
        }
        return slots;
    }

    /** Like {@link #slots}, for pods that request nothing. */
    int[] eligible(Search search) {
        Need need = search.need();
        if (!NodeRules.tolerates(need, taints) || !NodeRules.selects(need, labels, search.apart())) {
            return NONE;
        }
        var slots = new int[size];
        if (search.byNode() && !ownLabels.isEmpty()) {
            Arrays.setAll(
                    slots, node -> NodeRules.selects(need, ownLabels.get(node), Set.of()) ? Integer.MAX_VALUE : 0);
        } else {
            Arrays.fill(slots, Integer.MAX_VALUE);
        }
        return slots;
    }

    void limit(int[] slots, String resource, long amount) {
        long[] left = free.get(resource);
        if (left == null) {
            Arrays.fill(slots, 0);
            return;
        }
        for (int node = 0; node < slots.length; node++) {
            // Division is most of a count's time, and every pod asks for one pod slot.
            slots[node] = (int) Math.min(slots[node], amount == 1 ? left[node] : left[node] / amount);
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
