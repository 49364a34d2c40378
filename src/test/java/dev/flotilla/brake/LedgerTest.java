package dev.flotilla.brake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.Flow;
import dev.flotilla.api.core.ObjectId;
import dev.flotilla.api.policy.DeletionBudget;
import dev.flotilla.testing.Samples;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
    private static final Instant START = Samples.NOW;

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            up to the limit may go                | 2 | a@0 b@1 c@2       | a b
            a deletion counts for the window      | 1 | a@0 b@9           | a
            and no longer                         | 1 | a@0 b@10          | a b
            the window slides                     | 2 | a@0 b@8 c@11 d@12 | a b c
            a retry is counted once               | 2 | a@0 a@1 b@2       | a a b
            with a limit of zero, nothing may go  | 0 | a@0               | ''
            """)
    void countsWithinAWindow(String rule, int most, String asked, String allowed) {
        DeletionBudget budget = budget("maxDeletions: " + most + ", windowSeconds: 10");
        var passed = new ArrayList<String>();
        for (String each : asked.split(" ", -1)) {
            String work = each.substring(0, 1);
            Optional<DeletionBudget> next =
                    Ledger.charged(budget, work, 1, START.plusSeconds(Long.parseLong(each.substring(2))));
            next.ifPresent(charged -> passed.add(work));
            budget = next.orElse(budget);
        }
        assertThat(String.join(" ", passed)).isEqualTo(allowed);
    }

    @Test
    void noWindowEverHoldsMoreThanTheLimitAndNoRoomIsRefused() {
        var random = new SplittableRandom(1);
        for (int round = 0; round < 200; round++) {
            int most = random.nextInt(6);
            DeletionBudget budget = budget("maxDeletions: " + most + ", windowSeconds: 10");
            var gone = new ArrayList<Instant>();
            Instant now = START;
            for (int work = 0; work < 40; work++) {
                now = now.plusMillis(random.nextInt(4000));
                int copies = 1 + random.nextInt(2);
                long recent =
                        gone.stream().filter(now.minusSeconds(10)::isBefore).count();
                Optional<DeletionBudget> next = Ledger.charged(budget, "work" + work, copies, now);
                assertThat(next.isPresent()).isEqualTo(recent + copies <= most);
                gone.addAll(Collections.nCopies(next.isPresent() ? copies : 0, now));
                budget = next.orElse(budget);
            }
        }
    }

    @Test
    void anApprovalForgivesOnlyWhatCameBeforeTheHold() {
        DeletionBudget budget = Ledger.charged(budget("maxDeletions: 2"), "early", 1, START)
                .flatMap(first -> Ledger.charged(first, "late", 1, START.plusSeconds(5)))
                .orElseThrow();
        assertThat(Ledger.room(Ledger.forgiven(budget, START.plusSeconds(1)), START.plusSeconds(6)))
                .isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                                        | true
            {apiVersion: v1, kind: ConfigMap, namespace: shop}                        | true
            {apiVersion: v1, kind: ConfigMap, namespace: other}                       | false
            {apiVersion: v1, kind: Secret}                                            | false
            {apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {a: b}}}   | true
            {apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {a: c}}}   | false
            """)
    void selects(String selector, boolean expected) {
        DeletionBudget budget = budget("maxDeletions: 1, resourceSelectors: [" + selector + "]");
        assertThat(Ledger.selects(budget, new ObjectId("v1", "ConfigMap", "shop", "x"), Map.of("a", "b")))
                .isEqualTo(expected);
    }

    private static DeletionBudget budget(String spec) {
        return Flow.read(DeletionBudget.class, "{metadata: {name: default}, spec: {" + spec + "}}");
    }
}
