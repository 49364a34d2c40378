package dev.flotilla.feature.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.cluster.Cluster;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.rollout.RolloutPolicy;
import dev.flotilla.api.rollout.RolloutRecord.Entry;
import dev.flotilla.api.rollout.RolloutRecord.State;
import dev.flotilla.api.rollout.RolloutRequest;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A story is a list of looks at a rollout, each "seconds a b c": the time since the edit, and how the three clusters fare.
 * A cluster is + if healthy at whatever it has been given, - if not, ? if down, and . if it holds no copy.
 */
class ProgressTest {
    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final String CANARY = "{name: canary, clusters: {clusterNames: [a]}";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        an edit starts in the first stage            | }                   | 0+++                     | 211 Progressing
        and goes on once that is healthy             | }                   | 0+++ 1+++                | 222 Progressing
        and is stable once all are                   | }                   | 0+++ 1+++ 2+++           | 222 Complete
        a soak is waited for                         | , soakSeconds: 9}   | 0+++ 1+++ 9+++           | 211 Progressing
        to its end                                   | , soakSeconds: 9}   | 0+++ 1+++ 10+++          | 222 Progressing
        and starts again when it is broken           | , soakSeconds: 9}   | 0+++ 1+++ 5-++ 6+++ 14+++ | 211 Progressing
        or when the stage has been out of sight      | , soakSeconds: 9}   | 0+++ 1+++ 2?++ 50+++     | 211 Progressing
        an approval is waited for                    | }, {name: prod, approval: true} | 0+++ 1+++ 999+++ | 211 AwaitingApproval
        clusters change one at a time if asked       | }, {name: prod, maxConcurrent: 1} | 0+++ 1+++ 2+-+ | 221 Progressing
        ill health for the deadline undoes it        | }                   | 0+++ 99-++ 100-++        | 111 RolledBack
        but no sooner                                | }                   | 0+++ 99-++               | 211 Progressing
        also in a stage that has passed              | }, {name: prod, approval: true} | 0+++ 1+++ 2-++ 102-++ | 111 RolledBack
        an earlier stage's ill health holds the next | }, {name: prod, maxConcurrent: 1} | 0+++ 1+++ 2-++ | 221 Progressing
        an outage does not count                     | }                   | 0+++ 60-++ 61?++ 900-++ 939-++ | 211 Progressing stalled
        but the time before it does                  | }                   | 0+++ 60-++ 61?++ 900-++ 940-++ | 111 RolledBack
        a stage that is all down waits, and stalls   | }                   | 0?++ 201?++              | 111 Progressing stalled
        a cluster that is down catches up later      | }                   | 0+++ 1++? 2++?           | 222 Complete
        a stage with no copy is skipped              | , approval: true}   | 0.++                     | 222 Progressing
        """)
    void advancesOnEvidence(String rule, String stages, String story, String expected) {
        assertThat(describe(play(policy("stages: [" + CANARY + stages + "]"), edited(), story)))
                .isEqualTo(expected);
    }

    @Test
    void aHaltLeavesEveryCopyAndGivesTheRevisionToNoOther() {
        State halted = play(policy("onFailure: Halt, stages: [" + CANARY + "}]"), edited(), "0++. 1++. 101+-.");

        assertThat(describe(halted)).isEqualTo("221 Halted");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        an approval starts its stage       | APPROVE       | 222 Progressing
        a pause holds it                   | APPROVE PAUSE | 211 Paused
        until it is undone                 | APPROVE PAUSE RESUME | 222 Progressing
        an abort returns every copy        | ABORT         | 111 RolledBack
        a retry starts at the first stage  | ABORT RETRY   | 211 Progressing
        """)
    void followsRequests(String rule, String actions, String expected) {
        RolloutPolicy policy = policy("stages: [" + CANARY + "}, {name: prod, approval: true}]");
        State state = play(policy, edited(), "0+++ 1+++");
        for (String action : actions.split(" ", -1)) {
            var request = new RolloutRequest.Spec("x", 2, RolloutRequest.Action.valueOf(action), "prod", "someone");
            assertThat(Transitions.objection(state, request)).isEmpty();
            state = Transitions.granted(state, request, Samples.NOW);
        }

        assertThat(describe(play(policy, state, "2+++"))).isEqualTo(expected);
    }

    @Test
    void aNewEditStartsAgainAndOneBackToTheStableContentIsComplete() {
        RolloutPolicy policy = policy("stages: [" + CANARY + "}, {name: prod, maxConcurrent: 1}]");
        State halfway = play(policy, edited(), "0+++ 1+++");

        assertThat(describe(play(policy, Transitions.edited(halfway, entry("third"), Samples.NOW), "2+++")))
                .isEqualTo("321 Progressing");
        assertThat(describe(Transitions.edited(halfway, entry("first"), Samples.NOW)))
                .isEqualTo("111 Complete");
    }

    @Test
    void theLastTenRevisionsAreKeptAndTheStableOne() {
        State state = edited();
        for (int edit = 3; edit <= 20; edit++) {
            state = Transitions.edited(state, entry("edit " + edit), Samples.NOW);
        }

        assertThat(state.revisions()).map(Entry::number).containsExactly(1, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20);
    }

    private static State play(RolloutPolicy policy, State start, String story) {
        State state = start;
        var watchedSince = new HashMap<String, Instant>();
        for (String look : story.split(" +", -1)) {
            int marks = look.length() - NAMES.size();
            Instant now = Samples.NOW.plusSeconds(Integer.parseInt(look.substring(0, marks)));
            var copies = new ArrayList<Evidence>();
            for (String name : NAMES) {
                char mark = look.charAt(marks + NAMES.indexOf(name));
                if (mark == '?') {
                    watchedSince.remove(name);
                }
                Instant since = mark == '?' ? now : watchedSince.computeIfAbsent(name, ignored -> now);
                if (mark != '.') {
                    copies.add(new Evidence(
                            cluster(name),
                            mark == '?' ? "is down" : "",
                            Stages.revisions(state).applyAsInt(cluster(name)),
                            mark == '-' ? "is not healthy" : "",
                            since));
                }
            }
            state = Progress.of(state, policy, copies, now).state();
        }
        return state;
    }

    private static String describe(State state) {
        return NAMES.stream()
                        .map(name -> Integer.toString(Stages.revisions(state).applyAsInt(cluster(name))))
                        .collect(Collectors.joining())
                + " " + state.reason() + (state.stalled() ? " stalled" : "");
    }

    private static State edited() {
        return Transitions.edited(
                Transitions.first(new ObjectId("v1", "Pod", "shop", "x"), new Key("shop", "p"), entry("first")),
                entry("second"),
                Samples.NOW);
    }

    private static Entry entry(String digest) {
        return new Entry(0, digest, digest, Samples.NOW, "", List.of(), List.of());
    }

    private static RolloutPolicy policy(String spec) {
        return Samples.read(
                RolloutPolicy.class,
                "{metadata: {namespace: shop, name: p}, spec: {progressDeadlineSeconds: 100, %s}}",
                spec);
    }

    private static Cluster cluster(String name) {
        return Samples.read(Cluster.class, "{metadata: {name: %s}, spec: {}}", name);
    }
}
