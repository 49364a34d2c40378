package dev.flotilla.delivery;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Condition;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.ConflictResolution;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.DriftRules;
import dev.flotilla.fate.Fate;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides what to write to a member: whose an object is, what an update keeps, and what counts as drift. */
final class MemberObjects {
    private static final List<String> OWN_LABELS = List.of(
            Labels.MANAGED,
            Labels.WORK_ID,
            Labels.BINDING_ID,
            Labels.CLUSTER_BINDING_ID,
            Labels.POLICY_ID,
            Labels.CLUSTER_POLICY_ID);
    private static final List<String> OWN_ANNOTATIONS = List.of(
            Annotations.WORK_NAMESPACE,
            Annotations.WORK_NAME,
            Annotations.BINDING_NAMESPACE,
            Annotations.BINDING_NAME,
            Annotations.CLUSTER_BINDING_NAME,
            Annotations.TEMPLATE_UID,
            Annotations.TEMPLATE_GENERATION,
            Annotations.FIXED_DIGEST,
            Annotations.MANIFEST_DIGEST,
            Annotations.ORIGIN_UID,
            Annotations.MANAGED_LABELS,
            Annotations.MANAGED_ANNOTATIONS,
            Annotations.CONFLICT_RESOLUTION,
            Annotations.POLICY_NAMESPACE,
            Annotations.POLICY_NAME,
            Annotations.CLUSTER_POLICY_NAME);

    private MemberObjects() {}

    /** The manifest with the labels and annotations that tie the object to its Work. A rendered manifest has them already. */
    static ObjectNode desired(WorkItem item) {
        Work work = item.work();
        Manifest manifest = item.manifest();
        ObjectNode object = manifest.tree();
        ObjectNode metadata = object.withObjectProperty("metadata");
        metadata.withObjectProperty("labels").put(Labels.MANAGED, "true").put(Labels.WORK_ID, work.permanentId());
        metadata.withObjectProperty("annotations")
                .put(Annotations.WORK_NAMESPACE, work.key().namespace())
                .put(Annotations.WORK_NAME, work.name());
        metadata.remove(List.of("resourceVersion", "uid"));
        if (!item.rules().equals(DriftRules.DEFAULT)) {
            metadata.withObjectProperty("annotations").put(Annotations.MANIFEST_DIGEST, Json.digest(manifest.tree()));
        }
        HubChoices.dropAdmitted(object);
        FixedFields.record(object);
        Annotations.recordManagedKeys(object);
        return object;
    }

    /** By this Work's id or its template's UID. The managed label alone could be another hub's. */
    static boolean isOurs(Work work, Unstructured observed) {
        Meta meta = observed.metadata();
        // An earlier run of a Job in this cluster has been counted, and must not be taken for this one.
        if (observed.gvk().equals(Kinds.JOB.gvk())
                && work.binding().isPresent()
                && !meta.annotation(Annotations.JOB_RUN).equals(work.metadata().annotation(Annotations.JOB_RUN))) {
            return false;
        }
        if (meta.label(Labels.WORK_ID).equals(work.permanentId())) {
            return true;
        }
        String templateUid = meta.annotation(Annotations.TEMPLATE_UID);
        return !templateUid.isEmpty()
                && meta.annotation(Annotations.WORK_NAMESPACE).equals(work.key().namespace())
                && templateUid.equals(work.templateUid());
    }

    /** Whether our copy has been written from this very manifest. The Work forgets that with any failure, however passing. */
    static boolean isDelivered(WorkItem item, Unstructured copy) {
        String digest = copy.metadata().annotation(Annotations.MANIFEST_DIGEST);
        return item.work().upToDate()
                || (!digest.isEmpty()
                        && digest.equals(Json.digest(item.manifest().tree())));
    }

    /** Whether this hub left the object behind, and so may take it up again. */
    static boolean wasLeftBehind(Work work, Unstructured observed) {
        return observed.metadata()
                .annotation(Annotations.LEFT_BY)
                .equals(work.key().namespace());
    }

    static boolean mayOverwrite(ObjectNode desired) {
        return desired.at("/metadata/annotations")
                .path(Annotations.CONFLICT_RESOLUTION)
                .asString("")
                .equals(ConflictResolution.OVERWRITE.annotationValue());
    }

    /** Overrules the member's autoscaler once, when the manifest says so: to stop the copy, or to raise it to its share. */
    static void resize(ObjectNode retained, ObjectNode manifest, ObjectNode observed) {
        JsonNode asked = manifest.at("/metadata/annotations").path(Annotations.RESIZED);
        if (!asked.isMissingNode()
                && !asked.equals(observed.at("/metadata/annotations").path(Annotations.RESIZED))) {
            int share = manifest.at("/spec/replicas").asInt(1);
            retained.withObjectProperty("spec")
                    .put(
                            "replicas",
                            share == 0
                                    ? 0
                                    : Math.max(
                                            share, retained.at("/spec/replicas").asInt(0)));
        }
    }

    /**
     * A hash of the parts of a member's object that we answer for, and of what it was written from. While it stays the
     * same, writing again would change nothing.
     */
    static String fingerprint(ObjectNode observed, long workGeneration, String retainRevision, DriftRules rules) {
        JsonNode metadata = observed.path("metadata");
        ObjectNode content = Json.object().setAll(observed);
        content.remove("status");
        ObjectNode written = content.putObject("metadata")
                .put("uid", metadata.path("uid").asString(""))
                .put("workGeneration", workGeneration)
                .put("retain", retainRevision);
        managedKeys(metadata, Annotations.MANAGED_LABELS)
                .forEach(key ->
                        written.set("label " + key, metadata.path("labels").get(key)));
        managedKeys(metadata, Annotations.MANAGED_ANNOTATIONS)
                .forEach(key -> written.set(
                        "annotation " + key, metadata.path("annotations").get(key)));
        if (!rules.equals(DriftRules.DEFAULT)) {
            written.set("rules", Json.tree(rules));
        }
        if (rules.ownsWhole()) {
            written.set("labels", metadata.get("labels")).set("annotations", metadata.get("annotations"));
        }
        return Json.digest(content);
    }

    /** The metadata of an object that is left in place. One that a user asked to preserve keeps no trace of the hub. */
    static Meta released(Work work, Meta observed, Fate.Spared why) {
        Meta meta = why == Fate.Spared.PRESERVED
                ? observed
                : observed.withLabel(Labels.LEFT_BEHIND, why.label())
                        .withAnnotation(Annotations.LEFT_BY, work.key().namespace());
        for (String label : OWN_LABELS) {
            meta = meta.withLabel(label, "");
        }
        for (String annotation : OWN_ANNOTATIONS) {
            meta = meta.withAnnotation(annotation, "");
        }
        return meta;
    }

    static boolean isFinishedJob(Gvk kind, JsonNode status) {
        return kind.equals(Kinds.JOB.gvk())
                && status.path("conditions")
                        .valueStream()
                        .anyMatch(condition -> Set.of("Complete", "Failed")
                                        .contains(condition.path("type").asString(""))
                                && condition.path("status").asString("").equals(Condition.TRUE));
    }

    private static List<String> managedKeys(JsonNode metadata, String list) {
        return Arrays.asList(
                metadata.path("annotations").path(list).asString("").split(",", -1));
    }
}
