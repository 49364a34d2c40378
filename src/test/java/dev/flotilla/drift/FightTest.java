package dev.flotilla.drift;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.testing.Samples;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FightTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        the first repairs are prompt          | 2  | false | 0
        then they wait                        | 3  | false | 2
        ever longer                           | 5  | false | 8
        up to five minutes                    | 40 | false | 300
        or half a minute for a missing copy   | 40 | true  | 30
        """)
    void repairsBackOff(String rule, int repairs, boolean missing, int seconds) {
        assertThat(new Fight(repairs, Samples.NOW).pause(missing, Samples.NOW)).hasSeconds(seconds);
    }

    @ParameterizedTest
    @CsvSource({"9, 41", "11, 1"})
    void aRepairThatHoldsForTenMinutesEndsTheFight(int minutes, int repairs) {
        assertThat(new Fight(40, Samples.NOW)
                        .afterRepair(Samples.NOW.plus(Duration.ofMinutes(minutes)))
                        .repairs())
                .isEqualTo(repairs);
    }
}
