package dev.flotilla.render;

import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.JobPart;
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
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.springframework.util.function.SingletonSupplier;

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
    private final List<RenderGate> gates;
    private final Dispatcher dispatcher;
    private final WorkRenderer renderer;
    private final WorkWriter writer;
    private final JobRecorder jobs;
    private final UnboundWorks unbound;
    private final FateWriter fateWriter;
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
        this.templates = templates;
        this.bindings = bindings;
        this.works = works;
        this.overrideIndex = overrideIndex;
        this.driftPolicies = driftPolicies;
        this.staging = staging;
        this.situations = situations;
        this.configManager = configManager;
        renderer = new WorkRenderer(interpreter, conversions);
        writer = new WorkWriter(works);
        jobs = new JobRecorder(templates);
        unbound = new UnboundWorks(templates, bindings, works, situations, jobs, retirer);
        fateWriter = new FateWriter(bindings, retirer, events, dispatcher, clock);
        queue = dispatcher.queue("render", this::reconcile);
        triggers = new RenderTriggers(templates, bindings, works, clusters, overrides, staging, queue);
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
            unbound.settleOrphans(key, run);
        } else if (binding.metadata().terminating()) {
            unbound.settle(works.of(key), binding, run);
            Meta released =
                    binding.metadata().withoutFinalizer(binding.finalizer()).withoutFinalizer(Finalizers.DEPENDENCIES);
            bindings.updateMetadata(binding, released, run);
        } else {
            // An earlier binding of the same name may have been another object's.
            String identity = binding.templateId().identity();
            unbound.settle(
                    works.of(key).stream().filter(work -> !work.holds(identity)).toList(), null, run);
            bindings.updateMetadata(binding, binding.metadata().withFinalizer(binding.finalizer()), run);
            templates
                    .find(binding.templateId())
                    .filter(template -> binding.isFor(template.metadata().uid()))
                    .ifPresent(template -> settleInTurn(binding, template, run));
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
        Rendering rendering = renderingOf(binding, template, existing, runs);
        Situation.Facts facts = situations.facts(template, cluster -> objection.or(() -> rendering.failure(cluster)));
        SortedMap<String, Fate> fates = Fates.now(new Situation(template, binding, List.of(), copies, facts), runs);
        requireCurrent(binding, template, rendering);
        fateWriter.carryOut(fates, binding, existing, rendering, run);
    }

    private Rendering renderingOf(Binding binding, Unstructured template, List<Work> existing, Optional<JobRuns> runs) {
        // Not asked for until a copy is rendered, so that an unreadable policy holds up no removal.
        SingletonSupplier<Optional<DriftPolicy>> driftPolicy = SingletonSupplier.of(() -> driftPolicies.of(template));
        return new Rendering(
                template,
                staging.revisionsOf(template, binding, existing)
                        .orElseGet(() -> Rendering.unstaged(template, overrideIndex)),
                writer,
                (revision, where) -> {
                    JobPart part = runs.flatMap(
                                    job -> job.partOf(where.cluster().name()))
                            .orElse(null);
                    return renderer.render(binding, revision, where, part).under(driftPolicy.obtain());
                });
    }

    private void requireCurrent(Binding binding, Unstructured template, Rendering rendering) {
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
    }
}
