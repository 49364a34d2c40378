package dev.flotilla.matching;

import dev.flotilla.api.core.Names;
import dev.flotilla.api.work.BindingSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/** Shares whole things out among clusters. */
public final class Shares {
    private Shares() {}

    /** Ordered by who gets the next unit. */
    private static final class Party implements Comparable<Party> {
        final String name;
        final long weight;
        final int direction;
        final boolean preferred;
        int received;

        Party(String name, long weight, int received, int direction, boolean preferred) {
            this.preferred = preferred;
            this.name = name;
            this.weight = weight;
            this.received = received;
            this.direction = direction;
        }

        @Override
        public int compareTo(Party other) {
            int byClaim = Double.compare(other.claim(), claim());
            if (byClaim != 0) {
                return byClaim;
            }
            if (received != other.received) {
                return Integer.compare(received, other.received);
            }
            return preferred != other.preferred
                    ? Boolean.compare(other.preferred, preferred)
                    : direction * name.compareTo(other.name);
        }

        private double claim() {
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
    public static Map<String, Integer> apportion(int total, Map<String, Long> weights, String uid) {
        return apportion(total, weights, uid, Set.of());
    }

    /** The same, with some names that win a tie before their order does. */
    public static Map<String, Integer> apportion(
            int total, Map<String, Long> weights, String uid, Set<String> preferred) {
        int direction = uid.isEmpty() || (Names.fnv1a(uid) & 1) == 0 ? 1 : -1;
        var parties = new ArrayList<Party>(weights.size());
        double totalWeight = weights.values().stream()
                .mapToDouble(weight -> Math.max(0, weight))
                .sum();
        var shares = new HashMap<String, Integer>(2 * weights.size());
        int left = total;
        for (Map.Entry<String, Long> entry : weights.entrySet()) {
            long weight = entry.getValue();
            if (weight <= 0) {
                shares.put(entry.getKey(), 0);
                continue;
            }
            // Rounding moves each share by half a unit at most, so the method is certain to give this many.
            int certain = (int) Math.max(0, weight / totalWeight * ((double) total - weights.size()) - 1);
            parties.add(new Party(entry.getKey(), weight, certain, direction, preferred.contains(entry.getKey())));
            left -= certain;
        }
        var queue = new PriorityQueue<>(parties);
        for (; left > 0 && !queue.isEmpty(); left--) {
            Party next = queue.remove();
            next.received++;
            queue.add(next);
        }
        queue.forEach(party -> shares.put(party.name, party.received));
        return shares;
    }
}
