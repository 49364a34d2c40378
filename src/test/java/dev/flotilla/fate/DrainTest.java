package dev.flotilla.fate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.work.Work;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DrainTest {
    /** Each Work is its object's kind and namespace, and why it is kept, if it is. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        nothing is left                        |                                                  | true
        a workload may yet move                | Deployment:shop:                                 | false
        one that cannot does not hold it up    | Deployment:shop:stranded                         | true
        nor does what is around that           | Deployment:shop:stranded Secret:shop: ClusterRole:: | true
        but what is elsewhere does             | Deployment:shop:stranded Secret:other:           | false
        and what is only beside a claim        | PersistentVolumeClaim:shop:holds-data Secret:shop: | false
        a StatefulSet must have been stopped   | StatefulSet:shop:parked                          | false
        """)
    void theDrainOfARemovedClusterIsOver(String rule, String works, boolean over) {
        List<Work> left = Stream.ofNullable(works)
                .flatMap(text -> Stream.of(text.split(" ", -1)))
                .map(DrainTest::work)
                .toList();
        assertThat(Drain.isOver(left)).isEqualTo(over);
    }

    private static Work work(String text) {
        String[] parts = text.split(":", -1);
        boolean workload = Set.of("Deployment", "StatefulSet").contains(parts[0]);
        return Samples.read(
                Work.class, """
                metadata: {annotations: {resourcebinding.karmada.io/name: b, flotilla.dev/kept: '%s', flotilla.dev/share: '%d'}}
                spec: {workload: {manifests: [{apiVersion: %s, kind: %s, metadata: {namespace: '%s', name: x}}]}}
                """, parts[2], workload ? 1 : 0, workload ? "apps/v1" : "v1", parts[0], parts[1]);
    }
}
