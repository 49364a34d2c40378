package dev.flotilla.gateway;

import dev.flotilla.gateway.Refusal.Reason;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Decides which of a caller's headers pass, and writes those that say who the caller is. */
final class Headers {
    private static final String PROTOCOLS = "Sec-WebSocket-Protocol";
    private static final String TOKEN_PROTOCOL = "base64url.bearer.authorization.k8s.io.";
    private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\p{Graph}+)");
    private static final Pattern IDENTITY = Pattern.compile("(?i)(impersonate|x[-_]remote)[-_].*");
    private static final Pattern NEVER_PASSED =
            Pattern.compile("(?i)authorization|forwarded|x-forwarded-.*|x-real-ip|x-original-.*|audit-id|proxy-.*"
                    + "|host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|" + PROTOCOLS);

    /** A server trims a header's value, which would make " admin" another user. */
    private static final Pattern SENDABLE = Pattern.compile("(?! )\\P{Cntrl}+(?<! )");

    private Headers() {}

    /** Dropping such a header instead would run {@code kubectl --as} with the caller's own, greater rights. */
    static void refuseClaimedIdentity(MultiMap given) {
        for (String name : given.names()) {
            if (IDENTITY.matcher(name).matches()) {
                throw new Refusal(
                        Reason.FORBIDDEN, "the gateway acts only as the caller, and refuses the header " + name);
            }
        }
    }

    /** Empty if the caller has sent no token. A browser's WebSocket has it among its protocols. */
    static Optional<String> tokenIn(MultiMap given) {
        Optional<String> credentials = Optional.ofNullable(given.get(HttpHeaders.AUTHORIZATION))
                .or(() -> protocolsIn(given)
                        .filter(protocol -> protocol.startsWith(TOKEN_PROTOCOL))
                        .findFirst()
                        .map(protocol -> "Bearer " + decoded(protocol.substring(TOKEN_PROTOCOL.length()))));
        return credentials.map(text -> {
            Matcher bearer = BEARER.matcher(text);
            if (!bearer.matches()) {
                throw new Refusal(Reason.UNAUTHORIZED, "the gateway takes a bearer token or a client certificate");
            }
            return bearer.group(1);
        });
    }

    /**
     * The caller's headers that pass, with no credentials of theirs.
     *
     * @param authorization the value of that header; empty for none
     */
    static MultiMap passed(MultiMap given, String authorization) {
        MultiMap passed = MultiMap.caseInsensitiveMultiMap();
        given.forEach((name, value) -> {
            if (!NEVER_PASSED.matcher(name).matches() && !IDENTITY.matcher(name).matches()) {
                passed.add(name, value);
            }
        });
        List<String> protocols = protocolsIn(given)
                .filter(protocol -> !protocol.startsWith(TOKEN_PROTOCOL))
                .toList();
        if (!protocols.isEmpty()) {
            passed.set(PROTOCOLS, String.join(", ", protocols));
        }
        return authorization.isEmpty() ? passed : passed.set(HttpHeaders.AUTHORIZATION, authorization);
    }

    /** Adds the headers by which a server takes the request for that user's. */
    static MultiMap impersonating(MultiMap headers, String user, List<String> groups) {
        headers.set("Impersonate-User", sendable(user));
        groups.forEach(group -> headers.add("Impersonate-Group", sendable(group)));
        return headers;
    }

    /** Netty sends one byte for each character, and Kubernetes reads UTF-8. */
    private static String sendable(String name) {
        if (!SENDABLE.matcher(name).matches()) {
            throw new Refusal(
                    Reason.FORBIDDEN, "the name of the caller, or of one of its groups, cannot be sent in a header");
        }
        return new String(name.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }

    private static Stream<String> protocolsIn(MultiMap given) {
        return given.getAll(PROTOCOLS).stream()
                .flatMap(line -> Stream.of(line.split(",", -1)))
                .map(String::strip);
    }

    private static String decoded(String token) {
        try {
            return new String(Base64.getUrlDecoder().decode(token), StandardCharsets.UTF_8);
        } catch (IllegalArgumentException malformed) {
            return "";
        }
    }
}
