package dev.flotilla.feature.services;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.networking.ServiceImport;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Decides the Service that the hub holds for a ServiceImport. It goes wherever the import does, as its dependency. */
public final class DerivedService {
    private DerivedService() {}

    static Key keyOf(Key serviceImport) {
        return new Key(serviceImport.namespace(), Relay.DERIVED + serviceImport.name());
    }

    /** Empty for an import that has no spec yet. It is owned by the import, and so goes with it. */
    public static Optional<ObjectNode> of(Unstructured serviceImport) {
        return Optional.ofNullable(
                        Json.read(serviceImport.tree(), ServiceImport.class).spec())
                .map(asked -> {
                    ObjectNode service = Json.tree(Kinds.SERVICE.gvk());
                    service.set(
                            "metadata",
                            Json.tree(Meta.named(keyOf(serviceImport.key()))
                                    .withOwnerReferences(List.of(
                                            Meta.Owner.controller(serviceImport.gvk(), serviceImport.metadata())))));
                    ObjectNode spec = service.putObject("spec")
                            .put("type", "ClusterIP")
                            .put(
                                    "sessionAffinity",
                                    asked.sessionAffinity().isEmpty() ? "None" : asked.sessionAffinity());
                    spec.set("ports", Json.MAPPER.valueToTree(asked.ports()));
                    if (asked.sessionAffinityConfig() != null) {
                        spec.set("sessionAffinityConfig", Json.tree(asked.sessionAffinityConfig()));
                    }
                    if (asked.type().equals(ServiceImport.HEADLESS)) {
                        spec.put("clusterIP", "None");
                    }
                    return service;
                });
    }

    /** Why an existing Service of that name must be left alone. One that Karmada derived has no owner and no selector. */
    static Optional<String> objection(Unstructured existing, ObjectNode wanted) {
        JsonNode spec = existing.tree().path("spec");
        boolean foreign = existing.metadata().ownerReferences().stream()
                .anyMatch(
                        owner -> !owner.kind().equals(Kinds.SERVICE_IMPORT.gvk().kind()));
        if (foreign || !spec.path("selector").isEmpty() || !spec.path("type").equals(wanted.at("/spec/type"))) {
            return Optional.of(existing.id() + " is not one that was derived");
        }
        boolean changesType = spec.path("clusterIP").asString("").equals("None")
                != wanted.path("spec").has("clusterIP");
        return changesType
                ? Optional.of("its type cannot change; delete " + existing.id() + " to have it made anew")
                : Optional.empty();
    }

    /** The merge patch that brings the Service in line; empty if it is. What the hub fills in is no difference. */
    static ObjectNode patch(Unstructured existing, ObjectNode wanted) {
        ObjectNode patch = Json.object();
        ObjectNode held = existing.tree();
        if (!portsOf(held).equals(portsOf(wanted))) {
            patch.withObjectProperty("spec").set("ports", wanted.at("/spec/ports"));
        }
        for (String field : List.of("sessionAffinity", "sessionAffinityConfig")) {
            JsonNode asked = wanted.path("spec").path(field);
            if (!asked.isMissingNode() && !asked.equals(held.path("spec").path(field))) {
                patch.withObjectProperty("spec").set(field, asked);
            }
        }
        if (!existing.metadata()
                .ownerReferences()
                .equals(Unstructured.of(wanted.deepCopy()).metadata().ownerReferences())) {
            patch.withObjectProperty("metadata").set("ownerReferences", wanted.at("/metadata/ownerReferences"));
        }
        return patch;
    }

    private static List<ServiceImport.Port> portsOf(ObjectNode service) {
        return service.at("/spec/ports")
                .valueStream()
                .map(port -> Json.read(port, ServiceImport.Port.class))
                .toList();
    }
}
