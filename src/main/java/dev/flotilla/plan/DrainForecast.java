package dev.flotilla.plan;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Binding;
import dev.flotilla.fate.Fate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What a drain would do to the workloads in a cluster.
 *
 * @param move those that another cluster takes up
 * @param stay those that cannot leave, or need not
 * @param go those that lose this copy and get no other
 */
public record DrainForecast(List<Item> move, List<Item> stay, List<Item> go) {

    /** {@code replicas} are those that it has in the cluster now. */
    public record Item(ObjectId template, int replicas, String detail) {}

    static DrainForecast of(Plan before, Plan after, String cluster) {
        var forecast = new DrainForecast(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Outcome outcome : before.outcomes()) {
            Binding binding = outcome.binding();
            if (binding != null && binding.spec().holders().contains(cluster)) {
                forecast.add(
                        binding,
                        after.delivery(after.outcome(outcome.template().id()).orElseThrow()),
                        cluster);
            }
        }
        return forecast;
    }

    private void add(Binding earlier, Delivery later, String cluster) {
        Outcome outcome = later.outcome();
        Map<String, Integer> shares = earlier.spec().shares();
        Function<String, Item> item =
                detail -> new Item(outcome.template().id(), shares.getOrDefault(cluster, 0), detail);
        List<String> others =
                later.holders().stream().filter(name -> !name.equals(cluster)).toList();
        List<String> gains = others.stream()
                .filter(name ->
                        !earlier.spec().holders().contains(name) || outcome.share(name) > shares.getOrDefault(name, 0))
                .map(name -> name
                        + (outcome.share(name) > 0
                                ? " (+" + (outcome.share(name) - shares.getOrDefault(name, 0)) + ")"
                                : ""))
                .toList();
        Fate fate = later.fates().get(cluster);
        if (fate != null && !fate.leaves() && (gains.isEmpty() || !fate.isHeldFor(Fate.Reason.PARKED))) {
            stay.add(item.apply(whyItStays(outcome, fate, cluster)));
        } else if (!gains.isEmpty()) {
            move.add(item.apply("to " + String.join(", ", gains)
                    + (later.emptyDisks().isEmpty() ? "" : "; " + later.emptyDisks())));
        } else {
            go.add(item.apply(
                    others.isEmpty()
                            ? "it has no other copy"
                            : "its copies in " + String.join(", ", others) + " remain"));
        }
    }

    private static String whyItStays(Outcome outcome, Fate fate, String cluster) {
        if (!outcome.blocked().isEmpty()) {
            return outcome.blocked();
        }
        if (fate instanceof Fate.Hold) {
            return "the copy " + fate.describe();
        }
        Binding binding = outcome.binding();
        return binding != null && binding.spec().target(cluster).isPresent()
                ? "it tolerates the drain's taint"
                : "a workload that stays needs it";
    }
}
