package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.NotReadyException;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.runtime.Steps;
import dev.flotilla.simulation.MemoryServer;
import dev.flotilla.simulation.ObjectStore;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class GuardedApiServerTest {
    private static final Key KEY = new Key("shop", "web");

    private final Steps clock = new Steps();
    private final List<Request> sent = new ArrayList<>();
    private final Deque<ApiException> refusals = new ArrayDeque<>();
    private final ApiServer server = new MemoryServer(new ObjectStore("east", clock)) {
        @Override
        public ObjectNode send(Request request) {
            sent.add(request);
            if (!refusals.isEmpty()) {
                throw refusals.remove();
            }
            return Json.object();
        }
    };
    private Optional<Duration> safeFor = Optional.of(Duration.ofMillis(4500));
    private final ApiServer guarded =
            new GuardedApiServer(server, "east", () -> safeFor, clock, new SimpleMeterRegistry());

    @Test
    void aDeletionIsGivenUpBeforeAnotherLeaderCanStart() {
        guarded.delete(Kinds.DEPLOYMENT, KEY, "uid", "7");
        assertThat(sent.get(0).target()).endsWith("?timeout=4500ms");
        assertThat(sent.get(0).body().at("/preconditions/resourceVersion").asString())
                .isEqualTo("7");
    }

    @Test
    void withoutTheLeaseOnlyReadsPass() {
        safeFor = Optional.empty();
        assertThatThrownBy(() -> guarded.delete(Kinds.DEPLOYMENT, KEY, "uid")).isInstanceOf(NotReadyException.class);
        guarded.get(Kinds.DEPLOYMENT, KEY);
        assertThat(sent).extracting(Request::verb).containsExactly(Request.Verb.GET);
    }

    @Test
    void aPauseIsKeptForItsKindAndHoldsNoWorker() {
        refusals.add(new ApiException(429, "", "too many", Duration.ofSeconds(7)));
        assertThatThrownBy(() -> guarded.get(Kinds.DEPLOYMENT, KEY)).isInstanceOf(ApiException.class);
        clock.pass(Duration.ofSeconds(6));
        assertThatThrownBy(() -> guarded.get(Kinds.DEPLOYMENT, KEY))
                .isInstanceOfSatisfying(
                        NotReadyException.class,
                        pause -> assertThat(pause.retryAfter()).hasSeconds(1));
        guarded.get(Kinds.SECRET, KEY);
        clock.pass(Duration.ofSeconds(1));
        guarded.get(Kinds.DEPLOYMENT, KEY);
        assertThat(sent).extracting(Request::type).containsExactly(Kinds.DEPLOYMENT, Kinds.SECRET, Kinds.DEPLOYMENT);
    }
}
