package dev.flotilla.matching;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.DriftPolicy;
import dev.flotilla.testing.Samples;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PrecedenceTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the platform's wins over a closer match | shop/a=web /z=        | z
        then the closer match                   | shop/a= shop/z=web    | z
        then the first name                     | shop/z= shop/a=       | a
        another namespace's reaches nothing     | other/a=web shop/z=   | z
        """)
    void onePolicyGoverns(String rule, String policies, String winner) {
        List<DriftPolicy> all = Stream.of(policies.split(" ", -1))
                .map(text -> Samples.read(
                        DriftPolicy.class,
                        "{metadata: {namespace: '%s', name: %s}, spec: {resourceSelectors: [{apiVersion: v1, kind: Service, name: '%s'}]}}",
                        (Object[]) text.split("[/=]", -1)))
                .toList();

        assertThat(Precedence.among(all).governing(new ObjectId("v1", "Service", "shop", "web"), Map.of()))
                .map(DriftPolicy::name)
                .contains(winner);
    }
}
