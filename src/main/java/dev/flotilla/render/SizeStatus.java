package dev.flotilla.render;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.hub.Bindings;
import java.time.Instant;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Says on a binding which limit keeps a Work from being written. One serves one reconcile. */
final class SizeStatus {
    private static final String AUTHOR = "render-size";

    private final SortedMap<String, String> limits = new TreeMap<>();

    /** Whether a write failed in a way that says nothing of its size. */
    private boolean inDoubt;

    /** @param attempted empty if it could not be rendered */
    void note(String cluster, Optional<Work> attempted, RuntimeException failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof ApiException refusal) {
            attempted
                    .flatMap(work -> WorkSize.limitPassed(work, refusal))
                    .ifPresent(limit -> limits.put(cluster, limit));
            inDoubt |= refusal.conflict() || refusal.serverTrouble();
        } else if (WorkSize.isOutgrown(message)) {
            limits.put(cluster, message);
        }
    }

    void report(Bindings bindings, Binding binding, Instant now) {
        if (limits.isEmpty() && inDoubt) {
            return;
        }
        UnaryOperator<Binding> change = stored -> stored.withStatus(stored.status()
                .withConditions(
                        limits.isEmpty()
                                ? Condition.without(stored.status().conditions(), BindingStatus.WORK_TOO_LARGE)
                                : condition(now).setIn(stored.status().conditions())));
        Binding current = bindings.status().view(binding.key()).orElse(binding);
        if (!change.apply(current).status().equals(current.status())) {
            bindings.status().submit(binding, AUTHOR, change);
        }
    }

    private Condition condition(Instant now) {
        String first = limits.firstKey();
        String others = limits.size() == 1 ? "" : " The same goes for " + (limits.size() - 1) + " more.";
        return Condition.of(
                BindingStatus.WORK_TOO_LARGE,
                true,
                "SizeLimitExceeded",
                "The Work for " + first + " cannot be written: " + limits.get(first) + "." + others,
                now);
    }
}
