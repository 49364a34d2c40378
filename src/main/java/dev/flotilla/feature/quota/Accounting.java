package dev.flotilla.feature.quota;

import dev.flotilla.api.core.Quantities;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.api.work.TargetCluster;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What bindings take of a quota, and whether a change fits in it. */
final class Accounting {
    private static final String REQUESTS = "requests.";

    private Accounting() {}

    /** The requests of all the pods that a binding has been given clusters for. */
    static Map<String, Quantity> usage(BindingSpec binding) {
        var usage = new TreeMap<String, Quantity>();
        for (Component component : binding.components()) {
            Component.Requirements needs = component.replicaRequirements();
            if (needs != null) {
                add(
                        usage,
                        needs.resourceRequest(),
                        (long) component.replicas() * binding.clusters().size());
            }
        }
        ReplicaRequirements needs = binding.replicaRequirements();
        if (binding.components().isEmpty() && needs != null) {
            add(
                    usage,
                    needs.resourceRequest(),
                    binding.clusters().stream()
                            .mapToLong(TargetCluster::replicas)
                            .sum());
        }
        return usage;
    }

    static Map<String, Quantity> total(Stream<Map<String, Quantity>> usages) {
        var total = new TreeMap<String, Quantity>();
        usages.forEach(usage -> add(total, usage, 1));
        return total;
    }

    /**
     * Why one binding's usage may not change like this. A resource of which it takes no more than before is never a
     * reason, so a namespace that is over its quota can still shrink and move.
     *
     * @param others the usage of the namespace's other bindings; asked for only if something grows
     */
    static Optional<String> objection(
            Quota quota,
            Map<String, Quantity> before,
            Map<String, Quantity> after,
            Supplier<Map<String, Quantity>> others) {
        List<String> growing = quota.spec().overall().keySet().stream()
                .filter(resource -> exceeds(taken(after, resource), taken(before, resource)))
                .sorted()
                .toList();
        Map<String, Quantity> rest = growing.isEmpty() ? Map.of() : others.get();
        for (String resource : growing) {
            Quantity limit = quota.spec().overall().getOrDefault(resource, Quantities.ZERO);
            Quantity total = Quantities.add(taken(after, resource), taken(rest, resource));
            if (exceeds(total, limit)) {
                return Optional.of("FederatedResourceQuota " + quota.key() + " allows " + limit + " of " + resource
                        + ", and this would bring the namespace to " + total);
            }
        }
        return Optional.empty();
    }

    /** For a resource that no binding requests, such as {@code pods}, the usage is what the members report. */
    static Quota.Status status(Quota quota, Map<String, Quantity> requested, List<Quota.ClusterUsage> members) {
        var reported = new TreeMap<String, Quantity>();
        members.forEach(member -> add(reported, member.used(), 1));
        var used = new TreeMap<String, Quantity>();
        for (String resource : quota.spec().overall().keySet()) {
            Quantity amount = requested.getOrDefault(requestName(resource), reported.get(resource));
            if (amount != null) {
                used.put(resource, amount);
            }
        }
        return new Quota.Status(quota.spec().overall(), used, members);
    }

    /** The resources of which the static assignments hand out more than {@code overall} has. */
    static List<String> overassigned(Quota.Spec quota) {
        var assigned = new TreeMap<String, Quantity>();
        quota.staticAssignments().forEach(assignment -> add(assigned, assignment.hard(), 1));
        return assigned.entrySet().stream()
                .filter(sum -> exceeds(sum.getValue(), quota.overall().getOrDefault(sum.getKey(), Quantities.ZERO)))
                .map(Map.Entry::getKey)
                .toList();
    }

    private static Quantity taken(Map<String, Quantity> usage, String resource) {
        return usage.getOrDefault(requestName(resource), Quantities.ZERO);
    }

    /** As in a ResourceQuota, {@code requests.cpu} and {@code cpu} mean the same. */
    private static String requestName(String resource) {
        return resource.startsWith(REQUESTS) ? resource.substring(REQUESTS.length()) : resource;
    }

    private static boolean exceeds(Quantity amount, Quantity limit) {
        return Quantities.amount(amount).compareTo(Quantities.amount(limit)) > 0;
    }

    static void add(Map<String, Quantity> total, Map<String, Quantity> each, long count) {
        each.forEach((resource, quantity) -> {
            BigDecimal amount = Quantities.amount(quantity).multiply(BigDecimal.valueOf(count));
            if (amount.signum() != 0) {
                total.merge(resource, Quantities.of(amount, Quantities.isBinary(quantity)), Quantities::add);
            }
        });
    }
}
