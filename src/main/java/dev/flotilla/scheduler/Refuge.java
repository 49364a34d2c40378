package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.matching.Shares;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds room for replicas that their clusters cannot schedule, within the affinity term in force. */
public final class Refuge {
    private final Binding binding;
    private final Fleet fleet;
    private final Collection<Binding> peers;
    private final boolean keepEmptyShares;

    Refuge(Binding binding, Fleet fleet, Collection<Binding> peers, boolean keepEmptyShares) {
        this.binding = binding;
        this.fleet = fleet;
        this.peers = peers;
        this.keepEmptyShares = keepEmptyShares;
    }

    public Fleet fleet() {
        return fleet;
    }

    /** The clusters that hold data of the workload. */
    public Set<String> data() {
        return fleet.withData();
    }

    /**
     * The shares once as many of them as fit have moved; empty if none does.
     *
     * @param stuck how many are to leave each cluster
     * @param open whether a cluster may be given any
     */
    public Optional<List<TargetCluster>> sharesWithout(SortedMap<String, Integer> stuck, Predicate<Cluster> open) {
        Placement placement = Objects.requireNonNullElse(binding.spec().placement(), Placement.ANYWHERE);
        var request =
                new Request(binding, placement, fleet.surviving(binding.spec().clusters()), false);
        List<Candidate> candidates =
                candidates(request, cluster -> open.test(cluster) && !stuck.containsKey(cluster.name()));
        int moving = (int) Math.min(
                Candidate.free(candidates),
                stuck.values().stream().mapToLong(Integer::longValue).sum());
        if (moving == 0) {
            return Optional.empty();
        }
        var shares = new TreeMap<>(request.current());
        int left = moving;
        for (List<Candidate> alike : inOrder(request, candidates)) {
            int count = (int) Math.min(left, Candidate.free(alike));
            Map<String, Long> weights =
                    alike.stream().collect(Collectors.toMap(Candidate::name, each -> (long) each.free()));
            Shares.apportion(count, weights, binding.spec().resource().uid())
                    .forEach((name, share) -> shares.merge(name, share, Integer::sum));
            left -= count;
        }
        for (Map.Entry<String, Integer> source : stuck.entrySet()) {
            int leaving = Math.min(moving, source.getValue());
            shares.merge(source.getKey(), -leaving, Integer::sum);
            moving -= leaving;
        }
        return Optional.of(shares.entrySet().stream()
                .filter(share -> share.getValue() > 0
                        || (keepEmptyShares && request.current().containsKey(share.getKey())))
                .map(share -> new TargetCluster(share.getKey(), share.getValue()))
                .toList());
    }

    private List<Candidate> candidates(Request request, Predicate<Cluster> open) {
        List<Affinity> terms = Affinity.of(request.placement(), true);
        Affinity term = terms.stream()
                .filter(each -> each.name().equals(binding.status().schedulerObservingAffinityName()))
                .findFirst()
                .orElse(terms.get(0));
        var filters = new Filters(request, term, peers);
        var estimator = new Estimator(request, fleet);
        boolean weighted = fleet.clusters().stream()
                .anyMatch(cluster -> request.current().containsKey(cluster.name()) && request.weightOf(cluster) > 0);
        return fleet.sites().stream()
                .filter(site -> filters.rejection(site) == null && open.test(site.cluster()))
                // A cluster more could break the spread constraints' bounds, and one without a weight is not wanted.
                .filter(site -> (!request.spreads() || request.current().containsKey(site.name()))
                        && (!weighted || request.weightOf(site.cluster()) > 0))
                .map(site -> new Candidate(
                        site,
                        term.tier(site.cluster()),
                        request.current().containsKey(site.name()),
                        0,
                        estimator.free(site),
                        false,
                        0))
                .filter(candidate -> candidate.free() > 0)
                .sorted(Candidate.ORDER)
                .toList();
    }

    /** The groups that are filled one after another: overflow tiers or, to keep to few clusters, single ones. */
    private static Collection<List<Candidate>> inOrder(Request request, List<Candidate> candidates) {
        return request.strategy() == Strategy.AGGREGATED
                ? candidates.stream().map(List::of).toList()
                : candidates.stream()
                        .collect(Collectors.groupingBy(Candidate::tier, TreeMap::new, Collectors.toList()))
                        .values();
    }
}
