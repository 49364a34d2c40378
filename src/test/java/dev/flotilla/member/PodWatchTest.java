package dev.flotilla.member;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodWatchTest {
    @ParameterizedTest
    @CsvSource({"0, 50", "1000, 150", "100000, 1000"})
    void aSmallMemberIsCountedSoonerAfterANodeChanges(int objects, long millis) {
        assertThat(PodWatch.nodeWaitAmong(objects)).hasMillis(millis);
    }
}
