package dev.flotilla.api;

import java.util.Optional;

/** A policy's mark on a template and its binding. */
public record Claim(Key policy, String id) {
    public static Claim of(Policy policy) {
        return new Claim(policy.key(), policy.permanentId());
    }

    /** A claim counts only if it is complete, and a PropagationPolicy's is read first. */
    public static Optional<Claim> on(Meta object) {
        var namespaced = new Claim(
                new Key(object.annotation(Marks.POLICY_NAMESPACE), object.annotation(Marks.POLICY_NAME)),
                object.label(Marks.POLICY_ID));
        if (namespaced.policy.namespaced() && namespaced.complete()) {
            return Optional.of(namespaced);
        }
        return Optional.of(new Claim(
                        Key.clusterScoped(object.annotation(Marks.CLUSTER_POLICY_NAME)),
                        object.label(Marks.CLUSTER_POLICY_ID)))
                .filter(Claim::complete);
    }

    public static Meta erase(Meta object) {
        return object.withLabel(Marks.POLICY_ID, "")
                .withAnnotation(Marks.POLICY_NAMESPACE, "")
                .withAnnotation(Marks.POLICY_NAME, "")
                .withLabel(Marks.CLUSTER_POLICY_ID, "")
                .withAnnotation(Marks.CLUSTER_POLICY_NAME, "");
    }

    /** The metadata with this claim and no other. */
    public Meta mark(Meta object) {
        Meta erased = erase(object);
        return policy.namespaced()
                ? erased.withLabel(Marks.POLICY_ID, id)
                        .withAnnotation(Marks.POLICY_NAMESPACE, policy.namespace())
                        .withAnnotation(Marks.POLICY_NAME, policy.name())
                : erased.withLabel(Marks.CLUSTER_POLICY_ID, id)
                        .withAnnotation(Marks.CLUSTER_POLICY_NAME, policy.name());
    }

    private boolean complete() {
        return !id.isEmpty() && !policy.name().isEmpty();
    }
}
