package dev.flotilla.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.work.Work;
import dev.flotilla.fate.Answer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuestionTest {
    private static final Instant ASKED = Instant.parse("2030-01-01T00:00:00Z");
    private static final Work WORK = Flow.read(Work.class, "{metadata: {name: web, resourceVersion: '7'}, spec: {}}");
    private static final String MARKS = "uid: one, annotations: {work.karmada.io/name: web}";

    private final Question question = Question.first(WORK, copy(MARKS), ASKED);

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a prompt answer counts                  | 1  | uid: one, annotations: {work.karmada.io/name: web}                       | true
        so does one at the last moment          | 10 | uid: one, annotations: {work.karmada.io/name: web}                       | true
        a late one does not                     | 11 | uid: one, annotations: {work.karmada.io/name: web}                       | false
        nor one after the clock was set back    | -1 | uid: one, annotations: {work.karmada.io/name: web}                       | false
        a busy copy is still the same copy      | 1  | uid: one, annotations: {work.karmada.io/name: web}, resourceVersion: '9' | true
        one that was made anew is not           | 1  | uid: two, annotations: {work.karmada.io/name: web}                       | false
        nor one that another Work has taken     | 1  | uid: one, annotations: {work.karmada.io/name: successor}                 | false
        a copy that has gone needs no new word  | 1  |                                                                          | true
        """)
    void anAnswerIsActedOnOnlyWhileItHolds(String rule, int seconds, String marks, boolean settled) {
        assertThat(question.isSettledBy(
                        answerTo(question), marks == null ? null : copy(marks), ASKED.plusSeconds(seconds)))
                .isEqualTo(settled);
    }

    @Test
    void anAnswerToAnotherQuestionSettlesNothing() {
        Question later = question.again(WORK, copy(MARKS), ASKED.plusSeconds(1));

        assertThat(later.isSettledBy(answerTo(question), copy(MARKS), ASKED.plusSeconds(2)))
                .isFalse();
    }

    @Test
    void aCopyThatWasNotThereWhenAskedIsAskedAboutAgain() {
        Question blind = Question.first(WORK, null, ASKED);

        assertThat(blind.isSettledBy(answerTo(blind), copy(MARKS), ASKED)).isFalse();
    }

    @Test
    void aSlowHubGetsLongerUpToALimit() {
        Question asked = question;
        var seconds = new ArrayList<Long>();
        for (int hour = 1; hour <= 7; hour++) {
            asked = asked.again(WORK, null, ASKED.plus(Duration.ofHours(hour)));
            seconds.add(asked.patience().toSeconds());
        }

        assertThat(seconds).containsExactly(20L, 40L, 80L, 160L, 320L, 600L, 600L);
    }

    @Test
    void aSlowMemberDoesNotMakeAnswersLastLonger() {
        assertThat(question.answered().again(WORK, null, ASKED.plusSeconds(60)).patience())
                .isEqualTo(Question.FIRST_PATIENCE);
    }

    private static Answer answerTo(Question asked) {
        return new Answer(asked.text(), List.of());
    }

    private static Unstructured copy(String marks) {
        return Unstructured.of(
                Flow.tree("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: web, " + marks + "}}"));
    }
}
