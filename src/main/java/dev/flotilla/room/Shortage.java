package dev.flotilla.room;

import dev.flotilla.api.cluster.RoomReport;
import java.util.Collection;
import java.util.Comparator;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/**
 * What runs out first in a cluster. It has no figure that follows the cluster's load, which would rewrite the status of
 * every waiting binding whenever a pod starts.
 *
 * @param holder the quota, or the node that has most of the resource; empty if there is none
 * @param largest what that node has when it is empty; negative if the cluster reports only totals
 */
public record Shortage(Cause cause, String cluster, String resource, long asked, String holder, long largest) {
    private static final int MOST_CLAUSES = 3;

    public enum Cause {
        RESOURCE,
        QUOTA,
        NO_NODE
    }

    static Shortage ofResource(String cluster, String resource, long asked, RoomReport.Largest largest) {
        return new Shortage(Cause.RESOURCE, cluster, resource, asked, largest.node(), largest.allocatable());
    }

    public static Shortage ofTotals(String cluster, String resource, long asked) {
        return new Shortage(Cause.RESOURCE, cluster, resource, asked, "", -1);
    }

    static Shortage ofQuota(String cluster, String quota, String limit) {
        return new Shortage(Cause.QUOTA, cluster, limit, 0, quota, 0);
    }

    static Shortage ofNodes(String cluster) {
        return new Shortage(Cause.NO_NODE, cluster, "", 0, "", 0);
    }

    /** One clause for each cause and resource, from the cluster that has the largest node. */
    public static String describe(Collection<Shortage> shortages) {
        var clauses = new TreeMap<Shortage, Shortage>(
                Comparator.comparing(Shortage::cause).thenComparing(Shortage::resource));
        Comparator<Shortage> telling =
                Comparator.comparingLong(Shortage::largest).reversed().thenComparing(Shortage::cluster);
        shortages.forEach(shortage -> clauses.merge(shortage, shortage, BinaryOperator.minBy(telling)));
        return clauses.values().stream()
                .limit(MOST_CLAUSES)
                .map(Shortage::describe)
                .collect(Collectors.joining("; "));
    }

    public String describe() {
        return switch (cause) {
            case NO_NODE -> cluster + " has no usable node that its node selector, affinity and tolerations allow";
            case QUOTA -> "the ResourceQuota " + holder + " in " + cluster + " limits " + resource;
            case RESOURCE ->
                resource.equals(Units.PODS)
                        ? "pod slots are short"
                        : resource + " is short: a pod asks for " + Units.text(resource, asked) + largestNode();
        };
    }

    private String largestNode() {
        if (largest <= 0) {
            return largest < 0 ? "" : ", and no node that it may use has any";
        }
        return ", and the largest node, " + holder + " in " + cluster + ", has " + Units.text(resource, largest)
                + " in all";
    }
}
