package dev.flotilla.clearance;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.ApiObject;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Scope;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.policy.Claim;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.BindingSpec;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.brake.BrakeController;
import dev.flotilla.brake.Marks;
import dev.flotilla.detector.Detector;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.DependencyRecord;
import dev.flotilla.fate.Fate;
import dev.flotilla.fate.Fates;
import dev.flotilla.fate.Situation;
import dev.flotilla.fate.Situations;
import dev.flotilla.kube.cache.Store;
import dev.flotilla.kube.hub.Bindings;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import dev.flotilla.kube.hub.Works;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks {@link Fates} about a deleted Work's copy on what the hub holds at this moment. A binding only says what users
 * wanted when it was written, so the copy must also be unwanted by the binding that would be written now.
 */
public final class HubClearance {
    private final Templates templates;
    private final Store<Policy> policies;
    private final Bindings bindings;
    private final Works works;
    private final Clusters clusters;
    private final Situations situations;
    private final Detector detector;
    private final Scope scope;
    private final BrakeController brake;

    public HubClearance(
            Templates templates,
            Store<Policy> policies,
            Bindings bindings,
            Works works,
            Clusters clusters,
            Situations situations,
            Detector detector,
            Scope scope,
            BrakeController brake) {
        this.brake = brake;
        this.templates = templates;
        this.policies = policies;
        this.bindings = bindings;
        this.works = works;
        this.clusters = clusters;
        this.situations = situations;
        this.detector = detector;
        this.scope = scope;
    }

    /** Empty if the Work must go without anything being done in the member. */
    public Optional<Fate> fateOf(Work work, Manifest manifest, Cluster cluster) {
        if (cluster.metadata().terminating()) {
            if (stays(cluster)) {
                throw new NotReadyException(
                        "the cluster " + cluster.name() + " is being deleted in the cache but not on the hub");
            }
            // Deleting the CRD deletes every Cluster, which nobody means as "empty the fleet".
            if (!cluster.ready() || isBeingDeleted(definitionOf(Kinds.CLUSTER))) {
                return Marks.holdOn(work).map(Marks.Hold::fate);
            }
        }
        Fate fate = decide(work, manifest, cluster);
        if (fate instanceof Fate.Delete) {
            return brake.objection(work).or(() -> Optional.of(fate));
        }
        // The Work stays as the record of a wanted copy until a successor exists, unless none can be made before it
        // goes.
        boolean blocksSuccessor = !fate.leaves()
                && !cluster.metadata().terminating()
                && (isBeingDeleted(definitionOf(Kinds.WORK))
                        || (isBeingDeleted(namespaceId(work.key().namespace())) && stays(cluster)));
        return blocksSuccessor ? Optional.empty() : Optional.of(fate);
    }

    private Fate decide(Work work, Manifest manifest, Cluster cluster) {
        ObjectId id = manifest.id();
        String uid = work.templateUid();
        Unstructured template = uid.isEmpty()
                ? null
                : templates
                        .live(id)
                        .filter(found -> found.metadata().uid().equals(uid))
                        .orElse(null);
        Binding binding = work.binding()
                .flatMap(recorded ->
                        bindings.live(bindings.of(id).map(Binding::key).orElse(recorded)))
                .filter(found -> found.templateId().identity().equals(id.identity()) && found.isFor(uid))
                .orElse(null);
        Copy copy = Copy.of(work, manifest);
        Fate fate = fateOf(copy, template, binding);
        if (!fate.leaves()) {
            return fate;
        }
        if (template != null
                && !template.metadata().terminating()
                && copy.bound()
                && !cluster.metadata().terminating()) {
            Binding alive = binding == null || binding.metadata().terminating() ? null : binding;
            requireCurrent(
                    cluster,
                    clusters,
                    each -> List.of(each.metadata().uid(), each.metadata().labels(), each.spec()));
            Binding next = upcoming(template, alive, cluster).orElse(binding);
            return fateOf(copy, template, next);
        }
        return fate instanceof Fate.Delete delete && isPreservedByPolicy(manifest)
                ? new Fate.Release(delete.cause(), Fate.Spared.PRESERVED)
                : fate;
    }

    private Fate fateOf(Copy copy, @Nullable Unstructured template, @Nullable Binding binding) {
        boolean everywhere = template != null
                && !template.metadata().terminating()
                && template.gvk().equals(Kinds.NAMESPACE.gvk())
                && scope.propagatesByItself(template);
        var situation = new Situation(
                template,
                binding,
                everywhere ? List.of(copy.cluster()) : List.of(),
                List.of(copy),
                situations.facts(template, cluster -> Optional.empty()));
        return Objects.requireNonNull(Fates.now(situation).get(copy.cluster()));
    }

    /** The binding that the detector would write, once the caches that it reads agree with the hub. */
    private Optional<Binding> upcoming(Unstructured template, @Nullable Binding binding, Cluster cluster) {
        // Any other binding may be that of a workload which needs it.
        bindings.requireCaughtUp();
        for (BindingSpec.Parent parent :
                binding == null ? List.<BindingSpec.Parent>of() : binding.spec().requiredBy()) {
            if (works.of(parent.key()).stream().anyMatch(work -> work.cluster().equals(cluster.name()))) {
                bindings.live(parent.key())
                        .filter(found -> !found.metadata().terminating())
                        .ifPresent(this::requireSettled);
            }
        }
        return preview(template, binding);
    }

    /** A workload that runs beside a dependency may be about to ask for it again. */
    private void requireSettled(Binding workload) {
        Optional<Binding> next = templates
                .live(workload.templateId())
                .filter(template -> workload.isFor(template.metadata().uid()))
                .flatMap(template -> preview(template, workload));
        if (next.filter(binding -> !DependencyRecord.of(binding).equals(DependencyRecord.of(workload)))
                .isPresent()) {
            throw new NotReadyException("the dependencies of " + workload.templateId() + " are about to change");
        }
    }

    private Optional<Binding> preview(Unstructured template, @Nullable Binding binding) {
        Claim.on(template.metadata())
                .map(Claim::policy)
                .ifPresent(policy -> requireSame(
                        policy,
                        policies.live(policy),
                        policies,
                        each -> List.of(each.spec(), each.metadata().terminating())));
        if (binding != null) {
            requireSame(
                    binding.key(),
                    Optional.of(binding),
                    bindings,
                    each -> List.of(each.spec(), each.metadata().annotations()));
        }
        return detector.preview(template, binding);
    }

    private static <T extends ApiObject> void requireCurrent(T cached, Store<T> store, Function<T, ?> part) {
        requireSame(cached.key(), store.live(cached.key()), store, part);
    }

    private static <T extends ApiObject> void requireSame(
            Key key, Optional<T> live, Store<T> cache, Function<T, ?> part) {
        if (!live.map(part).equals(cache.find(key).map(part))) {
            throw new NotReadyException(
                    cache.typeOf(key).gvk().kind() + " " + key + " is newer on the hub than in the cache");
        }
    }

    /** The policy may have been told to preserve just before the template went, and its binding never have heard. */
    private boolean isPreservedByPolicy(Manifest manifest) {
        return Claim.on(Unstructured.of(manifest.tree()).metadata())
                .flatMap(claim -> policies.live(claim.policy())
                        .filter(policy -> policy.permanentId().equals(claim.id())))
                .filter(policy -> Boolean.TRUE.equals(policy.spec().preserveResourcesOnDeletion()))
                .isPresent();
    }

    /** The cache may be behind a removal, or ahead of a restored hub. */
    private boolean stays(Cluster cluster) {
        return clusters.live(cluster.key())
                .filter(found -> !found.metadata().terminating())
                .isPresent();
    }

    private boolean isBeingDeleted(ObjectId id) {
        return templates
                .live(id)
                .filter(found -> found.metadata().terminating())
                .isPresent();
    }

    private static ObjectId definitionOf(ResourceType type) {
        return ObjectId.of(Kinds.CRD.gvk(), Key.clusterScoped(type.qualifiedName()));
    }

    private static ObjectId namespaceId(String name) {
        return ObjectId.of(Kinds.NAMESPACE.gvk(), Key.clusterScoped(name));
    }
}
