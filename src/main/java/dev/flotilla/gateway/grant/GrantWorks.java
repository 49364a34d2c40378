package dev.flotilla.gateway.grant;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Finalizers;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** The two Works that carry the impersonator account's role and its binding, named as Karmada's are. */
final class GrantWorks {
    private static final String NAME = "karmada-impersonator";

    static final ObjectId ROLE = ObjectId.of(Kinds.CLUSTER_ROLE.gvk(), Key.clusterScoped(NAME));
    static final ObjectId BINDING = ObjectId.of(RoleBinding.TYPE.gvk(), Key.clusterScoped(NAME));

    private GrantWorks() {}

    static Key keyOf(ObjectId object, String cluster) {
        return new Key(Names.executionNamespace(cluster), Names.work(object, taken -> false));
    }

    /** The fields of the role that are ours to write. */
    static ObjectNode role(Holders holders) {
        return Json.object().set("rules", Json.MAPPER.valueToTree(holders.impersonation()));
    }

    /** The same for its binding. As in Karmada, the account's namespace is named like that of its Secret on the hub. */
    static ObjectNode binding(String namespace) {
        ObjectNode fields = Json.object();
        fields.putArray("subjects")
                .addObject()
                .put("kind", "ServiceAccount")
                .put("name", NAME)
                .put("namespace", namespace);
        fields.putObject("roleRef")
                .put("apiGroup", ROLE.gvk().group())
                .put("kind", ROLE.gvk().kind())
                .put("name", NAME);
        return fields;
    }

    static Work create(ObjectId object, ObjectNode fields, Cluster cluster) {
        ObjectNode manifest = Json.tree(object.gvk());
        manifest.set("metadata", Json.tree(Meta.named(object.key()).withLabel(Labels.SYSTEM, "true")));
        // Not from the Cluster's UID: a member that is joined again may still have the copy, and it must stay ours.
        Meta metadata = Meta.named(keyOf(object, cluster.name()))
                .withLabel(Labels.WORK_ID, Names.derivedId("work", object.identity(), cluster.name()))
                .withFinalizer(Finalizers.WORK);
        return new Work(metadata, new Work.Spec(workload(manifest.setAll(fields)), false, false), Work.Status.EMPTY);
    }

    /** Whether it is the grant's, and not that of a user's template which has the same name. */
    static boolean carries(Work work, ObjectId object) {
        return work.binding().isEmpty() && work.manifests().size() == 1 && work.holds(object.identity());
    }

    /** Keeps the Work's id and all else, by which the member's object is known for ours. */
    static Work update(Work work, ObjectNode fields) {
        ObjectNode manifest = work.manifests().get(0).tree();
        ObjectNode wanted = manifest.deepCopy().setAll(fields);
        return wanted.equals(manifest)
                ? work
                : work.withSpec(new Work.Spec(
                        workload(wanted),
                        work.spec().suspendDispatching(),
                        work.spec().preserveResourcesOnDeletion()));
    }

    private static Work.Workload workload(ObjectNode manifest) {
        return new Work.Workload(List.of(Manifest.of(manifest)));
    }
}
