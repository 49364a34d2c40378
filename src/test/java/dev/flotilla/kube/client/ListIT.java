package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.testing.Etcd;
import dev.flotilla.testing.TestFleet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class ListIT {
    private static final ResourceType TEMPLATES = ResourceType.namespaced("v1", "PodTemplate", "podtemplates");

    private static final Key NAMESPACE = Key.clusterScoped("list-" + UUID.randomUUID());
    private static final List<String> NAMES = IntStream.rangeClosed(0, ApiServer.PAGE_SIZE)
            .mapToObj(number -> "item-" + number)
            .toList();

    private static ApiServer server;

    @BeforeAll
    static void fillMoreThanAPage() {
        server = TestFleet.shared().member(TestFleet.shared().memberNames().get(0));
        server.create(Kinds.NAMESPACE, Json.object().set("metadata", Json.tree(NAMESPACE)));
        for (String name : NAMES) {
            ObjectNode object = Json.object().set("metadata", Json.tree(new Key(NAMESPACE.name(), name)));
            object.withArray("/template/spec/containers")
                    .addObject()
                    .put("name", "app")
                    .put("image", name);
            server.create(TEMPLATES, object);
        }
    }

    @AfterAll
    static void cleanUp() {
        server.delete(Kinds.NAMESPACE, NAMESPACE, "");
    }

    /** The server compresses a page of more than 128 KB, so the first page here is compressed and the last is not. */
    @Test
    void aListOfSeveralPagesArrivesWhole() {
        List<ObjectNode> listed = server.list(TEMPLATES, NAMESPACE.name());
        assertThat(listed)
                .extracting(
                        object -> object.at("/template/spec/containers/0/image").asString())
                .containsExactlyInAnyOrderElementsOf(NAMES);
        assertThat(listed).allSatisfy(object -> {
            assertThat(ObjectId.of(object).gvk()).isEqualTo(TEMPLATES.gvk());
            assertThat(object.path("metadata").has("managedFields")).isFalse();
        });
    }

    @Test
    void aFirstListGoesOnThroughACompaction() {
        // With etcd ahead of the server's cache of this kind, that cache cannot answer for the second page.
        writeAnotherKind();
        var feed = new InterruptedFeed(() -> new Etcd(TestFleet.shared()).compact(writeAnotherKind()));
        Subscription subscription = server.follow(TEMPLATES, Map.of(ApiServer.NAMESPACE, NAMESPACE.name()), feed);
        try {
            await().atMost(Duration.ofSeconds(30)).until(() -> feed.calls.size() >= 2);
            assertThat(feed.calls).containsExactly("listing", "listed");
            assertThat(feed.items).containsExactlyInAnyOrderElementsOf(NAMES);
        } finally {
            subscription.stop();
        }
    }

    /** Returns etcd's new revision. */
    private static long writeAnotherKind() {
        ObjectNode patch = Json.object();
        patch.withObject("/metadata/labels").put("touched", "at-" + System.nanoTime());
        return Versions.of(server.patch(Kinds.NAMESPACE, NAMESPACE, patch));
    }

    /** Runs something between the first page and the second. */
    private static final class InterruptedFeed implements Feed {
        final List<String> calls = new CopyOnWriteArrayList<>();
        final List<String> items = new CopyOnWriteArrayList<>();
        private final AtomicBoolean first = new AtomicBoolean(true);
        private final Runnable interruption;

        InterruptedFeed(Runnable interruption) {
            this.interruption = interruption;
        }

        @Override
        public void listing() {
            calls.add("listing");
        }

        @Override
        public Runnable item(ObjectNode object) {
            if (first.getAndSet(false)) {
                interruption.run();
            }
            return () -> items.add(ObjectId.of(object).name());
        }

        @Override
        public void listed(long resourceVersion) {
            calls.add("listed");
        }

        @Override
        public void watching() {}

        @Override
        public void changed(ObjectNode object) {
            calls.add("changed " + ObjectId.of(object).name());
        }

        @Override
        public void deleted(ObjectNode object) {
            calls.add("deleted " + ObjectId.of(object).name());
        }

        @Override
        public void failed(ApiException cause) {
            calls.add("failed: " + cause.getMessage());
        }
    }
}
