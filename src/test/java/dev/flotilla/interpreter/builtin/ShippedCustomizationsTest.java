package dev.flotilla.interpreter.builtin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.MemberStatus;
import dev.flotilla.interpreter.Interpreters;
import dev.flotilla.interpreter.Operation;
import dev.flotilla.interpreter.Replicas;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class ShippedCustomizationsTest {
    private static final Interpreters INTERPRETERS = Interpreters.offline(List.of());

    @AfterAll
    static void stop() {
        INTERPRETERS.close();
    }

    @TestFactory
    Stream<DynamicNode> answersAsTheTableSays() {
        return KindCases.read("shipped").stream().flatMap(new KindCases(INTERPRETERS)::tests);
    }

    @Test
    void theTableCoversEveryKind() {
        assertThat(KindCases.read("shipped").stream().flatMap(KindCases::kinds).map(Gvk::groupKind))
                .containsAll(kinds().map(Gvk::groupKind).toList());
    }

    static Stream<Gvk> kinds() {
        return ShippedCustomizations.FILES.keySet().stream().sorted(Comparator.comparing(Gvk::toString));
    }

    /** Most of these schemas require neither a spec nor a status. */
    @ParameterizedTest
    @MethodSource("kinds")
    void copesWithABareObject(Gvk kind) {
        ObjectNode bare = Json.tree(kind);
        bare.putObject("metadata").put("namespace", "shop").put("name", "app").put("generation", 1);

        assertThat(INTERPRETERS.replicas(bare).map(Replicas::count).orElse(0)).isBetween(0, 1);
        assertThat(INTERPRETERS.components(bare)).allMatch(component -> component.replicas() <= 1);
        assertThat(INTERPRETERS.reviseReplicas(bare, 2)).isEqualTo(bare);
        assertThat(INTERPRETERS.retain(bare, bare)).isEqualTo(bare);
        assertThat(INTERPRETERS.dependencies(bare)).isEmpty();
        assertThat(INTERPRETERS.healthy(bare))
                .isEqualTo(INTERPRETERS.source(kind, Operation.HEALTH).isEmpty());
        RawJson reflected = INTERPRETERS.reflectStatus(bare).map(RawJson::of).orElse(null);
        for (var members :
                List.of(List.<MemberStatus>of(), List.of(new MemberStatus("east", reflected, true, "", null)))) {
            ObjectNode once = INTERPRETERS.aggregateStatus(bare, members);
            assertThat(INTERPRETERS.aggregateStatus(once, members)).isEqualTo(once);
        }
    }
}
