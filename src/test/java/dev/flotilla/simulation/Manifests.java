package dev.flotilla.simulation;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The objects that users write in a history. */
final class Manifests {
    static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");
    static final ResourceType CLUSTER_ROLE =
            ResourceType.clusterScoped("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles");
    static final ResourceType WIDGET = ResourceType.namespaced("example.com/v1", "Widget", "widgets");
    static final Key DEFINITION = Key.clusterScoped(WIDGET.qualifiedName());
    static final List<ResourceType> TEMPLATES =
            List.of(Kinds.DEPLOYMENT, CONFIG_MAP, CLUSTER_ROLE, WIDGET, Kinds.CRD, Kinds.CLAIM);
    static final ResourceType REPLICA_SET = ResourceType.namespaced("apps/v1", "ReplicaSet", "replicasets");

    /** Served only in the histories that use them, since every watch slows the others down. */
    static final List<ResourceType> NETWORKING =
            List.of(Kinds.SERVICE, Kinds.ENDPOINT_SLICE, Kinds.SERVICE_EXPORT, Kinds.SERVICE_IMPORT);

    static final List<ResourceType> SERVED = Stream.concat(
                    TEMPLATES.stream(), Stream.of(Kinds.NAMESPACE, Kinds.SECRET, Kinds.JOB))
            .toList();

    /** How long a copy may be unhealthy, where its policy asks for failover. */
    static final Duration TOLERATION = Duration.ofSeconds(10);

    /** The annotation that every template's content is told by. */
    static final String EDITION = "edition";

    static final String CLAIM = "data";

    private Manifests() {}

    static ResourceType typeOf(JsonNode objectOrReference) {
        String kind = objectOrReference.path("kind").asString();
        return Stream.of(SERVED, NETWORKING, List.of(Kinds.CLUSTER, Kinds.MULTI_CLUSTER_SERVICE, REPLICA_SET))
                .flatMap(List::stream)
                .filter(type -> type.gvk().kind().equals(kind))
                .findFirst()
                .orElseThrow();
    }

    static ObjectNode named(Key key) {
        ObjectNode object = Json.object();
        ObjectNode metadata = object.putObject("metadata").put("name", key.name());
        if (key.namespaced()) {
            metadata.put("namespace", key.namespace());
        }
        return object;
    }

    /** @param config the ConfigMap that a Deployment mounts; empty for none */
    static ObjectNode template(ResourceType type, Key key, String team, int edition, int replicas, String config) {
        ObjectNode object = named(key);
        object.withObject("/metadata/labels").put("team", team);
        object.withObject("/metadata/annotations").put(EDITION, Integer.toString(edition));
        if (type.equals(CONFIG_MAP)) {
            object.putObject("data").put("setting", "value-" + edition);
        } else if (type.equals(Kinds.CRD)) {
            ObjectNode spec =
                    object.putObject("spec").put("group", WIDGET.gvk().group()).put("scope", "Namespaced");
            spec.putObject("names").put("kind", WIDGET.gvk().kind()).put("plural", WIDGET.plural());
            spec.putArray("versions")
                    .addObject()
                    .put("name", "v1")
                    .put("served", true)
                    .put("storage", true);
        } else if (type.equals(Kinds.DEPLOYMENT)) {
            object.putObject("spec").put("replicas", replicas);
            ObjectNode pod = object.withObject("/spec/template/spec");
            pod.putArray("containers").addObject().put("name", "app").put("image", "app:" + edition);
            if (!config.isEmpty()) {
                pod.putArray("volumes")
                        .addObject()
                        .put("name", "config")
                        .putObject("configMap")
                        .put("name", config);
            }
        }
        return object;
    }

    /** Has a Deployment mount the claim that a history may have. */
    static void mountClaim(ObjectNode deployment) {
        deployment
                .withArray("/spec/template/spec/volumes")
                .addObject()
                .put("name", CLAIM)
                .putObject("persistentVolumeClaim")
                .put("claimName", CLAIM);
    }

    static ObjectNode selector(ResourceType type) {
        return Json.object()
                .put("apiVersion", type.gvk().apiVersion())
                .put("kind", type.gvk().kind());
    }

    static ObjectNode cluster(String name, String tier) {
        ObjectNode cluster = named(Key.clusterScoped(name));
        cluster.withObject("/metadata/labels").put("tier", tier);
        cluster.putObject("spec")
                .put("syncMode", "Push")
                .put("apiEndpoint", "https://" + name + ".invalid")
                .put("insecureSkipTLSVerification", true)
                .putObject("secretRef")
                .put("namespace", Names.CLUSTER_NAMESPACE)
                .put("name", "members");
        return cluster;
    }

    static void addNode(ObjectStore member) {
        var server = new MemoryServer(member);
        ObjectNode node = server.create(Kinds.NODE, named(Key.clusterScoped("node")));
        node.withObject("/status/allocatable").put("pods", "100");
        node.withArray("/status/conditions").addObject().put("type", "Ready").put("status", "True");
        server.replaceStatus(Kinds.NODE, node);
    }

    static ObjectNode credentials() {
        ObjectNode secret = named(new Key(Names.CLUSTER_NAMESPACE, "members"));
        secret.putObject("data").put("token", "dG9rZW4=");
        return secret;
    }

    /** Writes a Deployment's status as its controller would. */
    static void report(ApiServer member, ObjectNode deployment, int ready) {
        int replicas = deployment.at("/spec/replicas").asInt();
        ObjectNode patch = Json.object();
        patch.putObject("status")
                .put("observedGeneration", deployment.at("/metadata/generation").asInt())
                .put("replicas", replicas)
                .put("updatedReplicas", replicas)
                .put("readyReplicas", ready)
                .put("availableReplicas", ready);
        member.send(Request.of(Request.Verb.PATCH, Kinds.DEPLOYMENT, Trees.key(deployment), patch)
                .on("status"));
    }
}
