package dev.flotilla.delivery;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The fields of Kubernetes' own kinds that cannot change once a copy exists, and that a member has a hand in. */
final class FixedFields {
    /** What a member fills in where the manifest is silent. It stays, whoever wrote it. */
    private static final Map<String, List<String>> FILLED = Map.of(
            "PersistentVolumeClaim.",
                    List.of(
                            "volumeName",
                            "storageClassName",
                            "volumeAttributesClassName",
                            "dataSource",
                            "dataSourceRef"),
            "PersistentVolume.", List.of("claimRef", "nodeAffinity", "volumeAttributesClassName"),
            "Service.", List.of("clusterIP", "clusterIPs", "loadBalancerClass"),
            "Node.", List.of("podCIDR", "podCIDRs", "providerID"));

    /** What a member's admission may rewrite at the creation. It stays for as long as the manifest says the same. */
    private static final Map<String, List<String>> ADMITTED = Map.of(
            "PersistentVolumeClaim.", List.of("accessModes", "storageClassName", "volumeMode", "selector"),
            "StatefulSet.apps", List.of("volumeClaimTemplates", "podManagementPolicy"),
            "Job.batch", List.of("template", "podFailurePolicy"));

    private FixedFields() {}

    /** Notes on the object what its manifest says in those parts. */
    static void record(ObjectNode desired) {
        fixedPart(desired)
                .ifPresent(part ->
                        desired.withObject("/metadata/annotations").put(Annotations.FIXED_DIGEST, Json.digest(part)));
    }

    /** Changes {@code desired}, on which {@link #record} has run. An edit that cannot be made is sent, to be refused. */
    static void keepMembers(ObjectNode desired, ObjectNode observed) {
        if (!(desired.get("spec") instanceof ObjectNode spec && observed.get("spec") instanceof ObjectNode theirs)) {
            return;
        }
        Gvk kind = Gvk.of(desired);
        boolean unedited = digestOn(desired).equals(digestOn(observed));
        if (kind.equals(Kinds.POD.gvk())) {
            desired.set("spec", PodSpecs.updated(unedited ? theirs : spec, spec, theirs));
            return;
        }
        if (unedited) {
            spec.setAll(theirs.deepCopy().retain(ADMITTED.getOrDefault(kind.groupKind(), List.of())));
        }
        // A Service of another type may not have what this one has, and Kubernetes then sorts that out itself.
        if (spec.path("type").equals(theirs.path("type"))) {
            theirs.deepCopy()
                    .retain(FILLED.getOrDefault(kind.groupKind(), List.of()))
                    .forEachEntry(spec::putIfAbsent);
        }
    }

    private static Optional<ObjectNode> fixedPart(ObjectNode object) {
        if (!(object.get("spec") instanceof ObjectNode spec)) {
            return Optional.empty();
        }
        return Gvk.of(object).equals(Kinds.POD.gvk())
                ? Optional.of(PodSpecs.fixedPart(spec))
                : Optional.ofNullable(ADMITTED.get(Gvk.of(object).groupKind()))
                        .map(fields -> spec.deepCopy().retain(fields));
    }

    private static JsonNode digestOn(ObjectNode object) {
        return object.at("/metadata/annotations").path(Annotations.FIXED_DIGEST);
    }
}
