package dev.flotilla.render;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.Marks;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.Handover;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.fate.Situation;
import dev.flotilla.fate.Situations;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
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
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes, holds and deletes each binding's Works, as {@link Fates} decides. */
public final class BindingController implements Controller {
    private final Templates templates;
    private final Bindings bindings;
    private final Works works;
    private final OverrideIndex overrideIndex;
    private final Governors<DriftPolicy> driftPolicies;
    private final Staging staging;
    private final Situations situations;
    private final ConfigManager configManager;
    private final Events events;
    private final List<RenderGate> gates;
    private final Dispatcher dispatcher;
    private final InstantSource clock;
    private final WorkRenderer renderer;
    private final WorkWriter writer;
    private final JobRecorder jobs;
    private final WorkRetirer retirer;
    private final WorkQueue<Key> queue;
    private final RenderTriggers triggers;

    public BindingController(
            Templates templates,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Store<OverridePolicy> overrides,
            OverrideIndex overrideIndex,
            Governors<DriftPolicy> driftPolicies,
            Staging staging,
            Conversions conversions,
            Situations situations,
            WorkRetirer retirer,
            Interpreter interpreter,
            ConfigManager configManager,
            Events events,
            List<RenderGate> gates,
            Dispatcher dispatcher,
            InstantSource clock) {
        this.gates = List.copyOf(gates);
        this.dispatcher = dispatcher;
        this.clock = clock;
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.overrideIndex = overrideIndex;
        this.driftPolicies = driftPolicies;
        this.staging = staging;
        this.situations = situations;
        this.retirer = retirer;
        this.configManager = configManager;
        this.events = events;
        renderer = new WorkRenderer(interpreter, conversions);
        writer = new WorkWriter(works);
        jobs = new JobRecorder(templates);
        queue = dispatcher.queue("render", this::reconcile);
        triggers = new RenderTriggers(templates, bindings, works, clusters, overrides, queue);
    }

    @Override
    public void watch() {
        triggers.watch();
        staging.onChange(triggers::wakeBindingsOf);
        driftPolicies.onTemplates(triggers::wakeBindingsOf);
        configManager.onChange(kind -> templates.cached(kind).stream()
                .flatMap(template -> bindings.of(template.id()).stream())
                .forEach(binding -> queue.add(binding.key(), Lane.BACKLOG)));
    }

    /** Has the bindings that lack a Work, or are being deleted, overtake those that only need a check. */
    @Override
    public void onLeading() {
        bindings.cached().stream()
                .filter(binding -> binding.metadata().terminating() || lacksWork(binding))
                .map(Binding::key)
                .sorted()
                .forEach(key -> queue.add(key, Lane.CATCH_UP));
    }

    private boolean lacksWork(Binding binding) {
        List<String> served = works.of(binding.key()).stream()
                .filter(work -> work.carriesShareOf(binding))
                .map(Work::cluster)
                .toList();
        return !Set.copyOf(served).containsAll(binding.spec().deliveredTo());
    }

    private void reconcile(Key key, Run run) {
        Binding binding = bindings.find(key).orElse(null);
        if (binding == null) {
            settleOrphans(key, run);
        } else if (binding.metadata().terminating()) {
            settleUnbound(works.of(key), binding, run);
            Meta released =
                    binding.metadata().withoutFinalizer(binding.finalizer()).withoutFinalizer(Finalizers.DEPENDENCIES);
            bindings.updateMetadata(binding, released, run);
        } else {
            // An earlier binding of the same name may have been another object's.
            String identity = binding.templateId().identity();
            settleUnbound(
                    works.of(key).stream().filter(work -> !work.holds(identity)).toList(), null, run);
            bindings.updateMetadata(binding, binding.metadata().withFinalizer(binding.finalizer()), run);
            templates
                    .find(binding.templateId())
                    .filter(template -> binding.isFor(template.metadata().uid()))
                    .ifPresent(template -> settleInTurn(binding, template, run));
        }
    }

    private void settleOrphans(Key key, Run run) {
        if (works.of(key).stream().allMatch(work -> work.metadata().terminating())) {
            return;
        }
        if (bindings.live(key).isPresent()) {
            throw new NotReadyException("the binding " + key + " is on the hub but not yet in the cache");
        }
        settleUnbound(works.of(key), null, run);
        // If the template goes before its kind has been listed, no event ever tells of it.
        if (works.of(key).stream().anyMatch(work -> !work.metadata().terminating() && !Marks.isHeld(work))) {
            throw new NotReadyException("the Works of " + key + " are held without their binding");
        }
    }

    /** @param departing their binding, if it is still being deleted */
    private void settleUnbound(List<Work> unbound, @Nullable Binding departing, Run run) {
        var live = new HashMap<ObjectId, Optional<Unstructured>>();
        for (Work work : unbound) {
            for (Copy copy : Copy.of(work)) {
                Unstructured template = live.computeIfAbsent(copy.object(), templates::live)
                        .filter(found -> found.metadata().uid().equals(work.templateUid()))
                        .orElse(null);
                var situation = new Situation(
                        template,
                        departing,
                        List.of(),
                        List.of(copy),
                        situations.facts(template, cluster -> Optional.empty()));
                Fate fate = Fates.now(situation).getOrDefault(work.cluster(), new Fate.Write());
                if (template != null && fate.leaves() && copy.job() != null) {
                    live.put(copy.object(), Optional.of(jobs.recordAbandoned(template, copy, run)));
                }
                retirer.retire(work, departing, fate, List.of(work), run);
            }
        }
    }

    private void settleInTurn(Binding binding, Unstructured template, Run run) {
        List<RenderGate> guarding =
                gates.stream().filter(gate -> gate.guards(binding)).toList();
        if (guarding.isEmpty()) {
            settle(binding, template, Optional.empty(), run);
            return;
        }
        dispatcher.exclusively(binding.key().namespace(), () -> {
            settle(
                    binding,
                    template,
                    guarding.stream()
                            .flatMap(gate -> gate.objection(binding).stream())
                            .findFirst(),
                    run);
            return binding;
        });
    }

    private void settle(Binding binding, Unstructured template, Optional<String> objection, Run run) {
        if (JobRuns.isJob(template.gvk())) {
            // Work that a missing Work answers for would be given out again.
            works.requireCaughtUp();
        }
        List<Work> existing = works.holding(template.id()).stream()
                .filter(work -> work.binding().isPresent())
                .toList();
        List<Copy> copies = Copy.of(existing);
        Optional<JobRuns> runs = JobRuns.now(template, binding, copies, situations::cluster);
        if (runs.isPresent() && !jobs.isOnRecord(template, runs.get(), run)) {
            run.repeat();
            return;
        }
        var rendering = new Rendering(
                template,
                staging.revisionsOf(template, binding, existing)
                        .orElseGet(() -> Rendering.unstaged(template, overrideIndex)),
                writer,
                (revision, where) -> renderer.render(
                                binding,
                                revision,
                                where,
                                runs.flatMap(job -> job.partOf(where.cluster().name()))
                                        .orElse(null))
                        .under(driftPolicies.of(template)));
        SortedMap<String, Fate> fates = Fates.now(new Situation(
                template,
                binding,
                List.of(),
                copies,
                situations.facts(template, cluster -> objection.or(() -> rendering.failure(cluster)))));
        if (rendering.createsWork()) {
            // A new leader's cache may still list a cluster that the last one has emptied.
            bindings.requireLatest(binding);
        }
        if (rendering.adoptsWork()
                && templates
                        .live(template.id())
                        .filter(found -> binding.isFor(found.metadata().uid()))
                        .isEmpty()) {
            throw new NotReadyException(template + " has been made anew on the hub, but not yet in the cache");
        }
        MoveStatus.report(bindings, binding, Marks.over(fates, existing), Timestamps.now(clock));
        // Once the shares that grow are written, only these marks tell what a held copy waits for.
        retire(existing, binding, fates, fate -> !fate.isRendered() && !fate.leaves(), run);
        var failures = new ArrayList<RuntimeException>();
        var written = new ArrayList<String>();
        var sizes = new SizeStatus();
        fates.forEach((cluster, fate) -> {
            try {
                if (!fate.isRendered() && !fate.leaves()) {
                    writer.dropDuplicates(template, cluster, run);
                }
                if (write(template, cluster, fate, rendering, run)) {
                    written.add(cluster);
                }
            } catch (RenderException | ApiException failure) {
                report(binding, cluster, failure);
                sizes.note(cluster, rendering.work(cluster), failure);
                failures.add(failure);
            }
        });
        sizes.report(bindings, binding, Timestamps.now(clock));
        if (!written.isEmpty()) {
            events.normal(binding, "SyncWorkSucceed", "wrote the Works for " + String.join(", ", written));
            if (fates.values().stream().anyMatch(fate -> fate.isHeldFor(Fate.Reason.AWAITS_REPLACEMENT))) {
                run.repeat();
            }
        }
        retire(existing, binding, fates, Fate::leaves, run);
        existing.forEach(work -> retirer.forgetNewcomers(work, binding, run));
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** Returns whether anything was written. */
    private boolean write(Unstructured template, String cluster, Fate fate, Rendering rendering, Run run) {
        if (fate instanceof Fate.Hold hold && hold.reason() == Fate.Reason.RENDER_FAILED) {
            throw new RenderException(hold.detail());
        }
        Optional<Rendered> written = fate.isRendered() ? rendering.write(cluster, fate, run) : Optional.empty();
        for (AppliedOverride applied : written.map(Rendered::overrides).orElse(List.of())) {
            events.normal(
                    Subject.of(template),
                    "ApplyOverridePolicySucceed",
                    "applied override " + applied.policy() + " for " + cluster);
        }
        return written.isPresent();
    }

    private void retire(
            List<Work> existing, Binding binding, Map<String, Fate> fates, Predicate<Fate> chosen, Run run) {
        for (Work work : existing) {
            Optional.ofNullable(fates.get(work.cluster()))
                    .filter(chosen)
                    .ifPresent(fate -> retire(work, binding, fate, existing, run));
        }
    }

    private void retire(Work work, Binding binding, Fate fate, List<Work> existing, Run run) {
        Work flagged = retirer.retire(work, binding, fate, existing, run);
        if (fate.isHeldFor(Fate.Reason.AWAITS_HEALTH)) {
            Handover.on(flagged)
                    .flatMap(handover -> binding.writtenGracePeriod().map(handover.since()::plus))
                    .filter(clock.instant()::isBefore)
                    .ifPresent(end -> queue.addAfter(binding.key(), Duration.between(clock.instant(), end), Lane.USER));
        }
    }

    private void report(Binding binding, String cluster, RuntimeException failure) {
        if (failure instanceof ApiException refusal
                && (refusal.conflict() || refusal.unanswered() || refusal.throttled())) {
            return;
        }
        String message = "the Work for " + cluster + " stays as it is: " + failure.getMessage();
        events.warning(binding, "SyncWorkFailed", message);
        if (failure instanceof RenderException) {
            events.warning(Subject.templateOf(binding), "ApplyOverridePolicyFailed", message);
        }
    }
}
