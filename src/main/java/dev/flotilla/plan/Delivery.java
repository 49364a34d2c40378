package dev.flotilla.plan;

import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.fate.Fate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Collectors;

/** What becomes of one planned template in each cluster that has a copy of it or is to get one.
 *
 * @param data the clusters that hold data of it
 */
public record Delivery(Outcome outcome, SortedMap<String, Fate> fates, SortedSet<String> data) {
    private static final Set<Fate.Reason> STUCK = Set.of(
            Fate.Reason.RENDER_FAILED,
            Fate.Reason.IN_USE,
            Fate.Reason.PROTECTED,
            Fate.Reason.BRAKED,
            Fate.Reason.AWAITS_PURGE,
            Fate.Reason.JOB_RUNS_UNKNOWN);

    /** Says where it will start on an empty disk although it has data elsewhere; empty if nowhere. */
    public String emptyDisks() {
        String empty = outcome.binding() == null || data.isEmpty()
                ? ""
                : outcome.binding().spec().clusters().stream()
                        .map(TargetCluster::name)
                        .filter(name -> !data.contains(name))
                        .collect(Collectors.joining(", "));
        return empty.isEmpty()
                ? ""
                : "it starts on an empty disk in " + empty + "; its data is in " + String.join(", ", data);
    }

    /** The clusters that keep or get a copy, in name order. Those in which it is held are among them. */
    public List<String> holders() {
        return fates.entrySet().stream()
                .filter(each -> each.getValue().hasCopy())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Everything that keeps the template from being delivered as asked; empty if nothing does. */
    public List<String> problems() {
        var problems = new ArrayList<String>();
        if (!outcome.obstacle().isEmpty()) {
            problems.add(outcome.obstacle());
        }
        var held = new LinkedHashMap<Fate.Hold, List<String>>();
        fates.forEach((cluster, fate) -> {
            if (fate instanceof Fate.Hold hold
                    && STUCK.contains(hold.reason())
                    && (outcome.refusal().isEmpty() || !hold.detail().equals(outcome.refusal()))) {
                held.computeIfAbsent(hold, ignored -> new ArrayList<>()).add(cluster);
            }
        });
        held.forEach((hold, clusters) -> problems.add(
                hold.reason() == Fate.Reason.RENDER_FAILED
                        ? "held back in " + String.join(", ", clusters) + ": " + hold.detail()
                        : "the copy in " + String.join(", ", clusters) + " " + hold.describe()));
        return problems;
    }
}
