package dev.flotilla.status;

import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.kube.cache.Change;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Carries Works' status to their binding, and the binding's to its template. */
public final class StatusController {
    private final Hub hub;
    private final Interpreter interpreter;
    private final WorkQueue<Key> templates;

    public StatusController(Hub hub, Interpreter interpreter) {
        this.hub = hub;
        this.interpreter = interpreter;
        this.templates = hub.dispatcher().queue("template-status", this::writeTemplateStatus);
        // Works' unwritten status counts too, so that the scheduler's result and the first reports share one write.
        hub.bindingStatus()
                .derive(binding -> binding.metadata().terminating()
                        ? binding
                        : binding.withStatus(Aggregation.of(binding, hub.currentWorksOf(binding.key()), hub.now())));
        hub.works()
                .onChange(change -> change.versions()
                        .forEach(work -> work.binding()
                                .ifPresent(key -> hub.bindingStatus().touch(key, change.lane()))));
        hub.workStatus()
                .onSubmit(work ->
                        work.binding().ifPresent(key -> hub.bindingStatus().touch(key, Lane.STATUS)));
        hub.bindings().onChange(this::onBinding);
        hub.templates().onChange(change -> {
            if (change.after() != null) {
                hub.bindingOf(change.latest().id())
                        .ifPresent(binding ->
                                templates.add(binding.key(), change.lane().atMost(Lane.STATUS)));
            }
        });
    }

    /** Aggregates every template of a kind again, because what the kind means has changed. */
    public void reinterpret(Gvk kind) {
        hub.templates()
                .cached(kind)
                .forEach(template ->
                        hub.bindingOf(template.id()).ifPresent(binding -> templates.add(binding.key(), Lane.BACKLOG)));
    }

    private void onBinding(Change<Binding> change) {
        if (change.after() == null) {
            return;
        }
        Key key = change.latest().key();
        hub.bindingStatus().touch(key, change.lane());
        if (change.before() != null
                && change.affects(binding -> binding.status().aggregatedStatus())
                && hub.dispatcher().leading()) {
            hub.events().normal(change.latest(), "AggregateStatusSucceed", "its clusters' reports have changed");
        }
        if (change.affects(binding -> List.of(binding.status(), binding.spec().holders()))) {
            templates.add(key, change.lane().atMost(Lane.STATUS));
        }
    }

    private void writeTemplateStatus(Key key) {
        Binding binding = hub.bindings().find(key).orElse(null);
        if (binding == null || binding.metadata().terminating()) {
            return;
        }
        ObjectId id = binding.templateId();
        Unstructured template = hub.templates()
                .find(id)
                .filter(found ->
                        found.metadata().uid().equals(binding.spec().resource().uid()))
                .orElse(null);
        if (template == null
                || interpreter
                        .source(template.gvk(), Operation.AGGREGATE_STATUS)
                        .isEmpty()
                || hub.templates()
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
            JsonNode status = interpreter
                    .aggregateStatus(tree, Aggregation.reportsFor(binding))
                    .path("status");
            if (status.isObject()) {
                hub.templates().store(id.gvk()).writeStatus(template, tree.path("status"), status);
            }
        } catch (InterpreterException | ApiException failure) {
            if (!(failure instanceof ApiException refusal
                    && (refusal.conflict() || refusal.notFound() || refusal.serverTrouble()))) {
                hub.events().warning(binding, "AggregateStatusFailed", failure.getMessage());
            }
            throw failure;
        }
    }

    /** A template that never had a copy must not look as if it had been rolled out to none. */
    private static boolean hasBeenPlaced(Binding binding, ObjectNode template) {
        List<Condition> conditions = binding.status().conditions();
        return Condition.holds(conditions, BindingStatus.SCHEDULED)
                || Condition.find(conditions, BindingStatus.FULLY_APPLIED).isPresent()
                // What an earlier binding reported must not stand for ever.
                || (!conditions.isEmpty() && template.path("status").has("observedGeneration"));
    }
}
