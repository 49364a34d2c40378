package dev.flotilla.feature.hpa;

import dev.flotilla.api.autoscaling.FederatedHpa;
import dev.flotilla.api.core.Quantities;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A FederatedHPA's {@code behavior} with Kubernetes' defaults: how long a recommendation must hold, and how fast it is followed. */
record Behavior(Rules up, Rules down) {
    private static final int LONGEST_WINDOW_SECONDS = 3600;
    private static final int LONGEST_PERIOD_SECONDS = 1800;
    private static final BigDecimal USUAL_TOLERANCE = new BigDecimal("0.1");
    private static final FederatedHpa.Step ALL_AT_ONCE = new FederatedHpa.Step("Percent", 100, 15);
    private static final Rules USUAL_UP = new Rules(
            Duration.ZERO, "Max", List.of(ALL_AT_ONCE, new FederatedHpa.Step("Pods", 4, 15)), USUAL_TOLERANCE);
    private static final Rules USUAL_DOWN =
            new Rules(Duration.ofMinutes(5), "Max", List.of(ALL_AT_ONCE), USUAL_TOLERANCE);

    record Rules(Duration window, String select, List<FederatedHpa.Step> steps, BigDecimal tolerance) {}

    /** Throws {@link IllegalArgumentException} naming the field that is wrong. */
    static Behavior of(FederatedHpa.@Nullable Behavior written) {
        return written == null
                ? new Behavior(USUAL_UP, USUAL_DOWN)
                : new Behavior(
                        rules("scaleUp", written.scaleUp(), USUAL_UP),
                        rules("scaleDown", written.scaleDown(), USUAL_DOWN));
    }

    Recommender.Tolerance tolerance() {
        return new Recommender.Tolerance(up.tolerance(), down.tolerance());
    }

    /** How far back the history must go. */
    Duration memory() {
        Stream<Duration> periods = Stream.concat(up.steps().stream(), down.steps().stream())
                .map(step -> Duration.ofSeconds(step.periodSeconds()));
        return Stream.concat(periods, Stream.of(up.window(), down.window()))
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    /** It grows only to the least that was recommended in the one window, and shrinks only to the most in the other. */
    int stabilised(int current, int recommended, History history, Instant now) {
        int least = history.recommendedSince(now.minus(up.window())).reduce(recommended, Math::min);
        int most = history.recommendedSince(now.minus(down.window())).reduce(recommended, Math::max);
        return Math.min(Math.max(current, least), most);
    }

    /** As far towards {@code wanted} as the policies allow now. */
    int paced(int current, int wanted, History history, Instant now) {
        Rules rules = wanted > current ? up : down;
        int sign = Integer.signum(wanted - current);
        LongStream allowances = rules.steps().stream().mapToLong(step -> allowance(step, current, sign, history, now));
        long allowed = switch (rules.select()) {
            case "Disabled" -> 0;
            case "Min" -> allowances.min().orElseThrow();
            default -> allowances.max().orElseThrow();
        };
        return current + sign * (int) Math.max(0, Math.min(allowed, Math.abs(wanted - current)));
    }

    private static long allowance(FederatedHpa.Step step, int current, int sign, History history, Instant now) {
        OptionalInt changed = history.changeSince(now.minusSeconds(step.periodSeconds()));
        if (changed.isEmpty()) {
            return 0;
        }
        long atStart = (long) current - changed.getAsInt();
        long change = step.type().equals("Pods") ? step.value() : -Math.floorDiv(-atStart * step.value(), 100);
        return change - (long) sign * changed.getAsInt();
    }

    private static Rules rules(String field, FederatedHpa.@Nullable Pace written, Rules usual) {
        if (written == null) {
            return usual;
        }
        Integer window = written.stabilizationWindowSeconds();
        var rules = new Rules(
                window == null ? usual.window() : Duration.ofSeconds(window),
                written.selectPolicy().isEmpty() ? usual.select() : written.selectPolicy(),
                written.policies().isEmpty() ? usual.steps() : written.policies(),
                written.tolerance() == null ? usual.tolerance() : Quantities.amount(written.tolerance()));
        require(
                window == null || (window >= 0 && window <= LONGEST_WINDOW_SECONDS),
                field,
                "stabilizationWindowSeconds: must be from 0 to " + LONGEST_WINDOW_SECONDS);
        require(
                Set.of("Max", "Min", "Disabled").contains(rules.select()),
                field,
                "selectPolicy: must be Max, Min or Disabled");
        require(rules.tolerance().signum() >= 0, field, "tolerance: must not be negative");
        for (FederatedHpa.Step step : rules.steps()) {
            require(Set.of("Pods", "Percent").contains(step.type()), field, "policies[].type: must be Pods or Percent");
            require(step.value() > 0, field, "policies[].value: must be above zero");
            require(
                    step.periodSeconds() > 0 && step.periodSeconds() <= LONGEST_PERIOD_SECONDS,
                    field,
                    "policies[].periodSeconds: must be from 1 to " + LONGEST_PERIOD_SECONDS);
        }
        return rules;
    }

    private static void require(boolean holds, String field, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException("spec.behavior." + field + "." + otherwise);
        }
    }
}
