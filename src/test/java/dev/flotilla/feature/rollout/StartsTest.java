package dev.flotilla.feature.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.kube.runtime.Steps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartsTest {
    private final Steps steps = new Steps();
    private final List<ObjectId> woken = new ArrayList<>();
    private final Starts starts =
            new Starts(steps.dispatcher, steps.dispatcher.queue("rollout", (id, run) -> woken.add(id)), steps);

    @ParameterizedTest(name = "{0} edits, each followed by {1} ms: {2} have started")
    @CsvSource({"1, 249, 0", "1, 250, 1", "3, 250, 3", "49, 200, 0", "50, 200, 50", "60, 200, 50", "100, 200, 100"})
    void rolloutsStartInOrderAfterALullOrTenSeconds(int edits, int gapMillis, int started) {
        List<ObjectId> templates =
                IntStream.range(0, edits).mapToObj(StartsTest::template).toList();

        for (ObjectId template : templates) {
            assertThat(starts.admits(template)).isFalse();
            steps.pass(Duration.ofMillis(gapMillis));
        }

        assertThat(woken).isEqualTo(templates.subList(0, started));
    }

    @Test
    void askingAgainIsNoNewEdit() {
        starts.admits(template(0));
        steps.pass(Duration.ofMillis(200));
        starts.admits(template(0));
        steps.pass(Duration.ofMillis(50));

        assertThat(woken).containsExactly(template(0));
    }

    @Test
    void aTurnLastsUntilItIsEndedAndTheNextEditWaitsForItsOwn() {
        starts.admits(template(0));
        steps.pass(Duration.ofSeconds(1));
        assertThat(starts.admits(template(0))).isTrue();
        assertThat(starts.admits(template(0))).isTrue();

        starts.endTurn(template(0));

        assertThat(starts.admits(template(0))).isFalse();
        steps.pass(Duration.ofSeconds(1));
        assertThat(starts.admits(template(0))).isTrue();
    }

    private static ObjectId template(int number) {
        return ObjectId.of(Kinds.DEPLOYMENT.gvk(), new Key("shop", "app" + number));
    }
}
