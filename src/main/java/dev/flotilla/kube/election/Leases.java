package dev.flotilla.kube.election;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** What Leases have in common, whoever holds them. */
public final class Leases {
    private static final DateTimeFormatter MICROSECONDS = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private Leases() {}

    /** The Lease by which a pull member's agent shows that it lives. */
    public static Key ofAgent(String cluster) {
        return new Key(Names.CLUSTER_NAMESPACE, cluster);
    }

    /** The only form of time that a Lease takes. */
    public static String timestamp(Instant time) {
        return MICROSECONDS.format(time);
    }
}
