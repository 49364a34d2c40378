package dev.flotilla.feature.failover;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Listing;
import dev.flotilla.api.work.Binding;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Words the condition {@code EvictionBlocked}, and reads its clusters back: nothing else on the hub names them. */
public final class Obstacles {
    static final String NO_REPLACEMENT = "The old copies stay, because no replacement could be placed.";

    /** A condition's message is cut short, and the cause comes last. */
    private static final int MOST_NAMED = 20;

    private static final Pattern NAMES = Pattern.compile("The copy in (.+?)( and \\d+ more)? stays, because ");

    private Obstacles() {}

    /** Why those evictions cannot start. */
    static String toStarting(List<Evictions.Cause> due, String why) {
        String named = Listing.NAMES.counted(due, MOST_NAMED, Evictions.Cause::cluster);
        return "The copy in " + named + " stays, because " + why;
    }

    /** Which clusters the workload cannot leave. Evictions from others may be under way, or not due. */
    public static Predicate<Cluster> concerned(String message, Binding binding) {
        if (message.equals(NO_REPLACEMENT)) {
            return cluster -> binding.spec().evictionFrom(cluster.name()).isPresent();
        }
        Matcher names = NAMES.matcher(message);
        if (!names.lookingAt()) {
            return cluster -> false;
        }
        List<String> named = List.of(names.group(1).split(", ", -1));
        boolean namesAll = names.group(2) == null;
        return cluster -> binding.spec().target(cluster.name()).isPresent()
                && (named.contains(cluster.name()) || (!namesAll && Evictions.threatens(binding, cluster)));
    }
}
