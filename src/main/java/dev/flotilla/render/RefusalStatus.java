package dev.flotilla.render;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.api.work.WorkRefusal;
import dev.flotilla.kube.hub.Bindings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Says on a binding what keeps its Works from being written. One serves one reconcile. */
final class RefusalStatus {
    private final SortedMap<String, String> limits = new TreeMap<>();
    private final SortedMap<String, String> others = new TreeMap<>();

    /** Whether a write failed in a way that says nothing of the Work. */
    private boolean inDoubt;

    /** @param attempted empty if it could not be rendered */
    void note(String cluster, Optional<Work> attempted, RuntimeException failure) {
        String message = String.valueOf(failure.getMessage());
        if (!(failure instanceof ApiException refusal)) {
            (WorkSize.isOutgrown(message) ? limits : others).put(cluster, message);
            return;
        }
        Optional<String> limit = attempted.flatMap(work -> WorkSize.limitPassed(work, refusal));
        if (limit.isPresent()) {
            limits.put(cluster, "the hub refuses it: " + message + "; " + limit.get());
        } else if (refusal.conflict() || refusal.notFound() || refusal.serverTrouble()) {
            inDoubt = true;
        } else {
            others.put(cluster, "the hub refuses it: " + message);
        }
    }

    void report(Bindings bindings, Binding binding, Instant now) {
        List<Condition> recorded =
                bindings.status().view(binding.key()).orElse(binding).status().conditions();
        for (boolean tooLarge : List.of(true, false)) {
            String type = tooLarge ? BindingStatus.WORK_TOO_LARGE : BindingStatus.WORK_REFUSED;
            SortedMap<String, String> found = tooLarge ? limits : others;
            if (!found.isEmpty()) {
                bindings.report(
                        binding,
                        type,
                        Optional.of(WorkRefusal.of(tooLarge, found).toCondition(now)));
            } else if (!inDoubt && Condition.holds(recorded, type)) {
                bindings.report(binding, type, Optional.empty());
            }
        }
    }
}
