package dev.flotilla.server;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.crd.Definitions;
import dev.flotilla.kube.client.ApiException;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.hub.Templates;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Installs and upgrades what Flotilla needs on the hub. On a hub that has it all, it writes nothing. */
final class Installer {
    private static final Logger LOG = LoggerFactory.getLogger(Installer.class);
    private static final ObjectId CLUSTER_API =
            ObjectId.of(Kinds.API_SERVICE.gvk(), Key.clusterScoped("v1alpha1.cluster.karmada.io"));

    /** Kept as bytes, since the trees are large and rarely needed. */
    private record Definition(ObjectId id, String digest, RawJson content) {}

    private final ApiServer server;
    private final Templates cached;
    private final List<Definition> definitions;
    private boolean upgraded;

    /** @param server takes writes whether or not this process leads: the lease needs a namespace to be in */
    Installer(ApiServer server, Templates cached) {
        this.server = server;
        this.cached = cached;
        ObjectNode namespace = Json.object().put("apiVersion", "v1").put("kind", "Namespace");
        namespace.putObject("metadata").put("name", Names.SYSTEM_NAMESPACE);
        definitions = Stream.of(List.of(namespace), Definitions.customResources(), Definitions.admissionPolicies())
                .flatMap(List::stream)
                .map(object -> new Definition(ObjectId.of(object), Json.digest(object), RawJson.of(object)))
                .toList();
    }

    /**
     * Upgrades once, and afterwards only restores what has been deleted, so that two releases running side by side do
     * not take turns. Returns whether it wrote anything.
     *
     * @throws NotReadyException until the kinds involved have been listed
     */
    boolean install() {
        boolean wrote = false;
        for (Definition definition : definitions) {
            if (!applies(definition)) {
                continue;
            }
            Optional<Unstructured> existing = cached.find(definition.id());
            boolean outdated = !upgraded
                    && !definition.id().gvk().equals(Kinds.NAMESPACE.gvk())
                    && existing.filter(found -> !found.metadata()
                                    .annotation(Annotations.DEFINITION_DIGEST)
                                    .equals(definition.digest()))
                            .isPresent();
            if (existing.isEmpty() || outdated) {
                write(definition, existing);
                wrote = true;
            }
        }
        upgraded = true;
        return wrote;
    }

    private boolean applies(Definition definition) {
        ObjectId id = definition.id();
        if (id.name().equals(Kinds.CLUSTER.qualifiedName()) && id.gvk().equals(Kinds.CRD.gvk())) {
            // Where an aggregated API server serves Clusters already, that is used.
            return cached.find(CLUSTER_API)
                    .filter(api -> api.tree().path("spec").hasNonNull("service"))
                    .isEmpty();
        }
        // A hub before Kubernetes 1.30 has no admission policies, and they may be among the skipped APIs.
        return !id.gvk().group().equals("admissionregistration.k8s.io")
                || cached.served(id.gvk()).isPresent();
    }

    private void write(Definition definition, Optional<Unstructured> existing) {
        ObjectNode object = definition.content().tree();
        Meta meta = existing.map(Unstructured::metadata)
                .orElse(Meta.named(definition.id().key()));
        object.set("metadata", Json.tree(meta.withAnnotation(Annotations.DEFINITION_DIGEST, definition.digest())));
        ResourceType type =
                cached.store(definition.id().gvk()).typeOf(definition.id().key());
        if (existing.isPresent()) {
            server.replace(type, object);
        } else {
            try {
                server.create(type, object);
            } catch (ApiException failure) {
                if (!failure.conflict()) {
                    throw failure;
                }
            }
        }
        LOG.info("{} {}", existing.isPresent() ? "upgraded" : "installed", definition.id());
    }
}
