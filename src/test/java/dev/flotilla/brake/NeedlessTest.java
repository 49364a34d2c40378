package dev.flotilla.brake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Binding;
import dev.flotilla.api.work.Health;
import dev.flotilla.fate.Copy;
import dev.flotilla.fate.Seen;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NeedlessTest {
    private static final ObjectId WEB = new ObjectId("apps/v1", "Deployment", "shop", "web");
    private static final Map<String, String> PLACEMENTS =
            Map.of("divided", ", placement: {replicaScheduling: {}}", "whole", ", placement: {}", "dependency", "");

    /** The copy in "old" is to go. Those in "sick" are unhealthy, and the cluster "down" is. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            its replicas run elsewhere           | divided    | 4 | a=4        | a=4          | ''   | true
            but not healthy ones                 | divided    | 4 | a=2 sick=2 | a=2 sick=2   | ''   | false
            nor in a cluster that is down        | divided    | 4 | down=4     | down=4       | ''   | false
            nor before they are written          | divided    | 4 | a=4        | a=2          | ''   | false
            no cluster is left for them          | divided    | 4 | ''         | ''           | ''   | false
            a scale-down loses nothing           | divided    | 1 | a=1        | a=2          | ''   | true
            nor does one to zero                 | divided    | 0 | ''         | ''           | ''   | true
            a copy that was there is no stand-in | whole      | 4 | a=4        | a=4          | ''   | false
            a new one is                         | whole      | 4 | a=4        | a=4          | a    | true
            unless it is unhealthy               | whole      | 4 | sick=4     | sick=4       | sick | false
            one does not replace two             | whole      | 4 | a=4        | a=4 other=4  | a    | false
            a dependency that is still delivered | dependency | 1 | a=0        | a=0          | ''   | true
            its last copy                        | dependency | 1 | ''         | ''           | ''   | false
            """)
    void decides(
            String rule,
            String placement,
            int replicas,
            String wanted,
            String others,
            String newcomers,
            boolean expected) {
        Binding binding = Flow.read(
                Binding.class,
                "{metadata: {name: web}, spec: {resource: {apiVersion: apps/v1, kind: Deployment, name: web},"
                        + " replicaRequirements: {resourceRequest: {cpu: 1}}, replicas: " + replicas
                        + ", clusters: " + Json.text(Flow.targets(wanted)) + PLACEMENTS.get(placement) + "}}");
        List<Copy> copies = Flow.targets("old=2 " + others).stream()
                .map(target -> new Copy(
                        WEB,
                        target.name(),
                        target.replicas(),
                        false,
                        false,
                        true,
                        null,
                        new Seen(true, target.name().equals("sick") ? Health.UNHEALTHY : Health.HEALTHY, null),
                        null,
                        null))
                .toList();

        assertThat(Needless.is(copies.get(0), binding, copies, Set.of(newcomers), name -> !name.equals("down")))
                .isEqualTo(expected);
    }
}
