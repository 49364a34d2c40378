package dev.flotilla.matching;

import dev.flotilla.api.BindingSpec;
import dev.flotilla.api.Names;
import java.util.Comparator;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.TreeMap;

/** Shares whole things out among clusters. */
public final class Shares {
    private Shares() {}

    private static final class Party {
        final String name;
        final long weight;
        int received;

        Party(String name, long weight, int received) {
            this.name = name;
            this.weight = weight;
            this.received = received;
        }

        double claim() {
            return (double) weight / (2.0 * received + 1);
        }
    }

    /** Whether each of the binding's clusters gets a replica count, as opposed to the whole object as it is. */
    public static boolean counted(BindingSpec spec) {
        return (spec.replicas() > 0 || spec.replicaRequirements() != null)
                && spec.components().size() <= 1;
    }

    /**
     * Webster's method: each unit goes to the cluster with the greatest weight / (2 * received + 1). Ties go to the one
     * that has received fewer, then by name, in a direction that the UID picks so that remainders do not pile up on
     * one cluster. The time taken does not depend on {@code total}.
     *
     * @return a share for every name, which is zero where the weight is
     */
    public static SortedMap<String, Integer> apportion(int total, Map<String, Long> weights, String uid) {
        Comparator<String> byName =
                uid.isEmpty() || (Names.fnv1a(uid) & 1) == 0 ? Comparator.naturalOrder() : Comparator.reverseOrder();
        var queue = new PriorityQueue<Party>(Comparator.comparingDouble(Party::claim)
                .reversed()
                .thenComparingInt(party -> party.received)
                .thenComparing(party -> party.name, byName));
        double totalWeight = weights.values().stream()
                .mapToDouble(weight -> Math.max(0, weight))
                .sum();
        var shares = new TreeMap<String, Integer>();
        int left = total;
        for (Map.Entry<String, Long> entry : weights.entrySet()) {
            long weight = entry.getValue();
            if (weight <= 0) {
                shares.put(entry.getKey(), 0);
                continue;
            }
            // Rounding moves each share by half a unit at most, so the method is certain to give this many.
            int certain = (int) Math.max(0, weight / totalWeight * ((double) total - weights.size()) - 1);
            queue.add(new Party(entry.getKey(), weight, certain));
            left -= certain;
        }
        for (; left > 0 && !queue.isEmpty(); left--) {
            Party next = queue.remove();
            next.received++;
            queue.add(next);
        }
        queue.forEach(party -> shares.put(party.name, party.received));
        return shares;
    }
}
