package dev.flotilla.feature.failover;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.work.Binding;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Words the condition {@code EvictionBlocked}, and reads its clusters back: nothing else on the hub names them. */
public final class Obstacles {
    static final String NO_REPLACEMENT = "The old copies stay, because no replacement could be placed.";

    /** A condition's message is cut short, and the cause comes last. */
    private static final int MOST_NAMED = 20;

    private static final Pattern NAMES = Pattern.compile("The copy in (.+?)( and \\d+ more)? stays, because ");

    private Obstacles() {}

    /** Why those evictions cannot start. */
    static String toStarting(List<Evictions.Cause> due, String why) {
        String named =
                due.stream().limit(MOST_NAMED).map(Evictions.Cause::cluster).collect(Collectors.joining(", "));
        String others = due.size() > MOST_NAMED ? " and " + (due.size() - MOST_NAMED) + " more" : "";
        return "The copy in " + named + others + " stays, because " + why;
    }

    /** Whether it is this cluster that the workload cannot leave. Evictions from others may be under way, or not due. */
    public static boolean concerns(String message, Binding binding, Cluster cluster) {
        if (message.equals(NO_REPLACEMENT)) {
            return binding.spec().evictionFrom(cluster.name()).isPresent();
        }
        Matcher names = NAMES.matcher(message);
        if (binding.spec().target(cluster.name()).isEmpty() || !names.lookingAt()) {
            return false;
        }
        boolean namesAll = names.group(2) == null;
        return List.of(names.group(1).split(", ", -1)).contains(cluster.name())
                || (!namesAll && Evictions.threatens(binding, cluster));
    }
}
