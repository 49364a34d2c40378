package dev.flotilla.admin.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Labels;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.work.Binding;
import dev.flotilla.plan.Explanation;
import dev.flotilla.testing.Samples;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadPageTest {
    private static final String APPLIED = "aggregatedStatus: [{clusterName: c0, applied: true}]";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            all applied         | p | SETTLED     | aggregatedStatus: [{clusterName: c0, applied: true}]
            nothing reported    | p | PROGRESSING | aggregatedStatus: []
            an unhealthy copy   | p | PROGRESSING | aggregatedStatus: [{clusterName: c0, applied: true, health: Unhealthy}]
            a refused copy      | p | FAILING     | aggregatedStatus: [{clusterName: c0, appliedMessage: denied}]
            scheduling failed   | p | UNPLACED    | conditions: [{type: Scheduled, status: "False"}]
            its policy has gone | ''| WAITING     | aggregatedStatus: [{clusterName: c0, applied: true}]
            """)
    void readsTheStateOffTheBinding(String rule, String policyId, Explanation.State state, String status) {
        assertThat(WorkloadSummary.stateOf(binding(0, policyId, status))).isEqualTo(state);
    }

    @Test
    void eachCountIgnoresItsOwnFilterAndThePage() {
        Stream<Binding> bindings = IntStream.range(0, 10).mapToObj(index -> binding(9 - index, "p", APPLIED));
        WorkloadPage page = WorkloadPage.of(bindings, "c0", null, new Page.Window(1, 2));
        assertThat(page.total()).isEqualTo(5);
        assertThat(page.items()).extracting(WorkloadSummary::name).containsExactly("web-2", "web-4");
        assertThat(page.byCluster()).isEqualTo(Map.of("c0", 5, "c1", 5));
        assertThat(page.byState()).isEqualTo(Map.of(Explanation.State.SETTLED, 5));
    }

    @ParameterizedTest
    @CsvSource({",,,true", "shop,deployment,' WEB  shop/',true", "sho,,,false", ",Service,,false", ",,web api,false"})
    void filters(String namespace, String kind, String search, boolean shown) {
        assertThat(new TemplateFilter(namespace, kind, search)
                        .matcher()
                        .test(new ObjectId("apps/v1", "Deployment", "shop", "web")))
                .isEqualTo(shown);
    }

    private static Binding binding(int index, String policyId, String status) {
        return Samples.read(Binding.class, """
                metadata: {namespace: shop, name: web-%1$d, labels: {%2$s: '%3$s'}}
                spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web-%1$d}, clusters: [{name: c%4$d}]}
                status: {%5$s}
                """, index, Labels.POLICY_ID, policyId, index % 2, status);
    }
}
