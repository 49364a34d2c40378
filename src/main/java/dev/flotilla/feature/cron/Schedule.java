package dev.flotilla.feature.cron;

import com.cronutils.model.Cron;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.field.CronFieldName;
import com.cronutils.model.field.expression.Always;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.flotilla.api.autoscaling.CronScaler;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The times at which a rule runs. One that names its hours runs once for each of them, whatever the clocks do: at the
 * first of a repeated time, and for a skipped one as soon as the clocks have gone forward.
 *
 * @param everyHour whether it names no hours, and so goes by the time that really passes
 */
record Schedule(ExecutionTime times, ZoneId zone, boolean everyHour) {
    private static final int LONGEST_SHIFT_HOURS = 3;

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
            Cron cron = PARSER.parse(rule.schedule().replace('?', '*'));
            return new Schedule(
                    ExecutionTime.forCron(cron),
                    rule.timeZone().isEmpty() ? ZoneOffset.UTC : ZoneId.of(rule.timeZone()),
                    cron.retrieve(CronFieldName.HOUR).getExpression() instanceof Always);
        } catch (DateTimeException unknownZone) {
            throw new IllegalArgumentException("there is no time zone " + rule.timeZone(), unknownZone);
        }
    }

    Optional<Instant> firstAfter(Instant time) {
        return walk(time, wallClock(time), times::nextExecution)
                .filter(time::isBefore)
                .findFirst();
    }

    Optional<Instant> lastUpTo(Instant time) {
        return walk(time, wallClock(time).plusHours(LONGEST_SHIFT_HOURS), times::lastExecution)
                .filter(each -> !each.isAfter(time))
                .findFirst();
    }

    /** What the clocks show, in a zone that never changes them. */
    private ZonedDateTime wallClock(Instant time) {
        return time.atZone(zone).toLocalDateTime().atZone(ZoneOffset.UTC);
    }

    private Stream<Instant> walk(
            Instant now, ZonedDateTime start, Function<ZonedDateTime, Optional<ZonedDateTime>> step) {
        return Stream.iterate(step.apply(start), Optional::isPresent, shown -> shown.flatMap(step))
                .map(shown -> instantOf(shown.orElseThrow().toLocalDateTime(), now));
    }

    private Instant instantOf(LocalDateTime shown, Instant now) {
        if (everyHour
                && shown.toInstant(zone.getRules().getOffset(now))
                        .isBefore(now.plus(Duration.ofHours(LONGEST_SHIFT_HOURS)))) {
            return shown.toInstant(zone.getRules().getOffset(now));
        }
        ZoneOffsetTransition change = zone.getRules().getTransition(shown);
        return change != null && change.isGap()
                ? change.getInstant()
                : shown.atZone(zone).toInstant();
    }

    boolean includes(Instant time) {
        return firstAfter(time.minusSeconds(1)).filter(time::equals).isPresent();
    }
}
