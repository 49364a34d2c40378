package dev.flotilla.render;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.EvictionTask;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.TargetCluster;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Disks;
import dev.flotilla.fate.JobPart;
import dev.flotilla.fate.JobRuns;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.matching.Shares;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds the Work that one cluster must hold. Its manifest carries the same labels and annotations as Karmada's, so that either can
 * take over from the other without touching a member's object.
 *
 * <p>Every method throws {@link RenderException} if an override or the interpreter fails.
 */
public final class WorkRenderer {
    /** Leaves room for the Work around it, which must be readable too. */
    static final int DEEPEST_MANIFEST = Json.DEEPEST_NESTING - 10;

    static final String TOO_DEEP = "nested more than " + DEEPEST_MANIFEST + " levels deep";

    /**
     * Which Work is rendered.
     *
     * @param previous the Work that answers for the copy so far; null if there is none
     */
    public record Target(
            Cluster cluster, String workName, @Nullable Work previous) {}

    private final Interpreter interpreter;

    private final Conversions conversions;

    public WorkRenderer(Interpreter interpreter, Conversions conversions) {
        this.interpreter = interpreter;
        this.conversions = conversions;
    }

    public Rendered render(Binding binding, Revision revision, Target where) {
        return render(binding, revision, where, null);
    }

    /** The same with what a Job's copy is to do; null for any other kind. */
    public Rendered render(Binding binding, Revision revision, Target where, @Nullable JobPart part) {
        Cluster cluster = where.cluster();
        Unstructured template = conversions.at(revision.template(), binding.versionFor(cluster, revision.template()));
        BindingSpec spec = binding.spec();
        Optional<TargetCluster> target = spec.target(cluster.name());
        ObjectNode tree = template.tree();
        // A cluster reached only as a dependency has no share, and gets the template's own counts.
        if (part != null && part.parallelism().isPresent()) {
            tree = withShare(tree, part.parallelism().getAsInt());
        } else if (target.isPresent() && Shares.counted(spec)) {
            tree = withShare(tree, target.get().replicas());
        }
        if (JobRuns.isJob(template.gvk()) && (part != null || target.isPresent())) {
            JobManifests.share(tree, spec, cluster.name(), part);
        }
        var overridden = new Overrides(revision, tree, cluster);
        ObjectNode metadata = overridden.manifest().withObjectProperty("metadata");
        ObjectNode labels = metadata.withObjectProperty("labels");
        ObjectNode annotations = metadata.withObjectProperty("annotations");

        var shared = new HashMap<>(route(binding.key()));
        shared.put(Annotations.CONFLICT_RESOLUTION, conflictResolution(annotations, spec));
        shared.forEach(annotations::put);
        labels.put(binding.idLabel(), binding.permanentId());
        if (template.metadata().generation() > 0) {
            annotations.put(
                    Annotations.TEMPLATE_GENERATION,
                    Long.toString(template.metadata().generation()));
        }
        preservedLabels(spec, cluster.name()).forEach(labels::put);
        if (target.isEmpty() && Disks.makesClaims(tree) && !spec.deliveredTo().contains(cluster.name())) {
            Carryover.park(overridden.manifest(), tree.at("/spec/replicas").asInt(0));
        }
        Optional.ofNullable(where.previous()).ifPresent(previous -> Carryover.apply(overridden.manifest(), previous));
        if (part != null) {
            shared.putAll(JobManifests.finish(
                    overridden.manifest(), template.metadata().uid(), part, where.previous()));
        }

        shared.put(
                Annotations.SHARE,
                Integer.toString(target.map(TargetCluster::replicas).orElse(0)));
        Meta work = workMetadata(template, where)
                .withLabel(binding.idLabel(), binding.permanentId())
                .withAnnotations(shared)
                .withAnnotation(Annotations.REVISION, revision.number() > 0 ? Integer.toString(revision.number()) : "")
                .withAnnotation(Annotations.HUB_ALLOCATED, Allocations.of(template, overridden));
        return finish(
                work,
                template,
                overridden,
                spec.dispatchSuspendedOn(cluster.name()),
                Boolean.TRUE.equals(spec.preserveResourcesOnDeletion()));
    }

    /** For a Namespace that goes to every cluster, with no binding. */
    public Rendered renderNamespace(Revision revision, Target where) {
        Unstructured namespace = revision.template();
        Meta work = workMetadata(namespace, where)
                .withOwnerReferences(List.of(Meta.Owner.controller(namespace.gvk(), namespace.metadata())));
        return finish(work, namespace, new Overrides(revision, namespace.tree(), where.cluster()), false, false);
    }

    private static Meta workMetadata(Unstructured template, Target where) {
        String cluster = where.cluster().name();
        Work previous = where.previous();
        String id = previous == null
                ? Names.derivedId(
                        "work", template.id().identity(), template.metadata().uid(), cluster)
                : previous.permanentId();
        return Meta.named(new Key(Names.executionNamespace(cluster), where.workName()))
                .withLabel(Labels.WORK_ID, id)
                .withFinalizer(Finalizers.WORK);
    }

    private static Rendered finish(
            Meta work, Unstructured template, Overrides overridden, boolean suspended, boolean preserved) {
        ObjectNode manifest = overridden.manifest();
        ObjectNode metadata = manifest.withObjectProperty("metadata");
        metadata.withObjectProperty("labels")
                .put(Labels.MANAGED, "true")
                .put(Labels.WORK_ID, work.label(Labels.WORK_ID));
        metadata.withObjectProperty("annotations")
                .put(Annotations.TEMPLATE_UID, template.metadata().uid())
                .put(Annotations.WORK_NAMESPACE, work.namespace())
                .put(Annotations.WORK_NAME, work.name())
                .remove(Annotations.NEVER_DELIVERED);
        Pruning.prune(manifest);
        if (Json.isDeeperThan(DEEPEST_MANIFEST, manifest)) {
            throw new RenderException("the object is " + TOO_DEEP);
        }
        Annotations.recordManagedKeys(manifest);
        Map<String, String> annotations = overridden.annotations();
        annotations.putAll(work.annotations());
        var spec = new Work.Spec(new Work.Workload(List.of(Manifest.of(manifest))), suspended, preserved);
        return new Rendered(new Work(work.withAnnotations(annotations), spec, Work.Status.EMPTY), overridden.applied());
    }

    private ObjectNode withShare(ObjectNode template, int replicas) {
        ObjectNode revised;
        try {
            revised = interpreter.reviseReplicas(template, replicas);
        } catch (InterpreterException failure) {
            throw new RenderException("cannot set the replicas: " + failure.getMessage());
        }
        if (!ObjectId.of(revised).equals(ObjectId.of(template))) {
            throw new RenderException("setting the replicas may not change apiVersion, kind, namespace or name");
        }
        return revised;
    }

    /** The annotations that lead from a Work, or a member's object, back to the binding. */
    private static Map<String, String> route(Key binding) {
        return binding.namespaced()
                ? Map.of(Annotations.BINDING_NAMESPACE, binding.namespace(), Annotations.BINDING_NAME, binding.name())
                : Map.of(Annotations.CLUSTER_BINDING_NAME, binding.name());
    }

    private static String conflictResolution(ObjectNode annotations, BindingSpec spec) {
        String own = annotations.path(Annotations.CONFLICT_RESOLUTION).asString("");
        return Stream.of(ConflictResolution.values())
                .filter(mode -> mode.annotationValue().equals(own))
                .findFirst()
                .orElse(spec.conflictResolution())
                .annotationValue();
    }

    /** State follows a workload only when its one copy was purged and starts again somewhere new. */
    private static Map<String, String> preservedLabels(BindingSpec spec, String cluster) {
        List<EvictionTask> tasks = spec.gracefulEvictionTasks();
        if (tasks.isEmpty() || spec.deliveredTo().size() > 1) {
            return Map.of();
        }
        EvictionTask last = tasks.get(tasks.size() - 1);
        return last.keepsCopy() || last.clustersBeforeFailover().contains(cluster)
                ? Map.of()
                : last.preservedLabelState();
    }
}
