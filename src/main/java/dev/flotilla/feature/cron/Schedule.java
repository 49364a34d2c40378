package dev.flotilla.feature.cron;

import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.flotilla.api.autoscaling.CronScaler;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;

/** The times at which a rule runs. */
record Schedule(ExecutionTime times, ZoneId zone) {
    /** Unix cron, with its names for common schedules. */
    private static final CronParser PARSER = new CronParser(CronDefinitionBuilder.defineCron()
            .withMinutes()
            .withValidRange(0, 59)
            .withStrictRange()
            .and()
            .withHours()
            .withValidRange(0, 23)
            .withStrictRange()
            .and()
            .withDayOfMonth()
            .withValidRange(1, 31)
            .withStrictRange()
            .and()
            .withMonth()
            .withValidRange(1, 12)
            .withStrictRange()
            .and()
            .withDayOfWeek()
            .withValidRange(0, 7)
            .withMondayDoWValue(1)
            .withIntMapping(7, 0)
            .withStrictRange()
            .and()
            .withSupportedNicknameHourly()
            .withSupportedNicknameDaily()
            .withSupportedNicknameMidnight()
            .withSupportedNicknameWeekly()
            .withSupportedNicknameMonthly()
            .withSupportedNicknameYearly()
            .withSupportedNicknameAnnually()
            .instance());

    /** @throws IllegalArgumentException if the schedule or the time zone is invalid */
    static Schedule of(CronScaler.Rule rule) {
        try {
            return new Schedule(
                    ExecutionTime.forCron(PARSER.parse(rule.schedule().replace('?', '*'))),
                    rule.timeZone().isEmpty() ? ZoneOffset.UTC : ZoneId.of(rule.timeZone()));
        } catch (DateTimeException unknownZone) {
            throw new IllegalArgumentException("there is no time zone " + rule.timeZone(), unknownZone);
        }
    }

    Optional<Instant> firstAfter(Instant time) {
        return times.nextExecution(time.atZone(zone)).map(ZonedDateTime::toInstant);
    }

    Optional<Instant> lastUpTo(Instant time) {
        return times.lastExecution(time.plusSeconds(1).atZone(zone)).map(ZonedDateTime::toInstant);
    }

    boolean includes(Instant time) {
        return firstAfter(time.minusSeconds(1)).filter(time::equals).isPresent();
    }
}
