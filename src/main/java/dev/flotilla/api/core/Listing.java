package dev.flotilla.api.core;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Words the first few of a list, so that a message stays short in a fleet of any size. */
public enum Listing {
    NAMES(", ", " and "),
    CLAUSES("; ", "; and ");

    private final String separator;
    private final String beforeRest;

    Listing(String separator, String beforeRest) {
        this.separator = separator;
        this.beforeRest = beforeRest;
    }

    /** Ends with how many were left out. */
    public <T> String counted(List<T> all, int most, Function<T, String> words) {
        return first(all, most, words, (all.size() - most) + " more");
    }

    /** Says only that some were left out, so the message does not change with their number. */
    public <T> String uncounted(List<T> all, int most, Function<T, String> words) {
        return first(all, most, words, "more");
    }

    private <T> String first(List<T> all, int most, Function<T, String> words, String rest) {
        String named = all.stream().limit(most).map(words).collect(Collectors.joining(separator));
        return all.size() > most ? named + beforeRest + rest : named;
    }
}
