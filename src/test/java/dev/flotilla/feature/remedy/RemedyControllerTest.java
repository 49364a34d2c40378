package dev.flotilla.feature.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.cluster.Remedy;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.policy.ClusterNames;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemedyControllerTest {
    private static final Cluster EAST = Json.read(Json.parse("""
        {"metadata": {"name": "east"}, "spec": {}, "status": {"conditions": [{"type": "Dns", "status": "False"}]}}"""), Cluster.class);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        no test means always              |      |       |          |       | true
        an equal status matches           | east | Dns   | Equal    | False | true
        another status does not           | east | Dns   | Equal    | True  | false
        NotEqual is the reverse           |      | Dns   | NotEqual | True  | true
        a missing condition never matches |      | Other | NotEqual | True  | false
        other clusters are left alone     | west |       |          |       | false
        """)
    void callsForActions(String rule, String cluster, String type, String operator, String status, boolean applies) {
        var remedy = new Remedy(
                Meta.named(Key.clusterScoped("dns")),
                new Remedy.Spec(
                        cluster == null ? null : new ClusterNames(List.of(cluster)),
                        type == null
                                ? List.of()
                                : List.of(new Remedy.DecisionMatch(new Remedy.ConditionTest(type, operator, status))),
                        List.of("TrafficControl")));
        assertThat(RemedyController.actions(EAST, List.of(remedy, remedy)))
                .isEqualTo(applies ? List.of("TrafficControl") : List.of());
    }
}
