package dev.flotilla.gateway;

import dev.flotilla.gateway.Refusal.Reason;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides which server a request is for, and what to ask it for.
 *
 * @param cluster empty for the hub
 * @param uri the path and query on that server, escaped as they came
 */
record Target(String cluster, String uri) {
    private static final Pattern PROXY =
            Pattern.compile("/apis/cluster\\.karmada\\.io/v1alpha1/clusters/([^/]+)/proxy(/.*)?");
    private static final Pattern CLUSTER_NAME = Pattern.compile("[a-z0-9][-a-z0-9]{0,62}");
    private static final Pattern ORIGIN_FORM = Pattern.compile("/\\p{Graph}*");

    /** However often it is escaped, since a member may be behind a proxy that unescapes it. */
    private static final Pattern ESCAPE = Pattern.compile("%(?:25)*+([0-9a-fA-F]{2})");

    private static final Pattern SEPARATOR = Pattern.compile("[/\\\\;?#]");
    private static final Set<String> INTERACTIVE = Set.of("exec", "attach", "portforward", "proxy");
    private static final Map<String, String> VERBS = Map.of(
            "GET", "get", "HEAD", "get", "POST", "create", "PUT", "update", "PATCH", "patch", "DELETE", "delete");

    static Target of(String uri) {
        if (!ORIGIN_FORM.matcher(uri).matches()) {
            throw new Refusal(Reason.BAD_REQUEST, "the request must be for a path, written in printable ASCII");
        }
        // One address may serve many members, each under a path of its own.
        if (segmentsOf(uri).anyMatch(segment -> segment.equals(".") || segment.equals(".."))) {
            throw new Refusal(Reason.BAD_REQUEST, "a path must not have the segments . or ..");
        }
        String path = pathOf(uri);
        Matcher proxy = PROXY.matcher(path);
        if (!proxy.matches()) {
            return new Target("", uri);
        }
        if (!CLUSTER_NAME.matcher(proxy.group(1)).matches()) {
            throw new Refusal(Reason.BAD_REQUEST, "clusters/proxy needs the name of one cluster");
        }
        return new Target(proxy.group(1), Objects.toString(proxy.group(2), "/") + uri.substring(path.length()));
    }

    boolean isHub() {
        return cluster.isEmpty();
    }

    /** The verb that the caller needs on {@code clusters/proxy}. */
    String verb(String method, boolean upgrade) {
        String verb = VERBS.get(method);
        if (verb == null) {
            throw new Refusal(Reason.METHOD_NOT_ALLOWED, "clusters/proxy does not take the method " + method);
        }
        // A WebSocket opens with GET, which must not give a shell to someone who may only read.
        return upgrade && segmentsOf(uri).anyMatch(INTERACTIVE::contains) ? "create" : verb;
    }

    private static String pathOf(String uri) {
        return uri.split("\\?", 2)[0];
    }

    private static Stream<String> segmentsOf(String uri) {
        String plain = ESCAPE.matcher(pathOf(uri))
                .replaceAll(
                        escape -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16))));
        return SEPARATOR.splitAsStream(plain);
    }
}
