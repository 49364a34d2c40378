package dev.flotilla.api.policy;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import java.util.Optional;

/** A policy's mark on a template and its binding. */
public record Claim(Key policy, String id) {
    public static Claim of(Policy policy) {
        return new Claim(policy.key(), policy.permanentId());
    }

    /** A claim counts only if it is complete, and a PropagationPolicy's is read first. */
    public static Optional<Claim> on(Meta object) {
        var namespaced = new Claim(
                new Key(object.annotation(Annotations.POLICY_NAMESPACE), object.annotation(Annotations.POLICY_NAME)),
                object.label(Labels.POLICY_ID));
        if (namespaced.policy.namespaced() && namespaced.complete()) {
            return Optional.of(namespaced);
        }
        return Optional.of(new Claim(
                        Key.clusterScoped(object.annotation(Annotations.CLUSTER_POLICY_NAME)),
                        object.label(Labels.CLUSTER_POLICY_ID)))
                .filter(Claim::complete);
    }

    public static Meta erase(Meta object) {
        return object.withLabel(Labels.POLICY_ID, "")
                .withAnnotation(Annotations.POLICY_NAMESPACE, "")
                .withAnnotation(Annotations.POLICY_NAME, "")
                .withLabel(Labels.CLUSTER_POLICY_ID, "")
                .withAnnotation(Annotations.CLUSTER_POLICY_NAME, "");
    }

    /** The metadata with this claim and no other. */
    public Meta mark(Meta object) {
        Meta erased = erase(object);
        return policy.namespaced()
                ? erased.withLabel(Labels.POLICY_ID, id)
                        .withAnnotation(Annotations.POLICY_NAMESPACE, policy.namespace())
                        .withAnnotation(Annotations.POLICY_NAME, policy.name())
                : erased.withLabel(Labels.CLUSTER_POLICY_ID, id)
                        .withAnnotation(Annotations.CLUSTER_POLICY_NAME, policy.name());
    }

    private boolean complete() {
        return !id.isEmpty() && !policy.name().isEmpty();
    }
}
