package dev.flotilla.detector;

import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.validation.Validation;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import java.util.stream.Stream;

/** Gives each policy its permanent id and finalizer, lets it go once its claims are released, and reports its faults. */
public final class PolicyController implements Controller {
    private final Store<Policy> policies;
    private final Templates templates;
    private final Claims claims;
    private final Events events;

    private final WorkQueue<Key> queue;

    public PolicyController(
            Store<Policy> policies, Templates templates, Claims claims, Events events, Dispatcher dispatcher) {
        this.policies = policies;
        this.templates = templates;
        this.claims = claims;
        this.events = events;

        this.queue = dispatcher.queue("policy", this::reconcile);
    }

    @Override
    public void watch() {
        // No claim waits for this, so it need not compete with delivery.
        policies.onChange(change -> {
            if (change.affects(policy -> List.of(policy.metadata().uid(), policy.spec())) || !isKept(change.latest())) {
                queue.add(
                        change.latest().key(),
                        change.lane().atMost(change.latest().metadata().terminating() ? Lane.STATUS : Lane.RECORDS));
            }
        });
        templates.onChange(change -> Stream.ofNullable(change.before())
                .flatMap(before -> Claim.on(before.metadata()).stream())
                .flatMap(claim -> policies.peek(claim.policy()).stream())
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

    private void reconcile(Key key, Run run) {
        policies.find(key).ifPresent(policy -> {
            Meta meta = policy.metadata();
            if (!meta.terminating()) {
                Validation.problems(policy)
                        .forEach(
                                problem -> events.warning(Subject.of(policy.type(), policy), "InvalidPolicy", problem));
                meta = kept(policy);
            } else if (claims.of(key).stream().allMatch(id -> templates.peek(id).isEmpty())) {
                meta = meta.withoutFinalizer(finalizerOf(policy));
            }
            policies.updateMetadata(policy, meta, run);
        });
    }
}
