package dev.flotilla.simulation;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Opens a hub and its members as the first release left them, dumped from real API servers. */
class StoredFormatTest {
    private static final List<String> MEMBERS = List.of("member1", "member2");
    private static final List<ResourceType> HUB_KINDS = Stream.concat(
                    Manifests.SERVED.stream(),
                    Stream.of(
                            Kinds.CLUSTER,
                            Kinds.POLICY,
                            Kinds.CLUSTER_POLICY,
                            Kinds.OVERRIDE,
                            Kinds.BINDING,
                            Kinds.CLUSTER_BINDING,
                            Kinds.WORK))
            .toList();

    private final World world = new World(1, null);
    private final MemoryServer hub = new MemoryServer(world.hub);
    private final UnexpectedErrors log = new UnexpectedErrors();
    private Simulation simulation;
    private List<JsonNode> stored;

    @BeforeEach
    void openFormatOne() throws IOException {
        load(world.hub);
        for (String name : MEMBERS) {
            world.members.put(name, load(new ObjectStore(name, world)));
            new MemoryServer(world.members.get(name))
                    .create(Kinds.NAMESPACE, Manifests.named(Key.clusterScoped("kube-system")));
            hub.create(
                    Kinds.SECRET,
                    yaml(
                            "{metadata: {namespace: %s, name: %s}, data: {token: dG9rZW4=, caBundle: Y2E=}}",
                            Names.CLUSTER_NAMESPACE, name));
        }
        stored = everything();
        simulation = new Simulation(world, new DeletionOracle(world), 1, false);
        simulation.settle();
    }

    @AfterEach
    void stop() {
        simulation.close();
        log.close();
        log.requireNone();
    }

    @Test
    void nothingIsChanged() {
        assertThat(stored).hasSizeGreaterThan(40);
        assertThat(everything()).containsExactlyElementsOf(stored);
    }

    @Test
    void theCopiesAreStillOurs() {
        List<String> uids = copiesOf(Kinds.DEPLOYMENT, "app", "/metadata/uid");

        hub.patch(Kinds.DEPLOYMENT, key("app"), yaml("spec: {replicas: 9, template: {spec: {nodeSelector: null}}}"));
        hub.patch(Manifests.CONFIG_MAP, key("settings"), yaml("data: {dropped: null}"));
        hub.patch(Kinds.POLICY, key("held"), yaml("spec: {suspension: null}"));
        hub.delete(Kinds.DEPLOYMENT, key("orphan"), "");
        simulation.settle();

        assertThat(copiesOf(Kinds.DEPLOYMENT, "app", "/metadata/uid")).isEqualTo(uids);
        assertThat(copiesOf(Kinds.DEPLOYMENT, "app", "/spec/replicas")).containsExactly("3", "6");
        assertThat(copiesOf(Kinds.DEPLOYMENT, "app", "/spec/template/spec/nodeSelector"))
                .containsExactly("", "");
        assertThat(copiesOf(Manifests.CONFIG_MAP, "settings", "/data")).containsOnly("{\"kept\":\"yes\"}");
        assertThat(copiesOf(Kinds.DEPLOYMENT, "held", "/spec/template/spec/containers/0/image"))
                .containsExactly("\"nginx:1.28\"");
        assertThat(copiesOf(Kinds.DEPLOYMENT, "orphan", "")).isEmpty();
    }

    private static Key key(String name) {
        return new Key("shop", name);
    }

    private List<String> copiesOf(ResourceType type, String name, String pointer) {
        return MEMBERS.stream()
                .flatMap(member -> Stream.ofNullable(world.members.get(member).find(type, key(name))))
                .map(copy -> copy.at(pointer).toString())
                .toList();
    }

    /** But for the Clusters, whose status follows the members that stand in here. */
    private List<JsonNode> everything() {
        return Stream.concat(Stream.of(world.hub), MEMBERS.stream().map(world.members::get))
                .flatMap(store -> HUB_KINDS.stream()
                        .filter(type -> !type.equals(Kinds.CLUSTER))
                        .flatMap(type -> store.all(type).stream()))
                .<JsonNode>map(ObjectNode::deepCopy)
                .toList();
    }

    private static ObjectStore load(ObjectStore store) throws IOException {
        for (String line : Files.readAllLines(Path.of("src/test/resources/format-1", store.name() + ".jsonl"))) {
            ObjectNode object = Json.parse(line);
            HUB_KINDS.stream()
                    .filter(type -> type.gvk().equals(Gvk.of(object)))
                    .forEach(type -> store.load(type, object));
        }
        return store;
    }
}
