package dev.flotilla.kube.runtime;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which groups have a task inside their exclusive part, and which tasks wait to get in. Not thread-safe. */
final class Turns {
    /** Ends a run that found its group taken. */
    static final class Taken extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final String group;

        Taken(String group) {
            super(group, null, false, false);
            this.group = group;
        }

        String group() {
            return group;
        }
    }

    private final Set<String> taken = new HashSet<>();
    private final Map<String, Map<Run, Runnable>> waiting = new HashMap<>();

    void take(String group) {
        if (!taken.add(group)) {
            throw new Taken(group);
        }
    }

    void release(String group) {
        taken.remove(group);
    }

    /** Joins the line once, however often that run is repeated meanwhile. */
    void await(String group, Run run, Runnable resume) {
        waiting.computeIfAbsent(group, ignored -> new LinkedHashMap<>()).putIfAbsent(run, resume);
    }

    /** Takes the first out of the line, if the group is free. */
    Optional<Runnable> next(String group) {
        Map<Run, Runnable> line = waiting.get(group);
        if (line == null || taken.contains(group)) {
            return Optional.empty();
        }
        Runnable first = line.remove(line.keySet().iterator().next());
        if (line.isEmpty()) {
            waiting.remove(group);
        }
        return Optional.ofNullable(first);
    }
}
