package dev.flotilla.scheduler;

import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.room.Shortage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass of filter, spread and divide, under one affinity. */
final class Attempt {
    private final Request request;
    private final Affinity affinity;
    private final Fleet fleet;
    private final Filters filters;
    private final List<Candidate> candidates = new ArrayList<>();
    private @Nullable Division division;
    private @Nullable Estimator estimator;
    private @Nullable Failure failure;
    private boolean finished;

    Attempt(Request request, Affinity affinity, Fleet fleet, Collection<Binding> peers) {
        this.request = request;
        this.affinity = affinity;
        this.fleet = fleet;
        this.filters = new Filters(request, affinity, peers);
        this.failure = filter();
    }

    Affinity affinity() {
        return affinity;
    }

    /** Null if it succeeded. */
    @Nullable
    Failure failure() {
        if (failure == null && !finished) {
            finished = true;
            failure = choose();
        }
        return failure;
    }

    /** Whether it succeeds. No clusters are chosen where all of them together lack the room. */
    boolean fits() {
        boolean hopeless = request.strategy().followsCapacity()
                && Candidate.room(candidates) < request.spec().replicas();
        return !hopeless && failure() == null;
    }

    /** The result of a successful attempt, in name order. */
    List<TargetCluster> targets(boolean keepEmptyShares) {
        boolean keepAll = keepEmptyShares || request.strategy() == Strategy.WHOLE;
        Map<String, Integer> shares = Objects.requireNonNull(division).shares();
        var targets = new ArrayList<TargetCluster>();
        for (Site site : fleet.sites()) {
            Integer share = shares.get(site.name());
            if (share != null && (keepAll || share > 0)) {
                targets.add(new TargetCluster(site.name(), share));
            }
        }
        return List.copyOf(targets);
    }

    /**
     * What became of each cluster of the fleet.
     *
     * @param outcome the binding's clusters in the end
     * @param followed whether those are this attempt's result, and not an earlier run's
     */
    List<Account.Entry> entries(List<TargetCluster> outcome, boolean followed) {
        Map<String, Integer> shares = new HashMap<>();
        outcome.forEach(target -> shares.put(target.name(), target.replicas()));
        Map<String, Candidate> eligible = candidates.stream().collect(Collectors.toMap(Candidate::name, each -> each));
        var entries = new ArrayList<Account.Entry>();
        for (Site site : fleet.sites()) {
            Filter filter = filters.rejection(site);
            Candidate candidate = eligible.get(site.name());
            Integer share = shares.get(site.name());
            String why = filter != null ? filters.describe(filter, site) : describe(candidate, followed);
            if (share != null) {
                String kept = "it keeps what an earlier run gave it" + (filter == null ? "" : ", although now " + why);
                entries.add(new Account.Entry(site.name(), Account.Verdict.CHOSEN, null, share, followed ? why : kept));
            } else {
                Account.Verdict verdict = filter == null ? Account.Verdict.PASSED_OVER : Account.Verdict.REJECTED;
                entries.add(new Account.Entry(site.name(), verdict, filter, 0, why));
            }
        }
        return entries;
    }

    private String describe(@Nullable Candidate candidate, boolean followed) {
        if (candidate == null) {
            return "it is eligible";
        }
        String room = request.measures() && candidate.free() < Integer.MAX_VALUE - 1
                ? ", with room for " + candidate.room()
                : "";
        if (failure() != null) {
            boolean silent = request.measures()
                    && candidate.site().cluster().status().resourceSummary() == null
                    && fleet.roomOf(candidate.site()) == null;
            String lacks =
                    candidate.room() < request.needed() ? Shortage.describe(shortagesOf(List.of(candidate))) : "";
            return "it is eligible" + (silent ? ", but reports no capacity" : room)
                    + (lacks.isEmpty() ? "" : "; " + lacks);
        }
        if (!followed) {
            return "it is eligible" + room + ", but divided replicas move only when they are rescheduled";
        }
        if (division == null || !division.shares().containsKey(candidate.name())) {
            return "it is eligible" + room + ", but "
                    + (request.indivisible()
                            ? "an Indexed Job runs whole in one cluster"
                            : "the spread constraints are met by clusters that rank higher");
        }
        return division.describe(candidate);
    }

    private @Nullable Failure filter() {
        try {
            estimator = request.measures() ? request.estimatorFor(fleet) : null;
        } catch (IllegalArgumentException | ArithmeticException malformed) {
            return new Failure(
                    Decision.SCHEDULER_ERROR, "a resource request is not a usable quantity: " + malformed.getMessage());
        }
        var rejections = new EnumMap<Filter, Integer>(Filter.class);
        boolean sets = request.countsSets();
        for (Site site : fleet.sites()) {
            Filter filter = filters.rejection(site);
            if (filter != null) {
                rejections.merge(filter, 1, Integer::sum);
                continue;
            }
            Integer share = request.current().get(site.name());
            // A set of components has no count in the binding, but does take up the room that it needs.
            int held = share == null ? 0 : Math.max(share, sets ? 1 : 0);
            int tier = affinity.overflow().isEmpty() ? 0 : affinity.tier(site.cluster());
            candidates.add(new Candidate(
                    site,
                    tier,
                    share != null,
                    held,
                    estimator == null ? 0 : estimator.free(site),
                    fleet.hasData(site.name()),
                    request.weightOf(site.cluster())));
        }
        return candidates.isEmpty() ? noFit(rejections) : null;
    }

    private @Nullable Failure choose() {
        if (request.measures()) {
            candidates.sort(Candidate.ORDER);
        }
        // Under static weights, a cluster that has none would get no replica, and so spread nothing.
        List<Candidate> weighted = request.spreads() && request.strategy() != Strategy.WHOLE
                ? candidates.stream().filter(each -> each.weight() > 0).toList()
                : List.of();
        Spread.Selection selection = Spread.select(request, weighted.isEmpty() ? candidates : weighted);
        if (selection.failure() != null) {
            return selection.lacksRoom()
                    ? selection.failure().lacking(() -> shortagesOf(candidates))
                    : selection.failure();
        }
        division = new Division(request, request.indivisible() ? bestForAll(selection.chosen()) : selection.chosen());
        return division.complete()
                ? null
                : Failure.capacity(request.spec().replicas()).lacking(() -> shortagesOf(candidates));
    }

    private List<Shortage> shortagesOf(List<Candidate> clusters) {
        return Stream.ofNullable(estimator)
                .flatMap(counting -> clusters.stream().flatMap(each -> counting.shortage(each.site()).stream()))
                .toList();
    }

    private List<Candidate> bestForAll(List<Candidate> chosen) {
        Comparator<Candidate> roomFirst =
                Comparator.comparing(each -> request.strategy().followsCapacity() && each.room() < request.needed());
        return chosen.stream().min(roomFirst.thenComparing(Candidate.ORDER)).stream()
                .toList();
    }

    /** Whether the result lacks one of these clusters. */
    boolean leavesOut(List<TargetCluster> targets) {
        Map<String, Integer> shares = Objects.requireNonNull(division).shares();
        return targets.stream().anyMatch(target -> !shares.containsKey(target.name()));
    }

    /** Whether nothing but the spread constraints speaks against any of these clusters. */
    boolean admits(List<TargetCluster> targets) {
        Set<String> names = targets.stream().map(TargetCluster::name).collect(Collectors.toSet());
        return fleet.sites().stream()
                .filter(site -> names.contains(site.name()))
                .map(filters::rejection)
                .allMatch(filter -> filter == null || filter == Filter.SPREAD_FIELD);
    }

    private Failure noFit(Map<Filter, Integer> rejections) {
        String counts = rejections.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey().summary())
                .collect(Collectors.joining(", "));
        return new Failure(
                Decision.NO_CLUSTER_FIT,
                "0/" + fleet.sites().size() + " clusters are available: "
                        + (counts.isEmpty() ? "none has joined" : counts));
    }
}
