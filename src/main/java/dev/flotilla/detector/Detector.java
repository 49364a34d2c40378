package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceSelector;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.detector.Verdict.Outcome;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Index;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.scheduler.Scheduler;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps each template's claim and binding as {@link Detection} and {@link BindingFactory} decide. */
public final class Detector {
    private final Hub hub;
    private final Scheduler scheduler;
    private final Detection detection;
    private final BindingFactory bindings;
    private final WorkQueue<ObjectId> queue;
    private final WorkQueue<Gvk> catchUps;
    private final Index<Binding, String, Key> parentsByReference;
    private final WaitingList waitingList;

    public Detector(Hub hub, Interpreter interpreter, Scheduler scheduler) {
        this.hub = hub;
        this.scheduler = scheduler;
        var policies = new PolicyIndex();
        hub.policies().indexWith(change -> {
            if (change.after() == null) {
                policies.remove(change.latest().key());
            } else {
                policies.put(change.latest());
            }
        });
        detection = new Detection(
                hub.scope(), policies, key -> hub.overrides().find(key).isPresent());
        bindings = new BindingFactory(
                interpreter,
                name -> hub.templates().find(ObjectId.of(Kinds.PRIORITY_CLASS.gvk(), Key.clusterScoped(name))));
        queue = hub.dispatcher().queue("detector", this::reconcile);
        catchUps = hub.dispatcher().queue("catch-up", this::hurryMissed);
        hub.templates().onSync(kind -> catchUps.add(kind, Lane.CATCH_UP));
        parentsByReference = hub.bindings().index(Dependencies::termsOf);
        Index<Unstructured, Key, ObjectId> claimed = hub.templates()
                .index(template -> Claim.on(template.metadata()).map(Claim::policy).stream()
                        .toList());
        waitingList = new WaitingList(hub, detection);
        new DetectorTriggers(hub, queue, claimed).install();
        new PolicyController(hub, claimed).install();
    }

    public Detection detection() {
        return detection;
    }

    public WaitingList waitingList() {
        return waitingList;
    }

    /** Looks at every template of a kind again, because what the kind means has changed. */
    public void reinterpret(Gvk kind) {
        hub.templates().cached(kind).forEach(template -> queue.add(template.id(), Lane.BACKLOG));
    }

    /** Has the templates that were written while no process led overtake those that only need a check. */
    public void catchUp() {
        hub.templates().kinds().forEach(served -> catchUps.add(served.type().gvk(), Lane.CATCH_UP));
    }

    private void hurryMissed(Gvk kind) {
        // The newest are the likeliest, and start on their way while the rest are looked at.
        hub.templates().cached(kind).stream()
                .sorted(Comparator.comparingLong(
                        template -> -Versions.parse(template.metadata().resourceVersion())))
                .filter(this::looksMissed)
                .forEach(template -> queue.add(template.id(), Lane.CATCH_UP));
    }

    /** Only a guess at what is urgent: every template is checked in the end. */
    private boolean looksMissed(Unstructured template) {
        return hub.bindingOf(template.id())
                .map(binding -> !binding.metadata()
                        .annotation(Annotations.TEMPLATE_DIGEST)
                        .equals(template.digest()))
                .orElseGet(() -> detection.verdict(template).holder() != null);
    }

    private void reconcile(ObjectId id) {
        // A template that is not cached yet announces itself when it is.
        Unstructured template = hub.templates().peek(id).orElse(null);
        if (template == null) {
            return;
        }
        Binding existing = hub.bindingOf(id).orElse(null);
        if (existing != null && isLeftOver(existing, template)) {
            // Its deletion wakes this template again.
            if (!existing.metadata().terminating()) {
                hub.events()
                        .warning(
                                Subject.of(template),
                                "ApplyPolicyFailed",
                                "waiting for the binding of a deleted predecessor to be collected");
            }
            return;
        }
        Detection.Result detected = detection.decide(template, existing);
        confirmRelease(template, detected.verdict());
        Unstructured marked = hub.templates()
                .store(id.gvk())
                .updateMetadata(template, detected.template().metadata());
        if (detected.verdict().outcome() == Outcome.PREEMPTED) {
            hub.events()
                    .normal(
                            Subject.of(marked),
                            "PreemptPolicySucceed",
                            "taken over by " + detected.verdict().holder());
        }
        try {
            bind(new Detection.Result(detected.verdict(), detected.activation(), marked), existing);
        } catch (BindingFactory.Refused refused) {
            hub.events().warning(Subject.of(marked), refused.reason(), refused.getMessage());
            throw refused;
        } catch (ApiException failure) {
            if (!failure.conflict() && !failure.serverTrouble()) {
                hub.events().warning(Subject.of(marked), "ApplyPolicyFailed", failure.getMessage());
            }
            throw failure;
        }
    }

    private static boolean isLeftOver(Binding binding, Unstructured template) {
        // One with no owner was orphaned on purpose and will never be collected, so the new template adopts it.
        boolean predecessors =
                !binding.spec().resource().uid().equals(template.metadata().uid())
                        && !binding.metadata().ownerReferences().isEmpty();
        return predecessors || binding.metadata().terminating();
    }

    /** A claim that another leader wrote may be ahead of our cache of policies, and claims are sticky. */
    private void confirmRelease(Unstructured template, Verdict verdict) {
        if (verdict.outcome() == Outcome.KEPT
                || verdict.outcome() == Outcome.PREEMPTED
                || verdict.outcome() == Outcome.OUT_OF_SCOPE) {
            return;
        }
        Claim.on(template.metadata())
                .flatMap(claim -> hub.policies().live(claim.policy()))
                .filter(policy -> !policy.metadata().terminating() && PolicyIndex.specificity(policy, template) > 0)
                .ifPresent(policy -> {
                    throw new NotReadyException(policy + " is newer on the hub than in the cache");
                });
    }

    private void bind(Detection.Result detected, @Nullable Binding existing) {
        Unstructured template = detected.template();
        Dependencies.Needs needs = needs(template, existing);
        Binding current = existing == null
                ? null
                : hub.bindingStatus()
                        .view(existing.key())
                        .map(view -> existing.withStatus(view.status()))
                        .orElse(existing);
        Optional<Binding> wanted = bindings.decide(
                detected,
                current,
                needs,
                name -> hub.bindings()
                        .find(new Key(template.key().namespace(), name))
                        .filter(other -> !other.templateId()
                                .identity()
                                .equals(template.id().identity()))
                        .isPresent());
        if (wanted.isEmpty()) {
            return;
        }
        if (!wanted.get().equals(current)) {
            Binding next = current == null ? withRunningCopies(wanted.get()) : wanted.get();
            announce(detected, current, scheduler.write(current, next), needs);
        }
        if (wanted.get().spec().placement() == null && !needs.disagreements().isEmpty()) {
            hub.bindingOf(template.id())
                    .ifPresent(binding -> hub.events()
                            .warning(
                                    Subject.of(binding),
                                    "DependencyPolicyConflict",
                                    "the workloads that need " + template + " disagree on "
                                            + String.join(" and ", needs.disagreements())));
        }
    }

    /**
     * A binding that was deleted by accident starts again from where its Works are. Placed from scratch, it would pass
     * over a cluster that is down or tainted, and so delete the copy that runs there.
     */
    private Binding withRunningCopies(Binding fresh) {
        if (fresh.spec().placement() == null) {
            return fresh;
        }
        var running = new TreeMap<String, TargetCluster>();
        for (Work work : hub.worksOf(fresh.key())) {
            if (work.templateUid().equals(fresh.spec().resource().uid())) {
                String share = work.metadata().annotation(Annotations.SHARE);
                running.put(
                        work.cluster(),
                        new TargetCluster(work.cluster(), share.matches("[0-9]{1,9}") ? Integer.parseInt(share) : 0));
            }
        }
        return fresh.withSpec(fresh.spec().withClusters(List.copyOf(running.values())));
    }

    private Dependencies.Needs needs(Unstructured template, @Nullable Binding existing) {
        List<Binding> candidates = hub.scope().includes(template)
                ? Dependencies.termsOf(template.id()).stream()
                        .flatMap(term -> hub.bindings().peek(parentsByReference.get(term)).stream())
                        .toList()
                : List.of();
        return Dependencies.needs(
                template,
                candidates,
                existing,
                parent -> hub.worksOf(parent).stream().map(Work::cluster).collect(Collectors.toSet()),
                parent -> hub.bindings()
                        .find(parent)
                        .filter(binding -> !binding.metadata().terminating())
                        .isPresent());
    }

    private void announce(
            Detection.Result detected, @Nullable Binding before, Binding after, Dependencies.Needs needs) {
        Events events = hub.events();
        Subject template = Subject.of(detected.template());
        BindingSpec old = before == null ? BindingSpec.of(after.spec().resource()) : before.spec();
        if (detected.activation() == Verdict.Activation.NOW) {
            events.normal(
                    template,
                    "ApplyPolicySucceed",
                    "placed by " + detected.verdict().holder());
        }
        if (old.replicas() != after.spec().replicas()) {
            events.normal(
                    template, "GetReplicasSucceed", "asks for " + after.spec().replicas() + " replicas");
        }
        if (!old.components().equals(after.spec().components())) {
            events.normal(
                    template,
                    "GetComponentsSucceed",
                    "has " + after.spec().components().size() + " components");
        }
        List<ResourceSelector> references = Dependencies.of(after);
        if (!references.equals(before == null ? List.of() : Dependencies.of(before))) {
            events.normal(template, "GetDependenciesSucceed", "refers to " + references.size() + " other objects");
        }
        for (Binding parent : needs.parents()) {
            if (after.spec().requiredBy().stream()
                    .anyMatch(entry -> entry.key().equals(parent.key())
                            && !old.requiredBy().contains(entry))) {
                events.normal(
                        Subject.of(parent),
                        "SyncScheduleResultToDependenciesSucceed",
                        detected.template() + " follows it");
            }
        }
    }
}
