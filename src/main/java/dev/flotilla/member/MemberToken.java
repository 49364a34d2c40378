package dev.flotilla.member;

import dev.flotilla.api.core.Key;
import dev.flotilla.api.core.Names;
import dev.flotilla.api.core.Unstructured;
import dev.flotilla.api.json.Json;
import dev.flotilla.kube.client.ApiServer;
import dev.flotilla.kube.client.Request;
import dev.flotilla.kube.client.Request.Verb;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a service account's token says about itself. Nothing here is verified: it only tells when to ask for the next.
 *
 * @param secret the member's Secret that it lives and dies with; empty if there is none
 */
public record MemberToken(Key account, Instant issued, Instant end, String secret, String secretUid) {

    /** So that a token has nearly all of its life left when an outage begins. */
    private static final int RENEWALS_IN_A_LIFETIME = 14;

    private static final Pattern ACCOUNT = Pattern.compile("system:serviceaccount:([a-z0-9-]+):([a-z0-9][a-z0-9.-]*)");

    /** The token in a Secret. Empty for one that never ends, or is no service account's. */
    public static Optional<MemberToken> in(Unstructured secret) {
        return of(new String(
                Base64.getMimeDecoder().decode(secret.tree().at("/data/token").asString("")), StandardCharsets.UTF_8));
    }

    public static Optional<MemberToken> of(String token) {
        try {
            JsonNode claims =
                    Json.parse(Base64.getUrlDecoder().decode(token.strip().split("\\.", -1)[1]));
            Matcher subject = ACCOUNT.matcher(claims.path("sub").asString(""));
            JsonNode secret = claims.path("kubernetes.io").path("secret");
            return subject.matches() && claims.has("exp")
                    ? Optional.of(new MemberToken(
                            new Key(subject.group(1), subject.group(2)),
                            Instant.ofEpochSecond(claims.path("iat").asLong()),
                            Instant.ofEpochSecond(claims.path("exp").asLong()),
                            secret.path("name").asString(""),
                            secret.path("uid").asString("")))
                    : Optional.empty();
        } catch (RuntimeException opaque) {
            return Optional.empty();
        }
    }

    /** Asks the member for a token, which it may give less time. Returns that in base64. */
    static String issue(ApiServer member, Key account, String secretUid, Duration lifetime) {
        ObjectNode request =
                Json.object().put("apiVersion", "authentication.k8s.io/v1").put("kind", "TokenRequest");
        request.putObject("spec")
                .put("expirationSeconds", lifetime.toSeconds())
                .putObject("boundObjectRef")
                .put("apiVersion", "v1")
                .put("kind", "Secret")
                .put("name", account.name())
                .put("uid", secretUid);
        String token = member.send(Request.of(Verb.POST, RegistrationObjects.ACCOUNT, account, request)
                        .on("token"))
                .at("/status/token")
                .asString();
        return Base64.getEncoder().encodeToString(token.getBytes(StandardCharsets.UTF_8));
    }

    /** Whether joining made it. Any other is its owner's to renew. */
    public boolean renewable() {
        return account.namespace().equals(Names.CLUSTER_NAMESPACE) && secret.equals(account.name());
    }

    public Instant renewal() {
        return issued.plus(Duration.between(issued, end).dividedBy(RENEWALS_IN_A_LIFETIME));
    }

    /** The next token, in base64. */
    public String renew(ApiServer member) {
        return issue(member, account, secretUid, Duration.between(issued, end));
    }
}
