package dev.flotilla.scheduler;

import dev.flotilla.matching.Shares;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Assigns replicas to the selected clusters, and keeps the figures that show how. */
final class Division {
    /** One use of Webster's method. */
    private record Round(int count, Map<String, Long> weights, String basis, boolean added) {}

    private final Request request;
    private final Map<String, Integer> shares;
    private final List<Round> rounds = new ArrayList<>();
    private final Set<String> withData;
    private final boolean complete;

    Division(Request request, List<Candidate> selected) {
        this.request = request;
        this.shares = new HashMap<>(2 * selected.size());
        selected.forEach(candidate -> shares.put(candidate.name(), 0));
        this.withData = selected.stream()
                .filter(Candidate::hasData)
                .map(Candidate::name)
                .collect(Collectors.toSet());
        int replicas = request.spec().replicas();
        boolean overflows =
                request.strategy().followsCapacity() && selected.stream().anyMatch(each -> each.tier() > 0);
        this.complete = overflows ? assignByTier(selected, replicas) : assign(selected, replicas);
    }

    /** False if the clusters lack room, in which case the shares mean nothing. */
    boolean complete() {
        return complete;
    }

    /** For every selected cluster. */
    Map<String, Integer> shares() {
        return shares;
    }

    /** The arithmetic behind a selected cluster's share. */
    String describe(Candidate candidate) {
        Strategy strategy = request.strategy();
        if (strategy == Strategy.WHOLE) {
            return "it gets the whole object, which has no replicas to share out";
        }
        if (strategy == Strategy.DUPLICATED) {
            return "every selected cluster gets all " + request.spec().replicas() + " replicas";
        }
        int share = shares.getOrDefault(candidate.name(), 0);
        String tier = candidate.tier() == 0 ? "" : "overflow group " + candidate.tier() + ": ";
        for (Round round : rounds) {
            Long weight = round.weights().get(candidate.name());
            if (weight != null) {
                BigInteger total = round.weights().values().stream()
                        .map(BigInteger::valueOf)
                        .reduce(BigInteger.ZERO, BigInteger::add);
                int kept = round.added() ? candidate.held() : 0;
                String quota = String.format(
                        Locale.ROOT, "%.2f", (double) round.count() * weight / Math.max(1, total.doubleValue()));
                return tier + round.count() + " replicas x " + weight + "/" + total + " (" + round.basis() + ") = "
                        + quota + ", rounded to " + (share - kept)
                        + (kept > 0 ? ", added to the " + kept + " it had" : "");
            }
        }
        return tier
                + (share > 0
                        ? "it keeps the " + share + " it has"
                        : "it is not needed: the others hold all the replicas");
    }

    /** Fills each overflow tier before the next gets anything. */
    private boolean assignByTier(List<Candidate> selected, int replicas) {
        Map<Integer, List<Candidate>> tiers =
                selected.stream().collect(Collectors.groupingBy(Candidate::tier, TreeMap::new, Collectors.toList()));
        int left = replicas;
        for (List<Candidate> tier : tiers.values()) {
            int count = (int) Math.min(left, Candidate.room(tier));
            if (count > 0 && assign(tier, count)) {
                left -= count;
            }
        }
        return left == 0;
    }

    private boolean assign(List<Candidate> clusters, int count) {
        return switch (request.strategy()) {
            case WHOLE -> true;
            case DUPLICATED -> {
                clusters.forEach(candidate -> shares.put(candidate.name(), count));
                yield true;
            }
            case STATIC_WEIGHT -> {
                apportion(new Round(count, staticWeights(clusters), "static weight", false));
                yield true;
            }
            case DYNAMIC_WEIGHT, AGGREGATED -> assignByCapacity(clusters, count);
        };
    }

    private Map<String, Long> staticWeights(List<Candidate> clusters) {
        var weights = new HashMap<String, Long>(2 * clusters.size());
        clusters.forEach(candidate -> weights.put(candidate.name(), candidate.weight()));
        if (weights.values().stream().allMatch(weight -> weight == 0)) {
            weights.replaceAll((name, weight) -> 1L);
        }
        return weights;
    }

    /** Moves as little as it can: growth is added to what is there, and shrinking follows the current shares. */
    private boolean assignByCapacity(List<Candidate> clusters, int count) {
        if (request.fresh()) {
            return share(clusters, count, Candidate::room, "room", false);
        }
        long held = clusters.stream().mapToLong(Candidate::held).sum();
        if (held > count) {
            Map<String, Candidate> byName = clusters.stream().collect(Collectors.toMap(Candidate::name, each -> each));
            List<Candidate> holders = request.current().keySet().stream()
                    .map(byName::get)
                    .filter(Objects::nonNull)
                    .toList();
            return share(holders, count, Candidate::held, "current replicas", false);
        }
        clusters.forEach(candidate -> shares.put(candidate.name(), candidate.held()));
        List<Candidate> homes = clusters.stream().filter(Candidate::hasData).toList();
        if (held == 0 && count > 0 && Candidate.room(homes) >= count) {
            return share(homes, count, Candidate::free, "free replicas beside its data", true);
        }
        return held == count || share(clusters, (int) (count - held), Candidate::free, "free replicas", true);
    }

    private boolean share(
            List<Candidate> clusters, int count, ToLongFunction<Candidate> weight, String basis, boolean added) {
        boolean aggregated = request.strategy() == Strategy.AGGREGATED;
        var ordered = new ArrayList<>(clusters);
        if (aggregated) {
            ordered.sort(Comparator.comparingInt((Candidate candidate) -> added && candidate.held() > 0 ? 0 : 1)
                    .thenComparingLong(candidate -> -weight.applyAsLong(candidate)));
        }
        var weights = new HashMap<String, Long>(2 * clusters.size());
        long total = 0;
        for (Candidate candidate : ordered) {
            if (aggregated && total >= count) {
                break;
            }
            weights.put(candidate.name(), weight.applyAsLong(candidate));
            total += weight.applyAsLong(candidate);
        }
        if (total < count) {
            return false;
        }
        apportion(new Round(count, weights, basis, added));
        return true;
    }

    private void apportion(Round round) {
        rounds.add(round);
        Shares.apportion(
                        round.count(),
                        round.weights(),
                        request.spec().resource().uid(),
                        withData)
                .forEach((name, share) -> shares.merge(name, share, Integer::sum));
    }
}
