package dev.flotilla.status;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Timestamps;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.interpreter.ConfigManager;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Source;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Events;
import dev.flotilla.kube.hub.HubConversions;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import dev.flotilla.kube.runtime.Controller;
import dev.flotilla.kube.runtime.Dispatcher;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.Run;
import dev.flotilla.kube.runtime.WorkQueue;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Carries Works' status to their binding, and the binding's to its template. */
public final class StatusController implements Controller {

    private final Templates templates;
    private final HubConversions conversions;
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final ConfigManager configManager;
    private final Events events;
    private final Dispatcher dispatcher;
    private final InstantSource clock;

    private final Interpreter interpreter;
    private final WorkQueue<Key> queue;

    public StatusController(
            Templates templates,
            HubConversions conversions,
            Bindings bindings,
            Works works,
            Clusters clusters,
            ConfigManager configManager,
            Events events,
            Dispatcher dispatcher,
            InstantSource clock,
            Interpreter interpreter) {
        this.templates = templates;
        this.conversions = conversions;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.configManager = configManager;
        this.events = events;
        this.dispatcher = dispatcher;
        this.clock = clock;

        this.interpreter = interpreter;
        this.queue = dispatcher.queue("template-status", this::writeTemplateStatus);
    }

    @Override
    public void watch() {
        // Works' unwritten status counts too, so that the scheduler's result and the first reports share one write.
        bindings.status()
                .derive(binding -> binding.metadata().terminating() ? binding : binding.withStatus(statusOf(binding)));
        works.onChange(change -> change.versions()
                .forEach(work -> work.binding().ifPresent(key -> {
                    bindings.status().touch(key, change.lane());
                    if (work.manifests().stream()
                            .anyMatch(manifest -> JobRuns.isJob(manifest.id().gvk()))) {
                        queue.add(key, Lane.STATUS);
                    }
                })));
        clusters.onChange(change -> {
            if (change.affects(cluster -> List.of(cluster.ready(), cluster.draining()))) {
                works.on(change.latest().name())
                        .forEach(work -> work.binding().ifPresent(key -> queue.add(key, Lane.BACKLOG)));
                bindings.on(change.latest().name()).stream()
                        .filter(binding -> JobRuns.isJob(binding.templateId().gvk()))
                        .forEach(binding -> bindings.status().touch(binding.key(), Lane.BACKLOG));
            }
        });
        works.status()
                .onSubmit(work ->
                        work.binding().ifPresent(key -> bindings.status().touch(key, Lane.STATUS)));
        bindings.onChange(this::onBinding);
        templates.onChange(change -> {
            if (change.after() != null) {
                bindings.of(change.latest().id()).ifPresent(binding -> {
                    queue.add(binding.key(), change.lane().atMost(Lane.STATUS));
                    if (JobRuns.isJob(change.latest().gvk())) {
                        bindings.status().touch(binding.key(), change.lane());
                    }
                });
            }
        });
        configManager.onChange(kind -> templates.cached(kind).stream()
                .flatMap(template -> bindings.of(template.id()).stream())
                .forEach(binding -> queue.add(binding.key(), Lane.BACKLOG)));
    }

    private BindingStatus statusOf(Binding binding) {
        List<Work> current = works.currentOf(binding.key());
        Instant now = Timestamps.now(clock);
        return Optional.of(binding.templateId())
                .filter(id -> JobRuns.isJob(id.gvk()))
                .flatMap(templates::find)
                .flatMap(job -> JobRuns.now(job, binding, Copy.of(current), clusters::named))
                .map(runs -> Aggregation.ofJob(binding, current, runs, now))
                .orElseGet(() -> Aggregation.of(binding, current, now));
    }

    private void onBinding(Change<Binding> change) {
        if (change.after() == null) {
            return;
        }
        Key key = change.latest().key();
        bindings.status().touch(key, change.lane());
        if (change.before() != null
                && change.affects(binding -> binding.status().aggregatedStatus())
                && dispatcher.leading()) {
            events.normal(change.latest(), "AggregateStatusSucceed", "its clusters' reports have changed");
        }
        if (change.affects(binding -> List.of(
                binding.status(),
                binding.spec().holders(),
                binding.spec().divided(),
                binding.metadata().annotation(Annotations.DUPLICATED_STATUS)))) {
            queue.add(key, change.lane().atMost(Lane.STATUS));
        }
    }

    private void writeTemplateStatus(Key key, Run run) {
        Binding binding = bindings.find(key).orElse(null);
        if (binding == null || binding.metadata().terminating()) {
            return;
        }
        ObjectId id = binding.templateId();
        Unstructured template = templates
                .find(id)
                .filter(found ->
                        found.metadata().uid().equals(binding.spec().resource().uid()))
                .map(found -> conversions.at(found, binding.versionOf(found)))
                .orElse(null);
        if (template == null
                || interpreter
                        .source(template.gvk(), Operation.AGGREGATE_STATUS)
                        .isEmpty()
                || templates
                        .served(id.gvk())
                        .filter(Discovery.Served::hasStatus)
                        .isEmpty()) {
            return;
        }
        try {
            ObjectNode tree = template.tree();
            if (!hasBeenPlaced(binding, tree)) {
                return;
            }
            if (JobRuns.isJob(template.gvk())) {
                writeJobStatus(binding, template, tree, run);
            } else {
                List<MemberStatus> reports = reportsFor(binding);
                JsonNode status = DuplicatedStatus.aggregate(interpreter, binding, template.metadata(), tree, reports);
                write(template, tree, StagedStatus.withFailure(status, template, binding), run);
            }
        } catch (InterpreterException | ApiException failure) {
            if (!(failure instanceof ApiException refusal
                    && (refusal.conflict() || refusal.notFound() || refusal.serverTrouble()))) {
                events.warning(binding, "AggregateStatusFailed", failure.getMessage());
            }
            throw failure;
        }
    }

    private List<MemberStatus> reportsFor(Binding binding) {
        List<MemberStatus> reports = StagedStatus.discounted(
                binding,
                Aggregation.reportsFor(
                        binding,
                        name -> clusters.named(name).filter(Cluster::ready).isPresent()));
        boolean shipped = interpreter
                .source(binding.templateId().gvk(), Operation.AGGREGATE_STATUS)
                .filter(source -> source.origin() == Source.Origin.SHIPPED)
                .isPresent();
        return shipped ? reports.stream().map(Aggregation::withoutOldSuccess).toList() : reports;
    }

    private void writeJobStatus(Binding binding, Unstructured job, ObjectNode tree, Run run) {
        // A Job's end cannot be taken back, so it must not be told by a cache that lacks a run or a cluster.
        works.requireCaughtUp();
        clusters.requireCaughtUp();
        List<Work> own = works.of(binding.key());
        JobRuns runs = JobRuns.now(job, binding, Copy.of(own), clusters::named).orElse(null);
        if (runs == null) {
            return;
        }
        JsonNode status = interpreter
                .aggregateStatus(tree, JobReports.of(runs, own, job.metadata().uid()))
                .path("status");
        try {
            write(job, tree, status, run);
        } catch (ApiException refusal) {
            write(
                    job,
                    tree,
                    JobReports.forOldHub(status)
                            .filter(ignored -> refusal.invalid())
                            .orElseThrow(() -> refusal),
                    run);
        }
    }

    private void write(Unstructured template, ObjectNode tree, JsonNode status, Run run) {
        if (status.isObject()) {
            conversions.writeStatus(template, tree.path("status"), status, run);
        }
    }

    /** A template that never had a copy must not look as if it had been rolled out to none. */
    private static boolean hasBeenPlaced(Binding binding, ObjectNode template) {
        List<Condition> conditions = binding.status().conditions();
        return Condition.holds(conditions, BindingStatus.SCHEDULED)
                || Condition.find(conditions, BindingStatus.FULLY_APPLIED).isPresent()
                // What an earlier binding reported must not stand for ever.
                || (!conditions.isEmpty()
                        && (template.path("status").has("observedGeneration")
                                || template.at("/status/replicas").asInt(0) > 0));
    }
}
