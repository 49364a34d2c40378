package dev.flotilla.gateway;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts the requests under way, streams included, and refuses one too many. Only for the gateway's event loop. */
final class Slots {
    static final int IN_ALL = 2000;
    static final int FOR_EACH_SERVER = 1000;
    static final int FOR_EACH_USER = 250;

    private final Map<String, Integer> taken = new HashMap<>();

    /** What one request holds. */
    final class Lease {
        private final List<String> held = new ArrayList<>();

        void enter() {
            take("the gateway", IN_ALL);
        }

        void enter(String user, Target target) {
            take("the user \"" + user + "\"", FOR_EACH_USER);
            take(target.isHub() ? "the hub" : "the cluster " + target.cluster(), FOR_EACH_SERVER);
        }

        void release() {
            held.forEach(holder -> taken.computeIfPresent(holder, (ignored, count) -> count == 1 ? null : count - 1));
            held.clear();
        }

        private void take(String holder, int limit) {
            if (taken.getOrDefault(holder, 0) >= limit) {
                throw new Refusal(
                        Refusal.Reason.TOO_MANY_REQUESTS,
                        holder + " has " + limit + " requests and streams open, which is the limit");
            }
            taken.merge(holder, 1, Integer::sum);
            held.add(holder);
        }
    }

    Lease lease() {
        return new Lease();
    }
}
