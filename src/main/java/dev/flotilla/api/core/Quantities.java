package dev.flotilla.api.core;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;

/** Exact sums of Kubernetes quantities. fabric8 parses them; it has no canonical form to print a sum in. */
public final class Quantities {
    public static final Quantity ZERO = new Quantity("0");

    private static final List<String> BINARY = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");
    private static final List<String> DECIMAL = List.of("n", "u", "m", "", "k", "M", "G", "T", "P", "E");
    private static final int NANO_DIGITS = 9;
    private static final int LARGEST_EXPONENT = 40;

    private Quantities() {}

    /**
     * The value in base units.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public static BigDecimal amount(Quantity quantity) {
        BigDecimal amount = Quantity.getAmountInBytes(quantity);
        // Arithmetic on something like 1e999999999 would not end.
        if (Math.abs((long) amount.precision() - amount.scale()) > LARGEST_EXPONENT) {
            throw new IllegalArgumentException("quantity " + quantity + " is out of range");
        }
        return amount;
    }

    public static boolean isBinary(Quantity quantity) {
        return quantity.toString().endsWith("i");
    }

    /** The canonical form: the largest suffix that leaves a whole number. */
    public static Quantity of(BigDecimal amount, boolean binary) {
        if (amount.signum() == 0) {
            return ZERO;
        }
        boolean whole = amount.stripTrailingZeros().scale() <= 0;
        if (binary && whole && amount.abs().compareTo(BigDecimal.valueOf(1024)) >= 0) {
            return withLargestSuffix(amount.toBigInteger(), 1024, BINARY);
        }
        return withLargestSuffix(
                amount.movePointRight(NANO_DIGITS).setScale(0, RoundingMode.UP).toBigInteger(), 1000, DECIMAL);
    }

    public static Quantity canonical(Quantity quantity) {
        return of(amount(quantity), isBinary(quantity));
    }

    /** The sum, in the notation of its first term that is not zero. */
    public static Quantity add(Quantity left, Quantity right) {
        BigDecimal first = amount(left);
        return of(first.add(amount(right)), isBinary(first.signum() == 0 ? right : left));
    }

    private static Quantity withLargestSuffix(BigInteger units, int step, List<String> suffixes) {
        BigInteger base = BigInteger.valueOf(step);
        BigInteger remaining = units;
        int index = 0;
        while (index < suffixes.size() - 1 && remaining.mod(base).signum() == 0) {
            remaining = remaining.divide(base);
            index++;
        }
        return new Quantity(remaining.toString(), suffixes.get(index));
    }
}
