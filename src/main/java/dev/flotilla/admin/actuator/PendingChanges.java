package dev.flotilla.admin.actuator;

import dev.flotilla.api.core.ObjectId;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** When each template that is on its way to a member was changed. The oldest are forgotten first. */
final class PendingChanges {
    static final int MOST_CHANGES = 20_000;

    /** Past this, a delivery has more likely some other cause, such as a cluster that joined. */
    static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

    private record Pending(String digest, long nanos) {}

    private final Map<ObjectId, Pending> pending = new LinkedHashMap<>();

    synchronized void changed(ObjectId template, String digest, long nanos) {
        pending.remove(template);
        pending.put(template, new Pending(digest, nanos));
        if (pending.size() > MOST_CHANGES) {
            pending.remove(pending.keySet().iterator().next());
        }
    }

    synchronized void forget(ObjectId template) {
        pending.remove(template);
    }

    /** How long that version of the template took; empty unless this is its first delivery. */
    synchronized Optional<Duration> delivered(ObjectId template, String digest, long nanos) {
        Pending change = pending.get(template);
        if (change == null || !change.digest().equals(digest)) {
            return Optional.empty();
        }
        pending.remove(template);
        return Optional.of(Duration.ofNanos(nanos - change.nanos())).filter(wait -> wait.compareTo(LONGEST_WAIT) <= 0);
    }
}
