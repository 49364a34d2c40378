package dev.flotilla.api.core;

import dev.flotilla.api.json.Json;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Karmada's naming rules, and the names used where those give one that is too long or taken. */
public final class Names {
    /** What the hub is called wherever a cluster is named, as in metrics. */
    public static final String HUB = "hub";

    /** The user agent, and so the name under which API servers record our writes. */
    public static final String FIELD_MANAGER = "flotilla";

    public static final String SYSTEM_NAMESPACE = "karmada-system";
    public static final String CLUSTER_NAMESPACE = "karmada-cluster";
    public static final String DEFAULT_SCHEDULER = "default-scheduler";

    private static final String EXECUTION_PREFIX = "karmada-es-";
    private static final String HASH_DIGITS = "456789bcdf";
    private static final int LONGEST_NAME = 253;
    private static final Pattern VALID_NAME =
            Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*");

    private Names() {}

    public static String executionNamespace(String cluster) {
        return EXECUTION_PREFIX + cluster;
    }

    /** The cluster of an execution namespace; empty for any other namespace. */
    public static String clusterOf(String namespace) {
        return namespace.startsWith(EXECUTION_PREFIX) ? namespace.substring(EXECUTION_PREFIX.length()) : "";
    }

    public static boolean isReserved(String namespace) {
        return namespace.equals(SYSTEM_NAMESPACE)
                || namespace.equals(CLUSTER_NAMESPACE)
                || namespace.startsWith(EXECUTION_PREFIX);
    }

    /** The name for a template's binding; {@code taken} tells which names belong to other objects. */
    public static String binding(ObjectId template, Predicate<String> taken) {
        return choose(plain(template.name() + "-" + template.kind()), template, taken);
    }

    /** The name for an object's Work; {@code taken} tells which names belong to other objects. */
    public static String work(ObjectId object, Predicate<String> taken) {
        String scope = object.namespace().isEmpty() ? "" : object.namespace() + "-";
        return choose(
                plain(object.name()) + "-" + hash(plain(scope + object.name() + "-" + object.kind())), object, taken);
    }

    public static String dependedByLabel(Key parent) {
        return Labels.DEPENDED_BY_PREFIX + hash(parent.toString());
    }

    /** A permanent id that follows from UIDs, so that a repeated create carries the same one. */
    public static String derivedId(String... parts) {
        return UUID.nameUUIDFromBytes(String.join("/", parts).getBytes(StandardCharsets.UTF_8))
                .toString();
    }

    /** The 32-bit FNV-1a hash of the text's UTF-8 bytes. */
    public static int fnv1a(String text) {
        int hash = 0x811c9dc5;
        for (byte each : text.getBytes(StandardCharsets.UTF_8)) {
            hash = (hash ^ (each & 0xff)) * 0x01000193;
        }
        return hash;
    }

    private static String hash(String text) {
        var encoded = new StringBuilder();
        Integer.toUnsignedString(fnv1a(text)).chars().forEach(digit -> encoded.append(HASH_DIGITS.charAt(digit - '0')));
        return encoded.toString();
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replace(':', '.');
    }

    private static String choose(String usual, ObjectId object, Predicate<String> taken) {
        if (usual.length() <= LONGEST_NAME && VALID_NAME.matcher(usual).matches() && !taken.test(usual)) {
            return usual;
        }
        String suffix = Json.digest(Json.array().add(object.identity()));
        // RBAC names may hold any character, which the name of a custom resource may not.
        String stem = usual.replaceAll("[^a-z0-9]+", "-").replaceFirst("^-", "");
        return stem.substring(0, Math.min(stem.length(), LONGEST_NAME - suffix.length() - 1)) + "-" + suffix;
    }
}
