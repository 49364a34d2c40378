package dev.flotilla.fate;

import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Unstructured;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecreationTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a StatefulSet leaves its pods and claims | apps/v1 | StatefulSet           | {}                      | {}               | true
        a claim would take its data              | v1      | PersistentVolumeClaim | {}                      | {}               | false
        a Pod would stop                         | v1      | Pod                   | {}                      | {}               | false
        an operator may delete a database        | a.io/v1 | Database              | {}                      | {}               | false
        a finalizer would free a load balancer   | v1      | Service               | {finalizers: [a.io/lb]} | {}               | false
        a protected copy stays                   | apps/v1 | Deployment | {labels: {resourcetemplate.karmada.io/deletion-protected: Always}} | {} | false
        a Secret with the template's keys goes   | v1      | Secret                | {}                      | {declared: eA==} | true
        one that the member filled does not      | v1      | Secret                | {}                      | {generated: eA==} | false
        """)
    void aCopyIsMadeAnewOnlyWhereNothingIsLost(
            String rule, String apiVersion, String kind, String metadata, String data, boolean allowed) {
        String object = "{apiVersion: %s, kind: %s, metadata: %s, data: %s}";

        assertThat(Recreation.objection(
                                yaml(object, apiVersion, kind, "{}", "{declared: eQ==}"),
                                Unstructured.of(yaml(object, apiVersion, kind, metadata, data)))
                        .isEmpty())
                .isEqualTo(allowed);
    }
}
