package dev.flotilla.delivery;

import static dev.flotilla.testing.Samples.read;
import static dev.flotilla.testing.Samples.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Meta;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.drift.DriftRules;
import dev.flotilla.fate.Fate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class MemberObjectsTest {
    private static final Work WORK = read(Work.class, """
            metadata: {namespace: karmada-es-east, name: w, labels: {work.karmada.io/permanent-id: id1}}
            spec:
              workload:
                manifests:
                  - apiVersion: v1
                    kind: ConfigMap
                    metadata: {namespace: shop, name: x, labels: {tier: front}, annotations: {resourcetemplate.karmada.io/uid: u1}}
                    data: {mode: right}
            """);

    private static ObjectNode desired() {
        return MemberObjects.desired(new WorkItem(WORK, 0));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            it has this Work's id                   | id1 | ''  | ''    | true
            an earlier Work of the template made it | id0 | u1  | east  | true
            another hub manages it                  | id9 | u9  | east  | false
            the member is registered twice          | id9 | u1  | twice | false
            it has the managed label alone          | ''  | ''  | east  | false
            """)
    void ownershipNeedsTheFullIdentity(String rule, String workId, String templateUid, String cluster, boolean ours) {
        Unstructured observed = read(Unstructured.class, """
                metadata:
                  labels: {karmada.io/managed: 'true', work.karmada.io/permanent-id: '%s'}
                  annotations: {resourcetemplate.karmada.io/uid: '%s', work.karmada.io/namespace: karmada-es-%s}
                """, workId, templateUid, cluster);
        assertThat(MemberObjects.isOurs(WORK, observed)).isEqualTo(ours);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        replicas that move in are started  | 6 | 3 | 1@1 | 6
        more than that are left running    | 6 | 9 | 1@1 | 9
        a scale to zero stops the copy     | 0 | 3 | 1@1 | 0
        afterwards the autoscaler decides  | 6 | 2 | new | 2
        """)
    void anAutoscalerIsOverruledOnce(String rule, int share, int running, String seen, int expected) {
        String shape = "{metadata: {annotations: {flotilla.dev/resized: '%s'}}, spec: {replicas: %d}}";
        ObjectNode retained = yaml(shape, "new", running);

        MemberObjects.resize(retained, yaml(shape, "new", share), yaml(shape, seen, running));

        assertThat(retained.at("/spec/replicas").asInt()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "/data,mode,true",
        "/data,extra,true",
        "/metadata/labels,tier,true",
        "/metadata/annotations,work.karmada.io/name,true",
        "/metadata,uid,true",
        "/metadata/labels,local,false",
        "/metadata/annotations,local,false",
        "/status,phase,false",
        "/metadata,resourceVersion,false"
    })
    void driftIsAChangeToWhatWeAnswerFor(String parent, String field, boolean drift) {
        ObjectNode edited = desired();
        edited.withObject(parent).put(field, "edited");
        assertThat(!MemberObjects.fingerprint(edited, 1, "", DriftRules.DEFAULT)
                        .equals(MemberObjects.fingerprint(desired(), 1, "", DriftRules.DEFAULT)))
                .isEqualTo(drift);
    }

    @Test
    void aReleasedObjectKeepsNoMarkOfOurs() {
        Meta released = MemberObjects.released(WORK, Unstructured.of(desired()).metadata(), Fate.Spared.PRESERVED);
        assertThat(released.labels()).containsOnlyKeys("tier");
        assertThat(released.annotations()).isEmpty();
    }
}
