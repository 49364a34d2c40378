package dev.flotilla.kube.client;

import dev.flotilla.api.core.ApiException;
import dev.flotilla.api.core.Gvk;
import dev.flotilla.api.core.Kinds;
import dev.flotilla.api.json.Json;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ObjectNode;

/** Turns an API server's refusal into an error that is safe to show in a log, an event or a status. */
final class Refusals {
    static final int TOO_MANY_REQUESTS = 429;

    private static final int LONGEST_MESSAGE = 1000;

    /** How the API server's own words start. They name who refuses, and nothing in them comes from the request's data. */
    private static final Pattern REFUSER = Pattern.compile("(?:[a-z.]+ \"[^\"]*\" is forbidden: )?("
            + "ValidatingAdmissionPolicy '[-.a-z0-9]+'(?: with binding '[-.a-z0-9]+')? denied request"
            + "|admission webhook \"[-.a-z0-9]+\" denied the request"
            + "|exceeded quota: [-.a-z0-9]+"
            + "|etcdserver: request is too large)");

    private Refusals() {}

    /** The pause that a 429 asks for; a second if it does not say, as Kubernetes' own clients assume. */
    static Duration retryAfter(HttpResponse<?> response) {
        if (response.code() != TOO_MANY_REQUESTS) {
            return Duration.ZERO;
        }
        String seconds = Objects.toString(response.header("Retry-After"), "");
        return Duration.ofSeconds(seconds.matches("[0-9]{1,4}") ? Integer.parseInt(seconds) : 1);
    }

    static ApiException of(Request request, int code, byte[] reply, Duration retryAfter) {
        ObjectNode status;
        try {
            status = Objects.requireNonNullElseGet(Json.parse(reply), Json::object);
        } catch (JacksonException notAStatus) {
            status = Json.object();
        }
        String reason = status.path("reason").asString("");
        String message = mayQuoteSecret(request) && !aboutNamespace(status)
                ? fieldsOnly(status)
                : status.path("message").asString("");
        if (message.length() > LONGEST_MESSAGE) {
            message = message.substring(0, LONGEST_MESSAGE) + "...";
        }
        return new ApiException(
                code,
                reason,
                request + " answered HTTP " + code + (message.isEmpty() ? "" : ": " + message),
                retryAfter,
                status.at("/metadata/continue").asString(""));
    }

    /** Validation and admission webhooks repeat what they were sent, in any encoding, so it cannot be filtered out. */
    private static boolean mayQuoteSecret(Request request) {
        ObjectNode body = request.body();
        if (body == null) {
            return false;
        }
        Gvk secret = Kinds.SECRET.gvk();
        return request.type().gvk().equals(secret)
                || request.type().gvk().kind().equals("TokenReview")
                || body.at("/spec/versions")
                        .valueStream()
                        .anyMatch(template -> Gvk.of(template).equals(secret))
                || body.at("/spec/workload/manifests")
                        .valueStream()
                        .anyMatch(manifest -> Gvk.of(manifest).equals(secret));
    }

    private static boolean aboutNamespace(ObjectNode status) {
        return status.at("/details/kind").asString("").equals(Kinds.NAMESPACE.plural());
    }

    private static String fieldsOnly(ObjectNode status) {
        String causes = status.at("/details/causes")
                .valueStream()
                .filter(cause -> cause.has("field"))
                .map(cause -> cause.path("field").asString("") + " ("
                        + cause.path("reason").asString("") + ")")
                .collect(Collectors.joining(", "));
        Matcher refuser = REFUSER.matcher(status.path("message").asString(""));
        return refuser.lookingAt()
                ? refuser.group(1) + "; the rest is withheld, since it may quote a Secret"
                : (status.path("reason").asString("") + " " + causes).strip()
                        + "; the server's words are withheld, since they may quote a Secret";
    }
}
