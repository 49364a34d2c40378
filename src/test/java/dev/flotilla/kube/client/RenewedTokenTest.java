package dev.flotilla.kube.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RenewedTokenTest {
    private Instant now = Instant.EPOCH;
    private int attempts;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a fresh token is kept              | 900 | 59 | first
            for a minute at most               | 900 | 60 | second
            a short one while it has time left | 30  | 19 | first
            and no longer                      | 30  | 20 | second
            an ended one is not asked for anew at every request | 0 | 0 | first
            """)
    void isRenewedWhenDue(String rule, int lifetime, int age, String expected) {
        var token = new RenewedToken(
                new RenewedToken.Issued("first", now.plusSeconds(lifetime)),
                () -> new RenewedToken.Issued("second", Instant.MAX),
                () -> now);
        now = now.plusSeconds(age);
        assertThat(token.getToken()).isEqualTo(expected);
    }

    @Test
    void aFailedRenewalKeepsTheLastTokenAndIsTriedAgain() {
        var token = new RenewedToken(
                new RenewedToken.Issued("first", Instant.MAX),
                () -> new RenewedToken.Issued(
                        RenewedToken.checked("tokenFile", attempts++ == 0 ? "" : "second"), Instant.MAX),
                () -> now);
        now = now.plusSeconds(60);
        assertThat(token.getToken()).isEqualTo("first");
        now = now.plusSeconds(60);
        assertThat(token.getToken()).isEqualTo("second");
    }
}
