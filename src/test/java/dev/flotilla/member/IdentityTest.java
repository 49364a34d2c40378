package dev.flotilla.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Annotations;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdentityTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the first member seen is taken        | ''  | one | ''   | ''
        and known again                       | one | one | ''   | ''
        a stranger is refused                 | one | two | ''   | another cluster
        so is one that no longer says         | one | ''  | ''   | cannot be identified
        one that never did is let be          | ''  | ''  | ''   | ''
        a second Cluster gets nothing         | ''  | one | 2031 | registered already, as other
        of two that know it, the older stays  | one | one | 2031 | ''
        and the younger does not              | one | one | 2029 | registered already, as other
        """)
    void judges(String rule, String remembered, String seen, String rivalSince, String objection) {
        Cluster cluster = cluster("east", remembered, "2030");
        List<Cluster> rivals = rivalSince.isEmpty() ? List.of() : List.of(cluster("other", seen, rivalSince));

        Optional<String> found = Identity.objection(cluster, seen, rivals);

        assertThat(found.isEmpty()).isEqualTo(objection.isEmpty());
        assertThat(found.orElse("")).contains(objection);
    }

    private static Cluster cluster(String name, String uid, String year) {
        return Samples.read(
                Cluster.class,
                "{metadata: {name: %s, creationTimestamp: '%s-01-01T00:00:00Z', annotations: {%s: '%s'}}, spec: {}}",
                name,
                year,
                Annotations.MEMBER_UID,
                uid);
    }
}
