package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.TestFleet;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class ListIT {
    private static final ResourceType TEMPLATES = ResourceType.namespaced("v1", "PodTemplate", "podtemplates");

    /** The server compresses a page of more than 128 KB, so the first page here is compressed and the last is not. */
    @Test
    void aListOfSeveralPagesArrivesWhole() {
        ApiServer server =
                TestFleet.shared().member(TestFleet.shared().memberNames().get(0));
        Key namespace = Key.clusterScoped("list-" + UUID.randomUUID());
        server.create(Kinds.NAMESPACE, Json.object().set("metadata", Json.tree(namespace)));
        List<String> names = IntStream.rangeClosed(0, ApiServer.PAGE_SIZE)
                .mapToObj(number -> "item-" + number)
                .toList();
        for (String name : names) {
            ObjectNode object = Json.object().set("metadata", Json.tree(new Key(namespace.name(), name)));
            object.withArray("/template/spec/containers")
                    .addObject()
                    .put("name", "app")
                    .put("image", name);
            server.create(TEMPLATES, object);
        }
        List<ObjectNode> listed = server.list(TEMPLATES, namespace.name());
        assertThat(listed)
                .extracting(
                        object -> object.at("/template/spec/containers/0/image").asString())
                .containsExactlyInAnyOrderElementsOf(names);
        assertThat(listed).allSatisfy(object -> {
            assertThat(ObjectId.of(object).gvk()).isEqualTo(TEMPLATES.gvk());
            assertThat(object.path("metadata").has("managedFields")).isFalse();
        });
        server.delete(Kinds.NAMESPACE, namespace, "");
    }
}
