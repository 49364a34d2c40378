package dev.flotilla.server;

import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.testing.Samples;
import dev.flotilla.testing.TestFleet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.core.ConditionFactory;
import tools.jackson.databind.node.ObjectNode;

/** A namespace of its own on the shared fleet, and what a test wants to see of it. */
final class Scene {
    static final ResourceType CONFIG_MAP = ResourceType.namespaced("v1", "ConfigMap", "configmaps");

    final TestFleet fleet = TestFleet.shared();
    final ApiServer hub = fleet.hub();
    final String namespace = "scene-" + Long.toHexString(System.nanoTime());

    Scene() {
        hub.create(Kinds.NAMESPACE, Samples.yaml("metadata: {name: %s}", namespace));
    }

    static ConditionFactory soon() {
        return await().atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptionsInstanceOf(ApiException.class);
    }

    Key key(String name) {
        return new Key(namespace, name);
    }

    /** Creates a policy for the whole kind; {@code spec} is more of its spec, in YAML's flow style. */
    void place(ResourceType type, String placement, String spec) {
        ObjectNode policy = Samples.policy(namespace, type, "", placement);
        policy.withObjectProperty("spec").setAll(Samples.yaml("{%s}", spec));
        hub.create(Kinds.POLICY, policy);
    }

    /** One field of every copy of the kind, by {@code member/name}. */
    Map<String, String> copies(ResourceType type, String pointer) {
        var found = new TreeMap<String, String>();
        for (String member : fleet.memberNames()) {
            fleet.member(member).list(type, namespace).stream()
                    .filter(copy -> copy.at("/metadata/labels").has(Labels.MANAGED))
                    .forEach(copy -> found.put(
                            member + "/" + ObjectId.of(copy).name(),
                            copy.at(pointer).asString("")));
        }
        return found;
    }

    Map<String, String> uids(ResourceType type) {
        return copies(type, "/metadata/uid");
    }

    List<Work> works() {
        return hub.list(Kinds.WORK, "").stream()
                .map(work -> Json.read(work, Work.class))
                .filter(work -> work.manifests().stream()
                        .anyMatch(manifest -> manifest.id().namespace().equals(namespace)))
                .toList();
    }

    List<String> warnings() {
        return hub.list(Kinds.EVENT, namespace).stream()
                .filter(event -> event.path("type").asString().equals("Warning"))
                .map(event -> event.path("reason").asString() + ": "
                        + event.path("message").asString())
                .toList();
    }

    /** Waits until the namespace has reached a member, and returns that. */
    ApiServer member(String name) {
        fleet.startControlPlane();
        ApiServer member = fleet.member(name);
        soon().until(() ->
                member.get(Kinds.NAMESPACE, Key.clusterScoped(namespace)).isPresent());
        return member;
    }

    /** Sends a merge patch to a member under a field manager's name. */
    static void writeAs(String manager, ApiServer member, ResourceType type, Key key, String patch) {
        member.send(
                Request.of(Request.Verb.PATCH, type, key, Samples.yaml(patch)).with("fieldManager", manager));
    }

    void setValue(String configMap, String value) {
        hub.patch(CONFIG_MAP, key(configMap), Samples.yaml("data: {value: '%s'}", value));
    }
}
