package dev.flotilla.crd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.TaintPolicy;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ResourceType;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.OverridePolicy;
import dev.flotilla.api.policy.Policy;
import dev.flotilla.api.validation.Validation;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

/** Runs the table that {@link AdmissionIT} puts to a real hub, so the two cannot disagree. */
class ValidationTest {
    private static final Map<ResourceType, Function<ObjectNode, List<String>>> VALIDATORS = Map.of(
            Kinds.POLICY, tree -> Validation.problems(Json.read(tree, Policy.class)),
            Kinds.CLUSTER_POLICY, tree -> Validation.problems(Json.read(tree, Policy.class)),
            Kinds.OVERRIDE, tree -> Validation.problems(Json.read(tree, OverridePolicy.class)),
            Kinds.CLUSTER_OVERRIDE, tree -> Validation.problems(Json.read(tree, OverridePolicy.class)),
            Kinds.TAINT_POLICY, tree -> Validation.problems(Json.read(tree, TaintPolicy.class)),
            Kinds.CLUSTER, tree -> Validation.problems(Json.read(tree, Cluster.class)));

    static Stream<AdmissionCase> cases() {
        return AdmissionCase.all().stream()
                .filter(row -> VALIDATORS.containsKey(row.type()) && !row.only().equals("hub"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void namesTheFieldAtFault(AdmissionCase row) {
        List<String> problems = VALIDATORS.get(row.type()).apply(row.object());
        if (row.refused().isEmpty()) {
            assertThat(problems).as("%s", row).isEmpty();
        } else {
            assertThat(problems)
                    .as("%s", row)
                    .isNotEmpty()
                    .allMatch(problem -> problem.startsWith(row.refused() + ": "));
        }
    }

    @Test
    void reportsAnObjectWithNothingInIt() {
        assertThat(Validation.problems(Json.read(Json.object(), Cluster.class)))
                .containsExactly("metadata.name: is required", "spec: is required");
    }

    @Test
    void quotesNoValue() {
        ObjectNode cluster = Json.parse("""
                {"metadata": {"name": "east"}, "spec": {"syncMode": "Push", "proxyURL": "ftp://me:hunter2@proxy.example"}}
                """);
        assertThat(Validation.problems(Json.read(cluster, Cluster.class)))
                .containsExactly("spec.proxyURL: must be an http, https or socks5 URL");
    }
}
