package dev.flotilla.room;

import dev.flotilla.api.core.Quantities;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.TreeMap;

/** Amounts as Kubernetes' scheduler counts them: millicores for cpu, and the base unit for everything else. */
public final class Units {
    public static final String PODS = "pods";

    private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE);

    private Units() {}

    /** Rounded up, and never negative. */
    public static long of(String resource, BigDecimal amount) {
        return saturated((isCpu(resource) ? amount.movePointRight(3) : amount).setScale(0, RoundingMode.UP));
    }

    /**
     * The positive ones among these.
     *
     * @throws IllegalArgumentException if one is malformed
     */
    public static Map<String, Long> of(Map<String, Quantity> quantities) {
        var amounts = new TreeMap<String, Long>();
        quantities.forEach((resource, quantity) -> amounts.put(resource, of(resource, Quantities.amount(quantity))));
        amounts.values().removeIf(amount -> amount == 0);
        return amounts;
    }

    public static long saturated(BigDecimal amount) {
        return amount.max(BigDecimal.ZERO).min(LARGEST).longValue();
    }

    /** What is left, if anything, after taking an amount so many times. */
    static long less(long free, long amount, long times) {
        return amount > 0 && times > free / amount ? 0 : free - amount * times;
    }

    static String text(String resource, long amount) {
        return Quantities.of(
                        BigDecimal.valueOf(amount, isCpu(resource) ? 3 : 0), !isCpu(resource) && amount % 1024 == 0)
                .toString();
    }

    private static boolean isCpu(String resource) {
        return resource.equals("cpu") || resource.equals("requests.cpu") || resource.equals("limits.cpu");
    }
}
