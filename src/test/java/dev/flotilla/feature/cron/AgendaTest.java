package dev.flotilla.feature.cron;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.api.autoscaling.CronScaler;
import dev.flotilla.api.autoscaling.CronScaler.History;
import dev.flotilla.api.autoscaling.CronScaler.Rule;
import dev.flotilla.api.autoscaling.ScaleTarget;
import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Meta;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgendaTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
        a new rule waits for its time     | 0 9 * * *   |              |             | 03-02T09:00 | false | 03-03T09:00
        a rule runs at its time           | 0 9 * * *   |              | 03-02T09:00 | 03-02T09:00 | true  | 03-03T09:00
        and not before                    | 0 9 * * *   |              | 03-02T09:00 | 03-02T08:59 | false | 03-02T09:00
        a missed run is made up           | 0 9 * * *   |              | 03-02T09:00 | 03-05T12:00 | true  | 03-06T09:00
        an edit drops the old time        | 30 9 * * *  |              | 03-02T09:00 | 03-02T09:10 | false | 03-02T09:30
        every minute                      | */1 * * * * |              | 03-02T09:00 | 03-02T09:00 | true  | 03-02T09:01
        the zone counts                   | 0 9 * * *   | Asia/Tokyo   |             | 03-02T09:00 | false | 03-03T00:00
        and so does its summer time       | 0 9 * * *   | Europe/Paris | 03-28T08:00 | 03-28T08:00 | true  | 03-29T07:00
        a skipped time runs at the change | 30 2 * * *  | Europe/Paris | 03-28T01:30 | 03-28T01:30 | true  | 03-29T01:00
        and then as usual                 | 30 2 * * *  | Europe/Paris | 03-29T01:00 | 03-29T01:00 | true  | 03-30T00:30
        a repeated time runs at the first | 30 2 * * *  | Europe/Paris | 10-24T00:30 | 10-24T00:30 | true  | 10-25T00:30
        and not at the second             | 30 2 * * *  | Europe/Paris | 10-25T00:30 | 10-25T00:30 | true  | 10-26T01:30
        even if the first was missed      | 30 2 * * *  | Europe/Paris | 10-25T00:30 | 10-25T01:10 | true  | 10-26T01:30
        an hourly rule runs in both hours | 30 * * * *  | Europe/Paris | 10-25T00:30 | 10-25T00:30 | true  | 10-25T01:30
        and loses none in spring          | 30 * * * *  | Europe/Paris | 03-29T00:30 | 03-29T00:30 | true  | 03-29T01:30
        either kind of day will do         | 0 0 15 * 3  |              |             | 03-02T09:00 | false | 03-04T00:00
        zero is Sunday                    | 0 0 ? * 0   |              |             | 03-02T09:00 | false | 03-08T00:00
        days have names                   | 0 0 * * FRI |              |             | 03-02T09:00 | false | 03-06T00:00
        common schedules have names       | @weekly     |              |             | 03-02T09:00 | false | 03-08T00:00
        """)
    void runsRulesOnTime(
            String rule, String schedule, String zone, String promised, String now, boolean runs, String next) {
        var agenda = new Agenda(
                scaler(
                        promised == null ? List.of() : List.of(promise("up", promised)),
                        rule("up", schedule, zone == null ? "" : zone, 4, false)),
                at(now));
        assertThat(agenda.change()).isEqualTo(runs ? Map.of("replicas", 4) : Map.of());
        assertThat(agenda.nextRun()).contains(at(next));
    }

    @ParameterizedTest
    @CsvSource({"61 * * * *, UTC", "0 9 * *, UTC", "0 9 * * *, Mars/Olympus", "0 0 30 2 *, UTC", "@often, UTC"})
    void anInvalidRuleIsNamedAndHoldsUpNoOther(String schedule, String zone) {
        var agenda = new Agenda(
                scaler(List.of(), rule("bad", schedule, zone, 1, false), rule("up", "0 9 * * *", "", 4, false)),
                at("03-02T08:00"));
        assertThat(agenda.problems()).singleElement().asString().startsWith("rule bad ");
        assertThat(agenda.nextRun()).contains(at("03-02T09:00"));
    }

    @Test
    void aSuspendedRuleNeitherRunsNorKeepsItsTime() {
        var agenda = new Agenda(
                scaler(List.of(promise("up", "03-02T09:00")), rule("up", "0 9 * * *", "", 4, true)), at("03-02T09:00"));
        assertThat(agenda.change()).isEmpty();
        assertThat(agenda.statusAfter(Optional.empty())
                        .executionHistories()
                        .get(0)
                        .nextExecutionTime())
                .isNull();
    }

    @Test
    void afterAnOutageTheLatestRuleHasItsWay() {
        CronScaler scaler = scaler(
                List.of(promise("day", "03-02T09:00"), promise("night", "03-02T21:00")),
                rule("day", "0 9 * * *", "", 10, false),
                rule("night", "0 21 * * *", "", 0, false));
        assertThat(new Agenda(scaler, at("03-03T08:00")).change()).isEqualTo(Map.of("replicas", 0));
        assertThat(new Agenda(scaler, at("03-03T09:00")).change()).isEqualTo(Map.of("replicas", 10));
    }

    @Test
    void recordsEachRunOnceAndKeepsTheNewest() {
        Rule hourly = rule("up", "0 * * * *", "", 4, false);
        List<History> histories = List.of();
        for (int hour = 10; hour <= 15; hour++) {
            Instant now = at("03-02T" + hour + ":00");
            histories = new Agenda(scaler(histories, hourly), now)
                    .statusAfter(hour == 14 ? Optional.of("gone") : Optional.empty())
                    .executionHistories();
            assertThat(new Agenda(scaler(histories, hourly), now).change()).isEmpty();
        }
        assertThat(histories.get(0).successfulExecutions())
                .extracting(CronScaler.SuccessfulRun::scheduleTime)
                .containsExactly(at("03-02T15:00"), at("03-02T13:00"), at("03-02T12:00"));
        assertThat(histories.get(0).failedExecutions())
                .extracting(CronScaler.FailedRun::message)
                .containsExactly("gone");
    }

    @Test
    void setsTheBoundsOfAFederatedHpa() {
        var spec = new CronScaler.Spec(
                new ScaleTarget("", "FederatedHPA", "web"),
                List.of(new Rule("up", "0 9 * * *", null, 2, 9, "", false, 3, 3)));
        var scaler = new CronScaler(
                Meta.named(new Key("shop", "web")), spec, new CronScaler.Status(List.of(promise("up", "03-02T09:00"))));
        assertThat(new Agenda(scaler, at("03-02T09:00")).change())
                .isEqualTo(Map.of("minReplicas", 2, "maxReplicas", 9));
    }

    private static CronScaler scaler(List<History> histories, Rule... rules) {
        return new CronScaler(
                Meta.named(new Key("shop", "web")),
                new CronScaler.Spec(new ScaleTarget("apps/v1", "Deployment", "web"), List.of(rules)),
                new CronScaler.Status(histories));
    }

    private static Rule rule(String name, String schedule, String zone, int replicas, boolean suspended) {
        return new Rule(name, schedule, replicas, null, null, zone, suspended, 3, 3);
    }

    private static History promise(String rule, String time) {
        return new History(rule, at(time), List.of(), List.of());
    }

    /** 2 March 2026 is a Monday. */
    private static Instant at(String time) {
        return Instant.parse("2026-" + time + ":00Z");
    }
}
