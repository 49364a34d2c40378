package dev.flotilla.detector;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Failover;
import dev.flotilla.api.policy.Placement;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.BindingStatus;
import dev.flotilla.api.work.Component;
import dev.flotilla.api.work.ReplicaRequirements;
import dev.flotilla.detector.Verdict.Activation;
import dev.flotilla.fate.Dependencies;
import dev.flotilla.fate.DependencyRecord;
import dev.flotilla.fate.Disks;
import dev.flotilla.fate.Needs;
import dev.flotilla.fate.OlderNeeds;
import dev.flotilla.interpreter.Interpreter;
import dev.flotilla.interpreter.InterpreterException;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Replicas;
import dev.flotilla.kube.hub.Conversions;
import dev.flotilla.scheduler.RefusedException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Decides what a template's binding says, short of the clusters that the scheduler chooses. */
public final class BindingFactory {

    private final Interpreter interpreter;
    private final Function<String, Optional<Unstructured>> priorityClasses;

    private final Conversions conversions;
    private final OlderNeeds olderNeeds;

    public BindingFactory(
            Interpreter interpreter,
            Conversions conversions,
            OlderNeeds olderNeeds,
            Function<String, Optional<Unstructured>> priorityClasses) {
        this.interpreter = interpreter;
        this.conversions = conversions;
        this.olderNeeds = olderNeeds;
        this.priorityClasses = priorityClasses;
    }

    /**
     * The binding that the template must have, if any. Whatever other parties own is taken from {@code existing}.
     *
     * @param needs from {@link Dependencies#needs}
     * @param nameTaken which binding names in the template's namespace belong to other objects
     * @throws RefusedException if the interpreter fails or a PriorityClass is missing
     */
    public Optional<Binding> decide(
            Detection.Result detected, @Nullable Binding existing, Needs needs, Predicate<String> nameTaken) {
        Unstructured template = detected.template();
        Policy holder = detected.verdict().holder();
        boolean wanted = detected.activation() == Activation.NOW || needs.anywhere();
        // Under a foreground deletion, a new binding would only be deleted again.
        if (existing == null && (!wanted || template.metadata().terminating())) {
            return Optional.empty();
        }
        Binding binding = existing != null ? existing : blank(template, nameTaken);
        binding = ApiVersions.record(
                binding,
                template,
                detected.activation() == Activation.NOW ? holder : null,
                conversions.versionsOf(template.gvk()));
        boolean governed = detected.activation() == Activation.NOW
                || (detected.activation() == Activation.DEFERRED && binding.claimed());
        if (holder == null) {
            binding = binding.withMetadata(Claim.erase(binding.metadata()));
        } else if (governed) {
            binding = binding.withMetadata(Claim.of(holder).mark(binding.metadata()));
            if (detected.activation() == Activation.NOW) {
                binding = binding.withSpec(withPolicy(binding.spec(), holder, template))
                        .withMetadata(binding.metadata()
                                .withAnnotation(Annotations.GRACE_PERIOD, writtenGracePeriod(holder))
                                .withAnnotation(Annotations.DUPLICATED_STATUS, duplicatedStatus(holder)));
            }
            binding = interpreted(binding, conversions.at(template, binding.versionOf(template)));
        }
        if (governed
                || ((needs.anywhere() || !needs.parents().isEmpty())
                        && detected.verdict().missingOverrides().isEmpty())) {
            binding = following(binding, template);
        }
        return Optional.of(needs.applyTo(binding));
    }

    private static Binding blank(Unstructured template, Predicate<String> nameTaken) {
        Key key = new Key(template.key().namespace(), Names.binding(template.id(), nameTaken));
        return new Binding(Meta.named(key), BindingSpec.of(BindingSpec.Reference.to(template)), BindingStatus.EMPTY);
    }

    /** Ties the binding to this version of the template, which is what lets that version be delivered. */
    private static Binding following(Binding binding, Unstructured template) {
        BindingSpec.Reference known = binding.spec().resource();
        String knownDigest = binding.metadata().annotation(Annotations.TEMPLATE_DIGEST);
        // Status writes move the template's resource version too, and must not cause a write here.
        boolean same = known.id().equals(template.id())
                && known.uid().equals(template.metadata().uid())
                && !knownDigest.isEmpty()
                && knownDigest.equals(template.digest());
        Binding tied =
                same ? binding : binding.withSpec(binding.spec().withResource(BindingSpec.Reference.to(template)));
        Meta meta = tied.metadata()
                .withAnnotation(Annotations.TEMPLATE_DIGEST, template.digest())
                .withLabel(tied.idLabel(), tied.permanentId())
                .withFinalizer(tied.finalizer());
        // The garbage collector may be orphaning the binding of a template that is being deleted.
        return tied.withMetadata(
                template.metadata().terminating()
                        ? meta
                        : meta.withOwnerReferences(
                                List.of(Meta.Owner.controller(template.gvk(), template.metadata()))));
    }

    private BindingSpec withPolicy(BindingSpec spec, Policy holder, Unstructured template) {
        Policy.Spec policy = holder.spec();
        return spec.with(changed -> changed.placement(policy.placement())
                .propagateDeps(policy.propagateDeps()
                        || policy.resourceSelectors().stream()
                                .anyMatch(selector -> selector.kind().equals("ServiceImport")))
                .schedulerName(policy.schedulerName())
                .failover(Optional.ofNullable(policy.failover())
                        .map(Failover::withDefaults)
                        .orElse(null))
                .conflictResolution(policy.conflictResolution())
                .preserveResourcesOnDeletion(policy.preserveResourcesOnDeletion())
                .suspension(suspension(policy.suspension(), spec.suspension()))
                .schedulePriority(template.key().namespaced() ? priority(holder) : null)
                .workloadAffinityGroups(
                        template.key().namespaced() ? groups(policy.placement().workloadAffinity(), template) : null));
    }

    private static String writtenGracePeriod(Policy holder) {
        return Optional.ofNullable(holder.spec().failover())
                .map(Failover::application)
                .map(Failover.OfApplication::gracePeriodSeconds)
                .map(String::valueOf)
                .orElse("");
    }

    private static String duplicatedStatus(Policy holder) {
        String asked = holder.metadata().annotation(Annotations.DUPLICATED_STATUS);
        if (!List.of("", "sum", "least").contains(asked)) {
            throw new RefusedException(
                    "ApplyPolicyFailed",
                    "the annotation " + Annotations.DUPLICATED_STATUS + " of " + holder + " must be sum or least");
        }
        return asked;
    }

    /** Notes what the scheduler must know of the template beyond its size. */
    private static Meta withTraits(Meta binding, ObjectNode template) {
        // Each copy of an Indexed Job would count from zero.
        boolean indexed = Gvk.of(template).equals(Kinds.JOB.gvk())
                && template.at("/spec/completionMode").asString("").equals("Indexed");
        return binding.withAnnotation(Annotations.INDIVISIBLE, indexed ? "true" : "")
                .withAnnotation(Annotations.OWN_DISKS, Disks.makesClaims(template) ? "true" : "");
    }

    private static BindingSpec.@Nullable Suspension suspension(
            Policy.@Nullable Suspension asked, BindingSpec.@Nullable Suspension found) {
        Boolean scheduling = found == null ? null : found.scheduling();
        if (asked == null) {
            return scheduling == null ? null : new BindingSpec.Suspension(null, null, scheduling);
        }
        return new BindingSpec.Suspension(asked.dispatching(), asked.dispatchingOnClusters(), scheduling);
    }

    private BindingSpec.@Nullable Priority priority(Policy holder) {
        Policy.SchedulePriority asked = holder.spec().schedulePriority();
        if (asked == null) {
            return null;
        }
        return priorityClasses
                .apply(asked.priorityClassName())
                .map(found ->
                        new BindingSpec.Priority(found.tree().path("value").asInt(0)))
                .orElseThrow(() -> new RefusedException(
                        "ApplyPolicyFailed",
                        holder + " names the PriorityClass " + asked.priorityClassName() + ", which does not exist"));
    }

    private static BindingSpec.@Nullable AffinityGroups groups(
            Placement.@Nullable WorkloadAffinity asked, Unstructured template) {
        if (asked == null) {
            return null;
        }
        var groups = new BindingSpec.AffinityGroups(
                group(asked.affinity(), template), group(asked.antiAffinity(), template));
        return groups.affinityGroup().isEmpty() && groups.antiAffinityGroup().isEmpty() ? null : groups;
    }

    private static String group(Placement.@Nullable Grouping grouping, Unstructured template) {
        if (grouping == null || !template.metadata().labels().containsKey(grouping.groupByLabelKey())) {
            return "";
        }
        return grouping.groupByLabelKey() + "=" + template.metadata().label(grouping.groupByLabelKey());
    }

    private Binding interpreted(Binding binding, Unstructured template) {
        ObjectNode tree = template.tree();
        List<Component> components = ask("GetComponentsFailed", () -> interpreter.components(tree));
        Optional<Replicas> replicas =
                components.isEmpty() ? ask("GetReplicasFailed", () -> interpreter.replicas(tree)) : Optional.empty();
        Binding sized = binding.withSpec(binding.spec()
                .with(changed -> changed.components(components)
                        .replicas(replicas.map(Replicas::count).orElse(0))
                        .replicaRequirements(replicas.map(Replicas::requirements)
                                .map(needs -> inNamespace(needs, template.key().namespace()))
                                .orElse(null))));
        return DependencyRecord.record(
                sized.withMetadata(withTraits(sized.metadata(), tree)),
                interpreter.source(template.gvk(), Operation.DEPENDENCIES),
                () -> Stream.concat(
                                ask("GetDependenciesFailed", () -> interpreter.dependencies(tree)).stream(),
                                olderNeeds.of(template).stream())
                        .distinct()
                        .toList());
    }

    /** Whoever estimates room for the replicas needs to know whose quota they fall under. */
    private static ReplicaRequirements inNamespace(ReplicaRequirements needs, String namespace) {
        return needs.namespace().isEmpty()
                ? new ReplicaRequirements(
                        needs.nodeClaim(), needs.resourceRequest(), namespace, needs.priorityClassName())
                : needs;
    }

    private static <T> T ask(String failureReason, Supplier<T> question) {
        try {
            return question.get();
        } catch (InterpreterException failure) {
            throw new RefusedException(failureReason, failure.getMessage());
        }
    }
}
