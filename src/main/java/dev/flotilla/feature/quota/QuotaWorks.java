package dev.flotilla.feature.quota;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.Quota;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.node.ObjectNode;

/** The Works that carry a quota's static assignments, named and labelled as Karmada's are. */
final class QuotaWorks {
    private static final String NAMESPACE_LABEL = "federatedresourcequota.karmada.io/namespace";
    private static final String NAME_LABEL = "federatedresourcequota.karmada.io/name";
    private static final Gvk RESOURCE_QUOTA = new Gvk("v1", "ResourceQuota");

    private record Limits(Map<String, Quantity> hard, Map<String, Quantity> used) {}

    private QuotaWorks() {}

    static Optional<Key> quotaOf(Work work) {
        String name = work.metadata().label(NAME_LABEL);
        return name.isEmpty()
                ? Optional.empty()
                : Optional.of(new Key(work.metadata().label(NAMESPACE_LABEL), name));
    }

    /** @param taken tells which Work names in that cluster belong to other objects */
    static Work create(Quota quota, Quota.Assignment assignment, Predicate<String> taken) {
        var key = new Key(
                Names.executionNamespace(assignment.clusterName()),
                Names.work(ObjectId.of(RESOURCE_QUOTA, quota.key()), taken));
        String id = Names.derivedId("work", quota.metadata().uid(), assignment.clusterName());
        ObjectNode manifest = Json.tree(RESOURCE_QUOTA);
        manifest.set(
                "metadata",
                Json.tree(Meta.named(quota.key())
                        .withLabel(Labels.MANAGED, "true")
                        .withLabel(Labels.WORK_ID, id)
                        .withAnnotation(Annotations.WORK_NAMESPACE, key.namespace())
                        .withAnnotation(Annotations.WORK_NAME, key.name())));
        Annotations.recordManagedKeys(manifest);
        Meta metadata = Meta.named(key)
                .withLabel(Labels.WORK_ID, id)
                .withLabel(NAMESPACE_LABEL, quota.key().namespace())
                .withLabel(NAME_LABEL, quota.name())
                .withFinalizer(Finalizers.WORK);
        return new Work(metadata, new Work.Spec(holding(manifest, assignment), false, false), Work.Status.EMPTY);
    }

    /** The Work with the assignment's limits. It is returned as it is if they are equal, however they are spelt. */
    static Work update(Work work, Quota.Assignment assignment) {
        ObjectNode manifest = work.manifests().get(0).tree();
        if (Json.read(manifest.withObjectProperty("spec"), Limits.class).hard().equals(assignment.hard())) {
            return work;
        }
        return work.withSpec(new Work.Spec(
                holding(manifest, assignment),
                work.spec().suspendDispatching(),
                work.spec().preserveResourcesOnDeletion()));
    }

    /** Empty until the member has reported. */
    static Optional<Quota.ClusterUsage> report(Work work) {
        return work.status().manifestStatuses().stream()
                .findFirst()
                .map(Work.ManifestStatus::status)
                .map(status -> Json.read(status.tree(), Limits.class))
                .map(limits -> new Quota.ClusterUsage(work.cluster(), limits.hard(), limits.used()));
    }

    private static Work.Workload holding(ObjectNode manifest, Quota.Assignment assignment) {
        manifest.withObjectProperty("spec").set("hard", Json.tree(assignment.hard()));
        return new Work.Workload(List.of(Manifest.of(manifest)));
    }
}
