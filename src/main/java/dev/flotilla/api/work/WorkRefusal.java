package dev.flotilla.api.work;

import dev.flotilla.api.core.Condition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Why some of a binding's Works cannot be written, as its condition WorkTooLarge or WorkRefused has it.
 *
 * @param why that of the first cluster
 */
public record WorkRefusal(boolean tooLarge, List<String> clusters, String why) {
    private static final Pattern MESSAGE =
            Pattern.compile("The Work for ([-a-z0-9, ]+) cannot be written: (.*?)\\.?", Pattern.DOTALL);

    /** For at least one cluster. */
    public static WorkRefusal of(boolean tooLarge, SortedMap<String, String> whyByCluster) {
        return new WorkRefusal(
                tooLarge,
                List.copyOf(whyByCluster.keySet()),
                whyByCluster.values().iterator().next());
    }

    public static List<WorkRefusal> on(Binding binding) {
        var refusals = new ArrayList<WorkRefusal>(0);
        for (Condition condition : binding.status().conditions()) {
            boolean tooLarge = condition.type().equals(BindingStatus.WORK_TOO_LARGE);
            if (tooLarge || condition.type().equals(BindingStatus.WORK_REFUSED)) {
                Matcher parts = MESSAGE.matcher(condition.message());
                refusals.add(
                        parts.matches()
                                ? new WorkRefusal(
                                        tooLarge, List.of(parts.group(1).split(", ", -1)), parts.group(2))
                                : new WorkRefusal(
                                        tooLarge, List.copyOf(binding.spec().deliveredTo()), condition.message()));
            }
        }
        return refusals;
    }

    public Condition toCondition(Instant now) {
        return Condition.of(
                tooLarge ? BindingStatus.WORK_TOO_LARGE : BindingStatus.WORK_REFUSED,
                true,
                tooLarge ? "SizeLimitExceeded" : "SyncWorkFailed",
                "The Work for " + String.join(", ", clusters) + " cannot be written: " + why + ".",
                now);
    }

    /** As a clause that says what the members are left with. */
    public String describe(Predicate<String> hasCopy) {
        List<String> older = clusters.stream().filter(hasCopy).toList();
        String left = older.isEmpty()
                ? "nothing is delivered there"
                : older.equals(clusters)
                        ? "older content runs there"
                        : "older content runs in " + String.join(", ", older);
        return "its Work for " + String.join(", ", clusters) + " cannot be written, so " + left + ": " + why;
    }
}
