package dev.flotilla.delivery;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Manifest;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Containers;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.member.Inventory;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Asks a member what deleting one of its objects would delete with it. */
final class Occupants {
    private Occupants() {}

    /**
     * Whether that is anything but our own withdrawn copies. It throws if the member cannot say.
     *
     * @param canWait whether to throw for an API that is unavailable, and not to count it as occupied
     */
    static boolean anyIn(ApiServer member, Unstructured object, Work work, boolean canWait) {
        if (Containers.isDefinition(object.id())) {
            // With no version served, its objects cannot be counted.
            return typeDefinedBy(object.tree())
                    .map(type -> Inventory.anyOf(member, type, "", item -> !isWithdrawn(item, work)))
                    .orElse(true);
        }
        return Containers.isContainer(object.id()) && anyInNamespace(member, object.name(), canWait);
    }

    /** Whether a deleted workload has a pod that has not ended. That of a custom kind counts if it owns it directly. */
    static boolean anyPodOf(ApiServer member, Manifest workload) {
        ObjectId id = workload.id();
        return id.key().namespaced()
                && Inventory.anyOf(member, Kinds.POD, id.namespace(), pod -> {
                    String hash = pod.at("/metadata/labels/pod-template-hash").asString("");
                    boolean owned = pod.at("/metadata/ownerReferences")
                            .valueStream()
                            .anyMatch(owner -> id.gvk().equals(Kinds.DEPLOYMENT.gvk())
                                    ? owner.path("name").asString("").equals(id.name() + "-" + hash)
                                    : Gvk.of(owner).groupKind().equals(id.gvk().groupKind())
                                            && owner.path("name").asString("").equals(id.name()));
                    return (owned || ObjectId.of(pod).equals(id))
                            && !Set.of("Succeeded", "Failed")
                                    .contains(pod.at("/status/phase").asString(""));
                });
    }

    private static boolean anyInNamespace(ApiServer member, String namespace, boolean canWait) {
        var inventory = new Inventory(member);
        boolean found = inventory.isOccupied(namespace, id -> false);
        if (!found && canWait && !inventory.unknown().isEmpty()) {
            throw new NotReadyException(
                    "the member's APIs " + inventory.unknown() + " cannot say what the namespace holds");
        }
        return found || !inventory.unknown().isEmpty();
    }

    private static Optional<ResourceType> typeDefinedBy(ObjectNode definition) {
        JsonNode spec = definition.path("spec");
        return spec.path("versions")
                .valueStream()
                .filter(version -> version.path("served").asBoolean(false))
                // The stored version needs no conversion webhook, which may have left already.
                .min(Comparator.comparing(version -> !version.path("storage").asBoolean(false)))
                .map(version -> new ResourceType(
                        new Gvk(
                                spec.path("group").asString("") + "/"
                                        + version.path("name").asString(""),
                                spec.at("/names/kind").asString("")),
                        spec.at("/names/plural").asString(""),
                        spec.path("scope").asString("").equals("Namespaced")));
    }

    private static boolean isWithdrawn(ObjectNode object, Work work) {
        JsonNode metadata = object.path("metadata");
        return metadata.has("deletionTimestamp")
                && metadata.path("annotations")
                        .path(Annotations.WORK_NAMESPACE)
                        .asString("")
                        .equals(work.key().namespace());
    }
}
