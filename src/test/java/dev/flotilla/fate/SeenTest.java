package dev.flotilla.fate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.json.RawJson;
import dev.flotilla.api.work.Health;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeenTest {
    private static final String AVAILABLE =
            "{observedGeneration: 1, availableReplicas: 2, conditions: [{type: Available}]}";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a copy that tells as much can                  | {observedGeneration: 1, conditions: [{type: Available}]}                     | true
        one that has said nothing yet cannot           | {}                                                                           | false
        nor one that has only been looked at           | {observedGeneration: 1}                                                      | false
        the counters of Karmada's agent are enough     | {observedGeneration: 1, resourceTemplateGeneration: 1, availableReplicas: 2} | true
        also where the workload is scaled to zero      | {observedGeneration: 1, resourceTemplateGeneration: 1}                       | true
        but not before its controller has seen it      | {resourceTemplateGeneration: 1}                                              | false
        """)
    void aHealthyCopyReplacesOneThatIsAvailable(String rule, String status, boolean replaces) {
        assertThat(healthy(status).canReplace(healthy(AVAILABLE))).isEqualTo(replaces);
    }

    private static Seen healthy(String status) {
        return new Seen(true, Health.HEALTHY, RawJson.of(Flow.tree(status)));
    }
}
