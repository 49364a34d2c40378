package dev.flotilla.delivery;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Containers;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import java.util.Comparator;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Asks a member what deleting one of its objects would delete with it. */
final class Occupants {
    private Occupants() {}

    /** Whether that is anything but our own withdrawn copies. It throws if the member cannot say. */
    static boolean anyIn(ApiServer member, Unstructured object, Work work) {
        if (Containers.isDefinition(object.id())) {
            // With no version served, its objects cannot be counted.
            return typeDefinedBy(object.tree())
                    .map(type -> anyOf(member, type, work))
                    .orElse(true);
        }
        return Containers.isContainer(object.id())
                && object.metadata().annotations().containsKey(Annotations.HOLDS_PRESERVED);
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

    private static boolean anyOf(ApiServer member, ResourceType type, Work work) {
        var found = new AtomicBoolean();
        Request all = Request.of(Request.Verb.GET, type, new Key("", ""), null);
        String token = "";
        do {
            token = member.page(all, token, item -> found.compareAndSet(false, !isWithdrawn(item, work)))
                    .path("continue")
                    .asString("");
        } while (!found.get() && !token.isEmpty());
        return found.get();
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
