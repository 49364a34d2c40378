package dev.flotilla.server;

import dev.flotilla.api.core.Annotations;
import dev.flotilla.api.core.ApiException;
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
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Discovery;
import dev.flotilla.kube.hub.Clusters;
import dev.flotilla.kube.hub.Templates;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Installs and upgrades what Flotilla needs on the hub. On a hub that has it all, it writes nothing. */
final class Installer {
    private static final Logger LOG = LoggerFactory.getLogger(Installer.class);

    /** Kept as bytes, since the trees are large and rarely needed. */
    private record Definition(ObjectId id, String digest, RawJson content) {}

    private final ApiServer server;
    private final Templates cached;
    private @Nullable List<Definition> definitions;
    private boolean recentEnough;
    private boolean upgraded;

    /** It writes whether or not this process leads: the lease needs a namespace to be in. */
    Installer(HubConnection hub, Templates cached) {
        this.server = hub.server();
        this.cached = cached;
    }

    /** Why the hub cannot take all that must be installed; empty if it can. */
    String obstacle() {
        recentEnough = recentEnough
                || Discovery.read(server).resources().stream()
                        .anyMatch(served -> served.type().equals(Kinds.ADMISSION_POLICY));
        return recentEnough
                ? ""
                : "The hub does not serve " + Kinds.ADMISSION_POLICY.gvk()
                        + ", without which invalid policies would be stored. It needs Kubernetes 1.30 or later.";
    }

    /** Read on first use, off the thread that starts the process. */
    private List<Definition> definitions() {
        if (definitions == null) {
            ObjectNode namespace = Json.object().put("apiVersion", "v1").put("kind", "Namespace");
            namespace.putObject("metadata").put("name", Names.SYSTEM_NAMESPACE);
            // The roles come last, after the admission policies that limit what tenants do with them.
            definitions = Stream.of(
                            List.of(namespace),
                            Definitions.customResources(),
                            Definitions.admissionPolicies(),
                            Definitions.tenantRoles())
                    .flatMap(List::stream)
                    .map(object -> new Definition(ObjectId.of(object), Json.digest(object), RawJson.of(object)))
                    .toList();
        }
        return definitions;
    }

    /**
     * Upgrades once, and afterwards only restores what has been deleted, so that two releases running side by side do
     * not take turns. Returns whether it wrote anything.
     *
     * @throws NotReadyException until the kinds involved have been listed
     */
    boolean install() {
        boolean wrote = false;
        for (Definition definition : definitions()) {
            if (!applies(definition)) {
                continue;
            }
            Optional<Unstructured> existing = cached.find(definition.id());
            boolean outdated = !upgraded
                    && !definition.id().gvk().equals(Kinds.NAMESPACE.gvk())
                    && !Definitions.isShared(definition.id().name())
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
            return cached.find(Clusters.API).filter(Clusters::isAggregated).isEmpty();
        }
        return true;
    }

    private void write(Definition definition, Optional<Unstructured> existing) {
        ObjectNode object = definition.content().tree();
        Meta meta = existing.map(Unstructured::metadata)
                .orElse(Meta.named(definition.id().key()));
        var labels = new HashMap<>(meta.labels());
        labels.putAll(Json.strings(object.at("/metadata/labels")));
        object.set(
                "metadata",
                Json.tree(meta.withLabels(labels).withAnnotation(Annotations.DEFINITION_DIGEST, definition.digest())));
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
