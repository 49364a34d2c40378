package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.detector.Verdict.Outcome;
import dev.flotilla.fate.Needs;
import dev.flotilla.fate.OlderNeeds;
import dev.flotilla.fate.Situations;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.client.Versions;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import dev.flotilla.scheduler.RefusedException;
import dev.flotilla.scheduler.Scheduler;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps each template's claim and binding as {@link Detection} and {@link BindingFactory} decide. */
public final class Detector implements Controller {
    private final Templates templates;
    private final Store<Policy> policies;
    private final Bindings bindings;
    private final Works works;
    private final Situations situations;
    private final ConfigManager configManager;
    private final Scheduler scheduler;
    private final Events events;
    private final InstantSource clock;
    private final OlderNeeds olderNeeds;
    private final Detection detection;
    private final BindingFactory factory;
    private final WorkQueue<ObjectId> queue;
    private final WorkQueue<Gvk> catchUps;
    private final DetectorTriggers triggers;

    public Detector(
            Templates templates,
            Store<Policy> policies,
            Store<OverridePolicy> overrides,
            Bindings bindings,
            Works works,
            Claims claims,
            Situations situations,
            Interpreter interpreter,
            Conversions conversions,
            OlderNeeds olderNeeds,
            ConfigManager configManager,
            Scheduler scheduler,
            Events events,
            Dispatcher dispatcher,
            InstantSource clock) {
        this.clock = clock;
        this.templates = templates;
        this.policies = policies;
        this.bindings = bindings;
        this.works = works;
        this.situations = situations;
        this.configManager = configManager;
        this.scheduler = scheduler;
        this.events = events;
        this.olderNeeds = olderNeeds;
        detection = claims.detection();
        factory = new BindingFactory(
                interpreter,
                conversions,
                olderNeeds,
                name -> templates.find(ObjectId.of(Kinds.PRIORITY_CLASS.gvk(), Key.clusterScoped(name))));
        queue = dispatcher.queue("detector", this::reconcile);
        catchUps = dispatcher.queue("catch-up", this::hurryMissed);
        triggers = new DetectorTriggers(templates, policies, overrides, bindings, works, claims, queue);
    }

    @Override
    public void watch() {
        triggers.watch();
        olderNeeds.onNeedsChange(
                (template, lane) -> templates.peek(template).ifPresent(found -> queue.add(found.id(), lane)));
        templates.onSync(kind -> catchUps.add(kind, Lane.CATCH_UP));
        configManager.onChange(
                kind -> templates.cached(kind).forEach(template -> queue.add(template.id(), Lane.BACKLOG)));
    }

    /** Has the templates that were written while no process led overtake those that only need a check. */
    @Override
    public void onLeading() {
        templates.kinds().forEach(served -> catchUps.add(served.type().gvk(), Lane.CATCH_UP));
    }

    /**
     * The binding that a template would be given now, placed. It writes nothing.
     *
     * @param existing its binding, unless that is being deleted
     */
    public Optional<Binding> preview(Unstructured template, @Nullable Binding existing) {
        Binding current = withUnwrittenStatus(existing);
        try {
            return wanted(detect(template, existing), current, situations.needs(template, existing))
                    .map(wanted -> scheduler.preview(current, wanted).binding());
        } catch (RefusedException staysAsItIs) {
            return Optional.ofNullable(existing);
        }
    }

    private void hurryMissed(Gvk kind, Run run) {
        // The newest are the likeliest, and start on their way while the rest are looked at.
        templates.cached(kind).stream()
                .sorted(Comparator.comparingLong(
                        template -> -Versions.parse(template.metadata().resourceVersion())))
                .filter(this::looksMissed)
                .forEach(template -> queue.add(template.id(), Lane.CATCH_UP));
    }

    /** Only a guess at what is urgent: every template is checked in the end. */
    private boolean looksMissed(Unstructured template) {
        return bindings.of(template.id())
                .map(binding -> !binding.metadata()
                        .annotation(Annotations.TEMPLATE_DIGEST)
                        .equals(template.digest()))
                .orElseGet(() -> detection.verdict(template).holder() != null);
    }

    private void reconcile(ObjectId id, Run run) {
        // A template that is not cached yet announces itself when it is.
        Unstructured template = templates.peek(id).orElse(null);
        if (template == null) {
            return;
        }
        Binding existing = bindings.of(id).orElse(null);
        if (existing != null && isLeftOver(existing, template)) {
            // Its deletion wakes this template again.
            if (!existing.metadata().terminating()) {
                events.warning(
                        Subject.of(template),
                        "ApplyPolicyFailed",
                        "waiting for the binding of a deleted predecessor to be collected");
            }
            return;
        }
        try {
            bind(claim(template, existing, run), existing, run);
        } catch (RefusedException refused) {
            events.warning(Subject.of(template), refused.reason(), refused.getMessage());
            if (existing != null) {
                bindings.report(
                        existing,
                        BindingStatus.UPDATE_REFUSED,
                        Optional.of(Condition.of(
                                BindingStatus.UPDATE_REFUSED,
                                true,
                                refused.reason(),
                                String.valueOf(refused.getMessage()),
                                clock.instant())));
            }
            throw refused;
        } catch (ApiException failure) {
            if (!failure.conflict() && !failure.notFound() && !failure.serverTrouble()) {
                events.warning(Subject.of(template), "ApplyPolicyFailed", failure.getMessage());
            }
            throw failure;
        }
    }

    private Detection.Result detect(Unstructured template, @Nullable Binding existing) {
        detection.requireCertain(template, policies.unreadable());
        return detection.decide(template, existing);
    }

    /** Claims are sticky, so they are stored before anything follows from them. */
    private Detection.Result claim(Unstructured template, @Nullable Binding existing, Run run) {
        Detection.Result detected = detect(template, existing);
        Verdict verdict = detected.verdict();
        confirmRelease(template, verdict);
        Unstructured claimed = templates
                .store(template.gvk())
                .updateMetadata(template, detected.template().metadata(), run);
        if (verdict.outcome() == Outcome.PREEMPTED) {
            events.normal(Subject.of(claimed), "PreemptPolicySucceed", "taken over by " + verdict.holder());
        }
        return new Detection.Result(verdict, detected.activation(), claimed);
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
                .flatMap(claim -> policies.live(claim.policy()))
                .filter(policy -> !policy.metadata().terminating() && PolicyIndex.specificity(policy, template) > 0)
                .ifPresent(policy -> {
                    throw new NotReadyException(policy + " is newer on the hub than in the cache");
                });
    }

    private void bind(Detection.Result detected, @Nullable Binding existing, Run run) {
        Unstructured template = detected.template();
        Needs needs = situations.needs(template, existing);
        Binding current = withUnwrittenStatus(existing);
        Binding wanted = wanted(detected, current, needs).orElse(null);
        if (wanted == null) {
            return;
        }
        Binding written = wanted;
        if (!wanted.equals(current)) {
            written = scheduler.write(current, wanted, run);
            BindingEvents.announce(events, detected, current, written, needs);
        }
        if (current != null && Condition.holds(current.status().conditions(), BindingStatus.UPDATE_REFUSED)) {
            bindings.report(written, BindingStatus.UPDATE_REFUSED, Optional.empty());
        }
        if (wanted.spec().placement() == null && !needs.disagreements().isEmpty()) {
            events.warning(
                    Subject.of(written),
                    "DependencyPolicyConflict",
                    "the workloads that need " + template + " disagree on "
                            + String.join(" and ", needs.disagreements()));
        }
    }

    private @Nullable Binding withUnwrittenStatus(@Nullable Binding binding) {
        return binding == null
                ? null
                : bindings.status()
                        .view(binding.key())
                        .map(view -> binding.withStatus(view.status()))
                        .orElse(binding);
    }

    private Optional<Binding> wanted(Detection.Result detected, @Nullable Binding current, Needs needs) {
        ObjectId id = detected.template().id();
        Predicate<String> nameTaken = name -> bindings.find(new Key(id.namespace(), name))
                .filter(other -> !other.templateId().identity().equals(id.identity()))
                .isPresent();
        return factory.decide(detected, current, needs, nameTaken)
                .map(wanted -> current == null ? withRunningCopies(wanted) : wanted);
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
        for (Work work : works.of(fresh.key())) {
            if (work.templateUid().equals(fresh.spec().resource().uid())) {
                running.put(work.cluster(), new TargetCluster(work.cluster(), Math.max(0, work.share())));
            }
        }
        return fresh.withSpec(fresh.spec().withClusters(List.copyOf(running.values())));
    }
}
