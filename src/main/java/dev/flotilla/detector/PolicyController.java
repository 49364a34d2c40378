package dev.flotilla.detector;

import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.validation.Validation;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.stream.Stream;

/** Gives each policy its permanent id and finalizer, lets it go once its claims are released, and reports its faults. */
final class PolicyController {
    private final Hub hub;
    private final Index<Unstructured, Key, ObjectId> claimed;
    private final WorkQueue<Key> queue;

    PolicyController(Hub hub, Index<Unstructured, Key, ObjectId> claimed) {
        this.hub = hub;
        this.claimed = claimed;
        this.queue = hub.dispatcher().queue("policy", this::reconcile);
    }

    void install() {
        // No claim waits for this, so it need not compete with delivery.
        hub.policies().onChange(change -> {
            if (change.affects(policy -> List.of(policy.metadata().uid(), policy.spec())) || !isKept(change.latest())) {
                queue.add(
                        change.latest().key(),
                        change.lane().atMost(change.latest().metadata().terminating() ? Lane.STATUS : Lane.RECORDS));
            }
        });
        hub.templates()
                .onChange(change -> Stream.ofNullable(change.before())
                        .flatMap(before -> Claim.on(before.metadata()).stream())
                        .flatMap(claim -> hub.policies().peek(claim.policy()).stream())
                        .filter(policy -> policy.metadata().terminating())
                        .forEach(policy -> queue.add(policy.key(), Lane.STATUS)));
    }

    private static boolean isKept(Policy policy) {
        return !policy.metadata().terminating() && kept(policy).equals(policy.metadata());
    }

    private static Meta kept(Policy policy) {
        return policy.metadata()
                .withLabel(policy.idLabel(), policy.permanentId())
                .withFinalizer(finalizerOf(policy));
    }

    private static String finalizerOf(Policy policy) {
        return policy.key().namespaced() ? Finalizers.POLICY : Finalizers.CLUSTER_POLICY;
    }

    private void reconcile(Key key) {
        hub.policies().find(key).ifPresent(policy -> {
            Meta meta = policy.metadata();
            if (!meta.terminating()) {
                Validation.problems(policy)
                        .forEach(problem ->
                                hub.events().warning(Subject.of(policy.type(), policy), "InvalidPolicy", problem));
                meta = kept(policy);
            } else if (claimed.get(key).stream()
                    .allMatch(id -> hub.templates().peek(id).isEmpty())) {
                meta = meta.withoutFinalizer(finalizerOf(policy));
            }
            hub.policies().updateMetadata(policy, meta);
        });
    }
}
