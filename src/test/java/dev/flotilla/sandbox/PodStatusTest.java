package dev.flotilla.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.json.Json;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class PodStatusTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a pod becomes ready          | ReplicaSet | app:1      | Running   | true
            the pod of a Job succeeds    | Job        | app:1      | Succeeded | false
            a broken image never starts  | Job        | app:broken | Pending   | false
            """)
    void reportsOnce(String rule, String owner, String image, String phase, boolean ready) {
        ObjectNode pod = Json.parse("""
                {"metadata": {"ownerReferences": [{"kind": "%s"}]},
                 "spec": {"containers": [{"name": "app", "image": "%s"}]}, "status": {"phase": "Pending"}}
                """.formatted(owner, image));

        ObjectNode status = PodStatus.started(pod, Instant.EPOCH).orElseThrow();

        assertThat(status.path("phase").asString()).isEqualTo(phase);
        assertThat(status.at("/containerStatuses/0/ready").asBoolean()).isEqualTo(ready);
        assertThat(PodStatus.started(pod.set("status", status), Instant.EPOCH)).isEmpty();
    }
}
