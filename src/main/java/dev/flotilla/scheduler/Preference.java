package dev.flotilla.scheduler;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a binding's placement would rather have it, if it were placed afresh on some of the clusters. */
public final class Preference {
    /**
     * One placement.
     *
     * @param term the affinity term that gives it; empty if the placement has none
     * @param followsRoom whether free capacity had a say in leaving the present one
     */
    public record Choice(List<TargetCluster> targets, String term, boolean followsRoom) {}

    private final Binding binding;
    private final Placement placement;
    private final Fleet fleet;
    private final Collection<Binding> peers;
    private final boolean keepEmptyShares;
    private final List<Affinity> terms;
    private final int inForce;
    private final Request request;

    Preference(Binding binding, Fleet fleet, Collection<Binding> peers, boolean keepEmptyShares) {
        this.binding = binding;
        this.placement = Objects.requireNonNullElse(binding.spec().placement(), Placement.ANYWHERE);
        this.fleet = fleet;
        this.peers = peers;
        this.keepEmptyShares = keepEmptyShares;
        this.terms = Affinity.of(placement, binding.spec().workload());
        this.inForce = Math.max(
                0,
                terms.stream()
                        .map(Affinity::name)
                        .toList()
                        .indexOf(binding.status().schedulerObservingAffinityName()));
        this.request =
                new Request(binding, placement, fleet.surviving(binding.spec().clusters()), true);
    }

    public Fleet fleet() {
        return fleet;
    }

    /** The clusters that hold data of the workload. */
    public Set<String> data() {
        return fleet.clusters().stream()
                .map(Cluster::name)
                .filter(fleet::hasData)
                .collect(Collectors.toSet());
    }

    /** Whether the term in force, or an earlier one, names a cluster. */
    public boolean admits(Cluster cluster) {
        return terms.subList(0, inForce + 1).stream().anyMatch(term -> term.tier(cluster) >= 0);
    }

    /** Whether the placement gives a reason to use a cluster, beyond allowing it. */
    public boolean favours(Cluster cluster) {
        Affinity term = terms.get(inForce);
        int tier = term.tier(cluster);
        if (terms.subList(0, inForce).stream().anyMatch(earlier -> earlier.tier(cluster) >= 0)) {
            return true;
        }
        return tier >= 0
                && switch (request.strategy()) {
                    case WHOLE, DUPLICATED -> false;
                    case STATIC_WEIGHT ->
                        request.weightOf(cluster) > 0 || weightOf(binding.spec().clusters()) == 0;
                    case DYNAMIC_WEIGHT -> tier <= lastTier(term);
                    case AGGREGATED -> tier < lastTier(term);
                };
    }

    /** The best placement on those clusters; empty if none is as good as the term in force. */
    public Optional<Choice> among(Predicate<Cluster> usable) {
        Fleet open = fleet.only(usable);
        boolean byRoom = Strategy.askedBy(placement).followsCapacity();
        // Whole copies follow the fleet within their term as it is.
        boolean divided = request.strategy() != Strategy.WHOLE && request.strategy() != Strategy.DUPLICATED;
        for (int index = 0; index < inForce + (divided ? 1 : 0); index++) {
            Affinity term = terms.get(index);
            Optional<List<TargetCluster>> targets = attempt(request, term, open);
            if (targets.isPresent()) {
                boolean followsRoom = byRoom || (index == inForce && request.spreads());
                return Optional.of(new Choice(heaviest(targets.get(), term, open), term.name(), followsRoom));
            }
        }
        return Optional.empty();
    }

    /** Spread constraints choose the clusters that it runs in first, but a greater static weight is a preference. */
    private List<TargetCluster> heaviest(List<TargetCluster> usual, Affinity term, Fleet open) {
        return !request.spreads()
                ? usual
                : attempt(new Request(binding, placement, List.of(), true), term, open)
                        .filter(unbiased -> weightOf(unbiased) > weightOf(usual))
                        .orElse(usual);
    }

    private Optional<List<TargetCluster>> attempt(Request asked, Affinity term, Fleet open) {
        var attempt = new Attempt(asked, term, open, peers);
        return attempt.fits() ? Optional.of(attempt.targets(keepEmptyShares)) : Optional.empty();
    }

    private long weightOf(List<TargetCluster> targets) {
        return clustersOf(targets).mapToLong(request::weightOf).sum();
    }

    private int lastTier(Affinity term) {
        return clustersOf(binding.spec().clusters()).mapToInt(term::tier).max().orElse(0);
    }

    private Stream<Cluster> clustersOf(List<TargetCluster> targets) {
        return targets.stream()
                .filter(target -> target.replicas() > 0)
                .flatMap(target -> fleet.cluster(target.name()).stream());
    }
}
