package dev.flotilla.render;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.json.Json;
import dev.flotilla.api.work.Work;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** The hub's limits on the size of a Work. */
final class WorkSize {
    /** For all annotations of one object together. */
    static final int ANNOTATION_BYTES = 256 << 10;

    /** etcd's default. A hub may allow more, so only its refusal decides. */
    static final int STORED_BYTES = 1536 << 10;

    /** What a Work needs beside its manifest and its record of overrides: metadata, later marks and etcd's key. */
    static final int MARGIN_BYTES = 4 << 10;

    /** Fixed in the API server. */
    private static final int REQUEST_BYTES = 3 << 20;

    private static final String OVER_REQUEST = "larger than the API server's limit of 3 MiB for a request";

    private WorkSize() {}

    /**
     * Stops a manifest before it outgrows any hub. A short override can multiply it, by containers or by aliases.
     *
     * @param growth the bytes that are about to be added
     */
    static void requireRoom(JsonNode manifest, long growth) {
        if (leastBytes(manifest) + growth > REQUEST_BYTES) {
            throw new RenderException("the result is " + OVER_REQUEST);
        }
    }

    /** Whether a message of a {@link RenderException} tells of {@link #requireRoom}. */
    static boolean isOutgrown(String renderFailure) {
        return renderFailure.endsWith(OVER_REQUEST);
    }

    /** The limit for which the hub refused a Work, if it was for its size. */
    static Optional<String> limitPassed(Work work, ApiException refusal) {
        if (refusal.code() == 413) {
            return Optional.of("it is " + OVER_REQUEST);
        }
        // etcd's refusal comes as an internal error, whose words are withheld if the Work holds a Secret.
        int bytes = refusal.code() == 500 ? Json.bytes(work).length : 0;
        return bytes > STORED_BYTES - MARGIN_BYTES
                ? Optional.of("its " + bytes + " bytes are too many for the hub's etcd, whose limit"
                        + " (--max-request-bytes) is 1.5 MiB by default")
                : Optional.empty();
    }

    /** Counted without writing anything, so that a text that is shared many times costs no memory. */
    private static long leastBytes(JsonNode tree) {
        long bytes = tree.isString() ? tree.stringValue().length() + 2 : 1;
        for (String name : tree.propertyNames()) {
            bytes += name.length();
        }
        for (JsonNode child : tree) {
            bytes += leastBytes(child);
        }
        return bytes;
    }
}
