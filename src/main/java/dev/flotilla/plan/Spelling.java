package dev.flotilla.plan;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Tells a slip of the finger from another name. */
final class Spelling {
    private Spelling() {}

    /** Whether the names differ in no more than one stretch of two characters. */
    static boolean alike(String one, String other) {
        int stretch = differingStretch(one, other);
        return stretch <= 2 && stretch < Math.max(one.length(), other.length());
    }

    /** Stricter, since real kinds can be close: TCPRoute, TLSRoute. Case and the plural make no difference. */
    static boolean meansKind(String typed, String kind) {
        String one = typed.toLowerCase(Locale.ROOT);
        String other = kind.toLowerCase(Locale.ROOT);
        int stretch = differingStretch(one, other);
        return stretch <= 1
                || (stretch == 2
                        && Arrays.equals(
                                one.chars().sorted().toArray(),
                                other.chars().sorted().toArray()))
                || one.equals(other + "es")
                || one.equals(other.replaceFirst("y$", "ies"));
    }

    /** The nearest of the names that are alike; empty if none is. */
    static String closest(String typed, Collection<String> names) {
        return names.stream()
                .filter(name -> alike(typed, name))
                .min(Comparator.<String>comparingInt(name -> differingStretch(typed, name))
                        .thenComparing(Comparator.naturalOrder()))
                .orElse("");
    }

    /** What is left of the longer one without their common start and end. */
    private static int differingStretch(String one, String other) {
        int shorter = Math.min(one.length(), other.length());
        int start = 0;
        while (start < shorter && one.charAt(start) == other.charAt(start)) {
            start++;
        }
        int end = 0;
        while (start + end < shorter && one.charAt(one.length() - 1 - end) == other.charAt(other.length() - 1 - end)) {
            end++;
        }
        return Math.max(one.length(), other.length()) - start - end;
    }
}
