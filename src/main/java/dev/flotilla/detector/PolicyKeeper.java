package dev.flotilla.detector;

import dev.flotilla.api.Claim;
import dev.flotilla.api.Document;
import dev.flotilla.api.Key;
import dev.flotilla.api.Marks;
import dev.flotilla.api.Meta;
import dev.flotilla.api.ObjectId;
import dev.flotilla.api.Policy;
import dev.flotilla.api.Validation;
import dev.flotilla.kube.Events.Subject;
import dev.flotilla.kube.Hub;
import dev.flotilla.kube.Index;
import dev.flotilla.kube.Lane;
import dev.flotilla.kube.WorkQueue;
import java.util.List;
import java.util.stream.Stream;

/** Gives each policy its permanent id and finalizer, lets it go once its claims are released, and reports its faults. */
final class PolicyKeeper {
    private final Hub hub;
    private final Index<Document, Key, ObjectId> claimed;
    private final WorkQueue<Key> queue;

    PolicyKeeper(Hub hub, Index<Document, Key, ObjectId> claimed) {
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
        return policy.key().namespaced() ? Marks.POLICY_FINALIZER : Marks.CLUSTER_POLICY_FINALIZER;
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
