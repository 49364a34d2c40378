package dev.flotilla.api.core;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Exact sums of Kubernetes quantities. fabric8 has no canonical form to print a sum in, rounds {@code Ei}, and takes no
 * exponent that it cannot compute.
 */
public final class Quantities {
    public static final Quantity ZERO = new Quantity("0");

    /** The groups are the number, and either its suffix or its exponent. */
    private static final Pattern FORM = Pattern.compile(
            "([+-]?(?:[0-9]++(?:[.][0-9]*+)?|[.][0-9]++))(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?[0-9]++))?");

    private static final List<String> BINARY = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");
    private static final List<String> DECIMAL = List.of("n", "u", "m", "", "k", "M", "G", "T", "P", "E");
    private static final int NANO_DIGITS = 9;
    private static final BigDecimal SMALLEST = BigDecimal.ONE.movePointLeft(NANO_DIGITS);

    /** Arithmetic on something like 1e999999999 would not end. This much still fits a double, and so a Lua number. */
    private static final BigDecimal LARGEST = new BigDecimal("1e300");

    /** Kubernetes reads no more than this from a binary suffix. */
    private static final BigDecimal LARGEST_BINARY = BigDecimal.valueOf(Long.MAX_VALUE);

    /** Enough for every amount from the smallest to the largest. */
    private static final int LONGEST_EXACT_TEXT = 400;

    private static final int LONGEST_SAFE_EXPONENT = "+300".length();

    private Quantities() {}

    /**
     * A quantity that is safe to compare and to hash, for which fabric8 computes all its digits. Only an extreme one is
     * rewritten, as its {@link #amount}. A malformed one is left for validation to name.
     */
    public static Quantity read(String text) {
        String stripped = text.strip();
        Matcher parts = FORM.matcher(stripped);
        boolean extreme = parts.matches()
                && (stripped.length() > LONGEST_EXACT_TEXT
                        || Objects.toString(parts.group(3), "").length() > LONGEST_SAFE_EXPONENT);
        return extreme ? of(amount(stripped), stripped.endsWith("i")) : new Quantity(stripped);
    }

    /**
     * The value in base units. It is rounded up to billionths, as Kubernetes does, and is at most 1e300.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public static BigDecimal amount(Quantity quantity) {
        return amount(quantity.toString().strip());
    }

    private static BigDecimal amount(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a quantity");
        }
        if (parts.group(1).chars().noneMatch(digit -> digit >= '1' && digit <= '9')) {
            return BigDecimal.ZERO;
        }
        String suffix = parts.group(2);
        BigDecimal amount =
                suffix == null ? number(text) : number(parts.group(1)).multiply(unit(suffix));
        return bounded(amount.scale() > NANO_DIGITS ? amount.setScale(NANO_DIGITS, RoundingMode.UP) : amount);
    }

    /** Of a text that is not zero. A double is read in linear time, whatever the digits and the exponent. */
    private static BigDecimal number(String text) {
        double estimate = Double.parseDouble(text);
        if (Double.isInfinite(estimate) || estimate == 0) {
            double nearest = estimate == 0 ? Double.MIN_VALUE : Double.MAX_VALUE;
            return BigDecimal.valueOf(Math.copySign(nearest, estimate));
        }
        return text.length() > LONGEST_EXACT_TEXT ? BigDecimal.valueOf(estimate) : new BigDecimal(text);
    }

    private static BigDecimal unit(String suffix) {
        return BINARY.contains(suffix)
                ? BigDecimal.valueOf(1024).pow(BINARY.indexOf(suffix))
                : SMALLEST.scaleByPowerOfTen(3 * DECIMAL.indexOf(suffix));
    }

    private static BigDecimal bounded(BigDecimal amount) {
        return amount.min(LARGEST).max(LARGEST.negate());
    }

    public static boolean isBinary(Quantity quantity) {
        return quantity.toString().endsWith("i");
    }

    /** The canonical form: the largest suffix, or beyond those the largest exponent, that leaves a whole number. */
    public static Quantity of(BigDecimal amount, boolean binary) {
        if (amount.signum() == 0) {
            return ZERO;
        }
        BigDecimal rounded =
                bounded(amount).setScale(NANO_DIGITS, RoundingMode.UP).stripTrailingZeros();
        boolean whole = rounded.scale() <= 0;
        if (binary
                && whole
                && rounded.abs().compareTo(BigDecimal.valueOf(1024)) >= 0
                && rounded.abs().compareTo(LARGEST_BINARY) <= 0) {
            int power = Long.numberOfTrailingZeros(rounded.longValue()) / 10;
            return new Quantity(Long.toString(rounded.longValue() >> (10 * power)), BINARY.get(power));
        }
        int exponent = 3 * Math.floorDiv(-rounded.scale(), 3);
        int index = (exponent + NANO_DIGITS) / 3;
        return new Quantity(
                rounded.scaleByPowerOfTen(-exponent).toPlainString(),
                index < DECIMAL.size() ? DECIMAL.get(index) : "e" + exponent);
    }

    public static Quantity canonical(Quantity quantity) {
        return of(amount(quantity), isBinary(quantity));
    }

    /** The sum, in the notation of its first term that is not zero. */
    public static Quantity add(Quantity left, Quantity right) {
        BigDecimal first = amount(left);
        return of(first.add(amount(right)), isBinary(first.signum() == 0 ? right : left));
    }
}
