package dev.flotilla.bench;

import java.util.regex.Pattern;

/** Reads the write requests that an API server has served off its own metrics. */
final class WriteCounts {
    private static final Pattern SAMPLE =
            Pattern.compile("^apiserver_request_total\\{(.*)} (\\S+)$", Pattern.MULTILINE);
    private static final Pattern WRITE = Pattern.compile("\\bverb=\"(POST|PUT|PATCH|APPLY|DELETE)\"");
    /** These follow the clock and not the load, or are optional. */
    private static final Pattern LEFT_OUT = Pattern.compile("\\bresource=\"(leases|events|clusters|\\w*reviews)\"");

    private WriteCounts() {}

    static long in(String metrics) {
        return SAMPLE.matcher(metrics)
                .results()
                .filter(sample -> WRITE.matcher(sample.group(1)).find()
                        && !LEFT_OUT.matcher(sample.group(1)).find())
                .mapToLong(sample -> (long) Double.parseDouble(sample.group(2)))
                .sum();
    }
}
