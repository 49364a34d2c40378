package dev.flotilla.feature.failback;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.Notes;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.TargetCluster;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * A move under way, as its binding records it.
 *
 * @param gaining the clusters whose shares grew
 * @param from the shares before
 * @param term the affinity term before
 * @param placement a digest of the placement that it follows
 * @param relief whether it is of replicas that could not be scheduled, and not a failback
 */
record Return(
        List<String> gaining,
        Instant deadline,
        List<TargetCluster> from,
        String term,
        String placement,
        boolean relief) {
    Return {
        Objects.requireNonNull(deadline);
    }

    static Return leaving(Binding binding, List<String> gaining, Instant deadline, Purpose purpose) {
        BindingSpec spec = binding.spec();
        return new Return(
                gaining,
                deadline,
                spec.clusters(),
                binding.status().schedulerObservingAffinityName(),
                digestOf(spec),
                purpose == Purpose.RELIEF);
    }

    Purpose purpose() {
        return relief ? Purpose.RELIEF : Purpose.FAILBACK;
    }

    static Optional<Return> on(Binding binding) {
        return Notes.read(binding.metadata().annotation(Annotations.RETURNING), Return.class);
    }

    static Binding erasedFrom(Binding binding) {
        return binding.withMetadata(binding.metadata().withAnnotation(Annotations.RETURNING, ""));
    }

    Binding storedIn(Binding binding) {
        return binding.withMetadata(binding.metadata().withAnnotation(Annotations.RETURNING, Json.text(this)));
    }

    /** Whether a user has since asked for another placement, which makes the move theirs. */
    boolean isOverruled(Binding binding) {
        return !placement.equals(digestOf(binding.spec())) || !binding.oursToSchedule();
    }

    String destination() {
        return String.join(", ", gaining);
    }

    private static String digestOf(BindingSpec spec) {
        return Json.digest(Json.tree(Objects.requireNonNullElse(spec.placement(), Placement.ANYWHERE)));
    }
}
