package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Work;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.hub.Events.Subject;
import dev.flotilla.kube.hub.Hub;
import dev.flotilla.kube.runtime.Lane;
import dev.flotilla.kube.runtime.WorkQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;

/** Keeps one Work for a binding in each of its clusters, and none elsewhere. New copies come before old ones go. */
public final class BindingController {
    private final Hub hub;
    private final WorkRenderer renderer;
    private final WorkWriter writer;
    private final Withdrawal withdrawal;
    private final WorkQueue<Key> queue;

    public BindingController(Hub hub, WorkRenderer renderer) {
        this.hub = hub;
        this.renderer = renderer;
        this.writer = new WorkWriter(hub);
        this.withdrawal = new Withdrawal(hub);
        this.queue = hub.dispatcher().queue("render", this::reconcile);
        new RenderTriggers(hub, queue, writer::isCreating).install();
    }

    /** Renders every binding of a kind again, because what the kind means has changed. */
    public void reinterpret(Gvk kind) {
        hub.templates()
                .cached(kind)
                .forEach(template ->
                        hub.bindingOf(template.id()).ifPresent(binding -> queue.add(binding.key(), Lane.BACKLOG)));
    }

    /** Has the bindings that lack a Work, or are being deleted, overtake those that only need a check. */
    public void catchUp() {
        hub.bindings().cached().stream()
                .filter(binding -> binding.metadata().terminating()
                        || !binding.spec().deliveredTo().stream().allMatch(cluster -> hasShare(binding, cluster)))
                .map(Binding::key)
                .sorted()
                .forEach(key -> queue.add(key, Lane.CATCH_UP));
    }

    private void reconcile(Key key) {
        Binding binding = hub.bindings().find(key).orElse(null);
        if (binding == null || binding.metadata().terminating()) {
            withdrawal.ofBinding(key, binding);
            return;
        }
        String identity = binding.templateId().identity();
        // An earlier binding of the same name may have been another object's.
        withdrawal.ofUnwanted(
                hub.worksOf(key).stream().filter(work -> !work.holds(identity)).toList(), false);
        hub.bindings().updateMetadata(binding, binding.metadata().withFinalizer(binding.finalizer()));
        hub.templates()
                .find(binding.templateId())
                .filter(template -> binding.spec().resource().uid().isEmpty()
                        || template.metadata()
                                .uid()
                                .equals(binding.spec().resource().uid()))
                .ifPresent(template -> render(binding, template));
    }

    private void render(Binding binding, Unstructured template) {
        SortedSet<String> targets = binding.spec().deliveredTo();
        List<Work> leaving = hub.worksHolding(template.id()).stream()
                .filter(work -> work.binding().isPresent() && !targets.contains(work.cluster()))
                .toList();
        if (purgeDirectly(binding, leaving)) {
            return;
        }
        var failures = new ArrayList<RuntimeException>();
        var written = new ArrayList<String>();
        boolean complete = true;
        for (String name : targets) {
            Optional<Cluster> cluster = hub.clusters()
                    .find(Key.clusterScoped(name))
                    .filter(found -> !found.metadata().terminating());
            try {
                if (cluster.isPresent()
                        && WorkRenderer.isCurrent(binding, template)
                        && writeWork(binding, template, cluster.get())) {
                    written.add(name);
                }
            } catch (RenderException | InterpreterException | ApiException failure) {
                report(binding, name, failure);
                failures.add(failure);
            }
            complete &= leaving.isEmpty() || cluster.isEmpty() || hasShare(binding, name);
        }
        if (!written.isEmpty()) {
            hub.events().normal(binding, "SyncWorkSucceed", "wrote the Works for " + String.join(", ", written));
        }
        for (Work work : leaving) {
            retire(binding, work, complete && !binding.spec().holders().contains(work.cluster()));
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    /** Returns whether a copy that must go before any other is written is still there. */
    private boolean purgeDirectly(Binding binding, List<Work> leaving) {
        boolean waiting = false;
        for (Work work : leaving) {
            if (binding.spec()
                    .evictionFrom(work.cluster())
                    .filter(task -> !task.keepsCopy())
                    .isPresent()) {
                retire(binding, work, true);
                // Waiting for a cluster that is down would keep the workload down with it.
                waiting |= hub.clusters()
                        .find(Key.clusterScoped(work.cluster()))
                        .filter(Cluster::ready)
                        .isPresent();
            }
        }
        return waiting;
    }

    private boolean writeWork(Binding binding, Unstructured template, Cluster cluster) {
        Optional<WorkWriter.Slot> found = writer.slot(template, cluster.name());
        if (found.isEmpty()) {
            return false;
        }
        WorkWriter.Slot slot = found.get();
        Rendered rendered = slot.inheritedId().isEmpty()
                ? renderer.render(binding, template, cluster, slot.name())
                : renderer.render(binding, template, cluster, slot.name(), slot.inheritedId());
        boolean written = writer.write(slot, rendered.work());
        if (written) {
            rendered.overrides()
                    .forEach(applied -> hub.events()
                            .normal(
                                    Subject.of(template),
                                    "ApplyOverridePolicySucceed",
                                    "applied override " + applied.policy() + " for " + cluster.name()));
        }
        return written;
    }

    private boolean hasShare(Binding binding, String cluster) {
        return hub.worksOf(binding.key()).stream()
                .anyMatch(work -> work.cluster().equals(cluster) && work.carriesShareOf(binding));
    }

    /** Brings the flags of a Work that is no longer rendered up to date, and deletes it if nothing holds it back. */
    private void retire(Binding binding, Work work, boolean mayGo) {
        if (work.metadata().terminating()) {
            return;
        }
        boolean suspended = binding.spec().dispatchSuspendedOn(work.cluster());
        if (mayGo && !suspended) {
            withdrawal.delete(work, Boolean.TRUE.equals(binding.spec().preserveResourcesOnDeletion()));
        } else {
            hub.works()
                    .update(
                            work,
                            work.withSpec(new Work.Spec(
                                    work.spec().workload(),
                                    suspended,
                                    work.spec().preserveResourcesOnDeletion())));
        }
    }

    private void report(Binding binding, String cluster, RuntimeException failure) {
        if (failure instanceof ApiException refusal && (refusal.conflict() || refusal.code() == 0)) {
            return;
        }
        String message = "the Work for " + cluster + " stays as it is: " + failure.getMessage();
        hub.events().warning(binding, "SyncWorkFailed", message);
        if (failure instanceof RenderException) {
            hub.events().warning(Subject.templateOf(binding), "ApplyOverridePolicyFailed", message);
        }
    }
}
