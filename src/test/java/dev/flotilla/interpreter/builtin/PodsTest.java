package dev.flotilla.interpreter.builtin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.testing.Samples;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodsTest {
    /** APP and SIDECAR ask for one CPU each, and STEP, an ordinary init container, for three. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            an init container runs alone           | containers: [APP], initContainers: [STEP]                   | {cpu=3}
            a sidecar adds to the containers       | containers: [APP], initContainers: [SIDECAR]                | {cpu=2}
            and to the init containers after it    | containers: [APP], initContainers: [SIDECAR, SIDECAR, STEP] | {cpu=5}
            but not to those before it             | containers: [APP], initContainers: [STEP, SIDECAR]          | {cpu=3}
            a sidecar's limit stands in            | containers: [APP], initContainers: [{restartPolicy: Always, resources: {limits: {cpu: 2}}}] | {cpu=3}
            the pod's request replaces theirs      | containers: [APP], resources: {requests: {cpu: 4}, limits: {cpu: 8}} | {cpu=4}
            only for the resources that it names   | containers: [APP], resources: {requests: {memory: 1Gi}}     | {cpu=1, memory=1Gi}
            its limit fills what none asks for     | containers: [APP], resources: {limits: {cpu: 8, memory: 1Gi}} | {cpu=1, memory=1Gi}
            and always counts for huge pages       | containers: [{resources: {limits: {hugepages-2Mi: 2Mi}}}], resources: {limits: {hugepages-2Mi: 8Mi}} | {hugepages-2Mi=8Mi}
            other resources have no pod level      | containers: [APP], resources: {requests: {nvidia.com/gpu: 1}} | {cpu=1}
            overhead comes on top                  | containers: [APP], resources: {requests: {cpu: 4}}, overhead: {cpu: 250m} | {cpu=4250m}
            extreme amounts are read               | containers: [{resources: {requests: {cpu: '1e-100', memory: '1e100', a/b: '1e2000000000'}}}] | {a/b=1e300, cpu=1m, memory=10e99}
            """)
    void aReplicaNeedsWhatKubernetesCounts(String rule, String podSpec, String needs) {
        String spelledOut = podSpec.replace("APP", "{resources: {requests: {cpu: 1}}}")
                .replace("SIDECAR", "{restartPolicy: Always, resources: {requests: {cpu: 1}}}")
                .replace("STEP", "{resources: {requests: {cpu: 3}}}");
        assertThat(Pods.requirements(Samples.yaml("{%s}", spelledOut)).resourceRequest())
                .hasToString(needs);
    }
}
