package dev.flotilla.gateway;

import dev.flotilla.api.json.Json;

/** The gateway's own answer to a request. Its message is shown to the caller. */
final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    enum Reason {
        BAD_REQUEST(400, "BadRequest"),
        UNAUTHORIZED(401, "Unauthorized"),
        FORBIDDEN(403, "Forbidden"),
        NOT_FOUND(404, "NotFound"),
        METHOD_NOT_ALLOWED(405, "MethodNotAllowed"),
        TOO_MANY_REQUESTS(429, "TooManyRequests"),
        INTERNAL_ERROR(500, "InternalError"),
        UNAVAILABLE(503, "ServiceUnavailable");

        final int code;
        final String label;

        Reason(int code, String label) {
            this.code = code;
            this.label = label;
        }
    }

    private final Reason reason;

    Refusal(Reason reason, String message) {
        super(message, null, false, false);
        this.reason = reason;
    }

    Reason reason() {
        return reason;
    }

    /** As the Status object that Kubernetes' clients print. */
    String status() {
        return Json.text(Json.object()
                .put("apiVersion", "v1")
                .put("kind", "Status")
                .put("status", "Failure")
                .put("message", getMessage())
                .put("reason", reason.label)
                .put("code", reason.code));
    }
}
