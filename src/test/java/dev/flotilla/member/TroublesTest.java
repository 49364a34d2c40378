package dev.flotilla.member;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Trouble;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TroublesTest {
    private static final String STUCK =
            "conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, lastTransitionTime: '2030-01-01T00:00:0%dZ', message: full}]";
    private static final String SELECTING = "selector: {matchLabels: {app: web}}, template: {}";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        a failed pull is its back-off     | containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]                                    | ImagePullBackOff
        an init container counts          | initContainerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]                            | CrashLoopBackOff
        a crash loop between two waits    | containerStatuses: [{restartCount: 4, state: {running: {}}, lastState: {terminated: {}}}]          | CrashLoopBackOff
        a missing Secret                  | containerStatuses: [{state: {waiting: {reason: CreateContainerConfigError}}}]                      | CreateContainerConfigError
        one restart is no loop            | containerStatuses: [{restartCount: 1, state: {running: {}}, lastState: {terminated: {}}}]          | ""
        starting is no trouble            | containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]                               | ""
        nor is a gate                     | conditions: [{type: PodScheduled, status: 'False', reason: SchedulingGated}]                       | ""
        nor are crashes that are over     | conditions: [{type: Ready, status: 'True'}], containerStatuses: [{restartCount: 9, lastState: {terminated: {}}}] | ""
        """)
    void aPodGivesItsReason(String rule, String status, String expected) {
        assertThat(PodTrouble.of(Samples.yaml("{metadata: {name: a}, status: {%s}}", status))
                        .map(PodTrouble::reason)
                        .orElse(""))
                .isEqualTo(expected);
    }

    @Test
    void aContainersLastWordsAreNotRepeated() {
        assertThat(PodTrouble.of(
                                Samples.yaml(
                                        "{metadata: {name: a}, status: {containerStatuses: [{restartCount: 4, state: {terminated: {message: secret}}, lastState: {terminated: {message: secret}}}]}}"))
                        .orElseThrow()
                        .message())
                .isEmpty();
    }

    @Test
    void aCopyIsToldOfItsOwnPodsSinceTheLatest() {
        List<PodTrouble> pods = List.of(
                stuck("web-1-a", "ReplicaSet", "web-1", "web", 1),
                stuck("web-1-b", "ReplicaSet", "web-1", "web", 5),
                stuck("web-x-a", "ReplicaSet", "web-x", "other", 9),
                stuck("web-2-0", "StatefulSet", "web-2", "web", 9));
        assertThat(Troubles.of(copy("Deployment", SELECTING, 0), pods))
                .containsExactly(
                        new Trouble(Trouble.UNSCHEDULABLE, 2, Instant.parse("2030-01-01T00:00:05Z"), "full", 2));
        assertThat(Troubles.of(copy("Service", "selector: {app: web}", 0), pods))
                .isEmpty();
        assertThat(pods.get(0).workloads()).contains(new Key("shop", "web"));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the last pods can go              | 5 | 3 4 | 2
        and those that are not made yet   | 3 | 2   | 3
        an earlier one cannot             | 5 | 1   | 0
        """)
    void aStatefulSetCanSpareOnlyItsTail(String rule, int existing, String stuck, int expected) {
        List<PodTrouble> pods = Stream.of(stuck.split(" "))
                .map(number -> stuck("web-" + number, "StatefulSet", "web", "web", 1))
                .toList();
        assertThat(Troubles.of(copy("StatefulSet", "replicas: 5, " + SELECTING, existing), pods)
                        .get(0)
                        .spare())
                .isEqualTo(expected);
    }

    private static Unstructured copy(String kind, String spec, int pods) {
        return Unstructured.of(Samples.yaml(
                "{apiVersion: apps/v1, kind: %s, metadata: {namespace: shop, name: web, uid: uid-web}, spec: {%s}, status: {replicas: %d}}",
                kind, spec, pods));
    }

    private static PodTrouble stuck(String name, String ownerKind, String owner, String app, int second) {
        return PodTrouble.of(Samples.yaml(
                        "{metadata: {namespace: shop, name: %s, labels: {app: %s}, ownerReferences: [{kind: %s, name: %s, uid: uid-%s, controller: true}]}, status: {%s}}",
                        name, app, ownerKind, owner, owner, STUCK.formatted(second)))
                .orElseThrow();
    }
}
